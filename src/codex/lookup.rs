//! Finding a thread by what a person calls it, and the server on which it is live.

use std::path::Path;

use anyhow::{Context, Result, bail};
use futures_util::future::join_all;
use uuid::Uuid;

use super::{Client, Machine, Server};
use crate::protocol::{CallError, ListLoadedThreads, ListThreads, ReadThread, Thread};
use crate::text;

/// Takes an id, a name, or the start of an id that only one thread has. Archived threads come second.
pub async fn thread(client: &Client, wanted: &str) -> Result<Thread> {
    thread_among(client, &[], wanted).await
}

/// As [`thread`], with the live threads too: the newest of those are in no list yet.
pub async fn thread_among(client: &Client, live: &[Thread], wanted: &str) -> Result<Thread> {
    let missing = || format!("there is no thread {}. `quire resume` lists those that there are", text::clean(wanted));
    if let Some(thread) = live.iter().find(|thread| thread.id == wanted) {
        return Ok(thread.clone());
    } else if Uuid::try_parse(wanted).is_ok() {
        return match client.call(ReadThread { thread_id: wanted.to_owned() }).await {
            Err(error) if error.mentions("thread not loaded") => bail!(missing()),
            outcome => Ok(outcome?.thread),
        };
    }
    let pick_with_live = |mut threads: Vec<Thread>| {
        threads.retain(|thread| !live.iter().any(|live| live.id == thread.id));
        threads.extend_from_slice(live);
        pick(threads, wanted)
    };
    // An exact name beats every other match, and a search for it is much quicker than listing all threads.
    let mut named =
        all_threads(client, ListThreads { search_term: Some(wanted.into()), ..ListThreads::default() }).await?;
    named.retain(|thread| thread.name.as_deref() == Some(wanted));
    if !named.is_empty()
        && let Some(thread) = pick_with_live(named)?
    {
        return Ok(thread);
    }
    for archived in [false, true] {
        let threads = all_threads(client, ListThreads { archived, ..ListThreads::default() }).await?;
        if let Some(thread) = pick_with_live(threads)? {
            return Ok(thread);
        }
    }
    bail!(missing())
}

/// The one thread among these that is meant, if any is.
fn pick(threads: Vec<Thread>, wanted: &str) -> Result<Option<Thread>> {
    let lowercase = wanted.to_lowercase();
    let tests: [&dyn Fn(&Thread) -> bool; 3] = [
        &|thread| thread.id == wanted || thread.name.as_deref() == Some(wanted),
        &|thread| thread.name.as_ref().is_some_and(|name| name.to_lowercase() == lowercase),
        &|thread| !wanted.is_empty() && thread.id.starts_with(&lowercase),
    ];
    for test in tests {
        match threads.iter().filter(|thread| test(thread)).collect::<Vec<_>>().as_slice() {
            [] => {}
            [thread] => return Ok(Some((*thread).clone())),
            several => {
                let lines = several.iter().take(10).map(|it| format!("\n  {}  {:.60}", it.id, text::clean(it.title())));
                bail!(
                    "{} threads match {}. Name one by its id:{}",
                    several.len(),
                    text::clean(wanted),
                    lines.collect::<String>()
                );
            }
        }
    }
    Ok(None)
}

/// The thread used last, in one folder or in any.
pub async fn last_thread(client: &Client, cwd: Option<&Path>) -> Result<Thread> {
    let newest = ListThreads { limit: 1, cwd: cwd.map(Path::to_owned), ..ListThreads::default() };
    let place = if cwd.is_some() { " in this folder. `quire resume --all` lists those of every folder" } else { "" };
    client.call(newest).await?.data.pop().with_context(|| format!("there is no thread to resume{place}"))
}

pub async fn all_threads(client: &Client, mut list: ListThreads) -> Result<Vec<Thread>, CallError> {
    let mut threads = Vec::new();
    loop {
        let page = client.call(list.clone()).await?;
        threads.extend(page.data);
        list.cursor = page.next_cursor;
        if list.cursor.is_none() {
            return Ok(threads);
        }
    }
}

pub async fn server_of(servers: Vec<Server>, thread: &str) -> Option<Server> {
    let holds = async |server: Server| {
        let loaded = server.connect(drop).call(ListLoadedThreads {}).await.ok()?;
        loaded.data.iter().any(|id| id == thread).then_some(server)
    };
    join_all(servers.into_iter().map(holds)).await.into_iter().flatten().next()
}

/// Sees to it that a keeper follows the thread, if it is live on a server that Quire launched.
pub async fn leave_to_keeper(machine: &Machine, thread: &str) -> Result<()> {
    let server = server_of(Server::live(machine), thread).await;
    server.map_or(Ok(()), |server| server.wake_keeper(machine)).context("cannot start a keeper for the thread")
}
