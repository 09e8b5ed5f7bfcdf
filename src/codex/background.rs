//! The threads that worked with nobody watching. Their servers go when they finish, yet people still look for them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use futures_util::future::join_all;

use super::{Client, Machine, Summary};
use crate::protocol::{CallError, ListThreads};

const KIND: &str = "background";
/// Long enough for work that was left overnight.
const LISTED_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// A failure of the store only shortens a list.
pub fn remember(machine: &Machine, thread: &str) {
    let _ = machine.store().put(KIND, thread, &now());
}

pub fn forget(machine: &Machine, thread: &str) {
    let _ = machine.store().remove(KIND, thread);
}

/// The ids of those that worked lately and are not among `live`.
pub fn finished(machine: &Machine, live: &[Summary]) -> Vec<String> {
    let mut threads: Vec<(String, u64)> = machine.store().list(KIND, "").unwrap_or_default();
    threads.extract_if(.., |(_, at)| !is_recent(*at)).for_each(|(thread, _)| forget(machine, &thread));
    threads.into_iter().map(|(id, _)| id).filter(|id| !live.iter().any(|it| it.thread.id == *id)).collect()
}

/// Those of `threads` that have been neither archived nor deleted since, oldest first.
pub async fn summaries(machine: &Machine, client: &Client, threads: &[String]) -> Result<Vec<Summary>, CallError> {
    let (mut found, mut list) = (Vec::new(), ListThreads::default());
    while found.len() < threads.len() {
        let page = client.call(list.clone()).await?;
        list.cursor = page.next_cursor.filter(|_| page.data.last().is_some_and(|it| is_recent(it.updated_at)));
        found.extend(page.data.into_iter().filter(|thread| threads.contains(&thread.id)));
        if list.cursor.is_none() {
            break;
        }
    }
    found.sort_by(|a, b| a.id.cmp(&b.id));
    join_all(found.into_iter().map(|thread| Summary::of_last_turn(machine, client, thread))).await.into_iter().collect()
}

fn is_recent(seconds_since_epoch: u64) -> bool {
    now().saturating_sub(seconds_since_epoch) < LISTED_FOR.as_secs()
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
