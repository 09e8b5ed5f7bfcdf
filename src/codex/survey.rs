//! The threads that are live on this machine, each with its state, found without opening any of them.

use std::fs::File;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use tokio::sync::watch;
use tokio::time::timeout;

use super::{Address, Attachment, Client, Machine, Received, Server};
use crate::conversation::{State, Why};
use crate::protocol::management::ReadAuthStatus;
use crate::protocol::{
    CallError, ItemKind, ItemsView, ListTurns, RequestId, ResumeThread, ServerRequest, Thread, ThreadSetup,
    ThreadStatus, TurnsWanted,
};

/// One server that hangs must not hide the threads of all the others.
const PATIENCE: Duration = Duration::from_secs(5);
/// A request that is answered while it is being asked for is never replayed.
const REPLAY_PATIENCE: Duration = Duration::from_secs(1);

/// While it lives, it keeps the servers from being retired.
pub struct Survey {
    machine: Machine,
    servers: Vec<Surveyed>,
}

struct Surveyed {
    client: Client,
    requests: watch::Receiver<Vec<(RequestId, ServerRequest)>>,
    threads: Vec<Thread>,
    /// It will stay, and has the same history as a server of this launch would.
    serves_history: bool,
    _attachment: Option<Attachment>,
}

#[derive(Clone, Debug)]
pub struct Summary {
    pub thread: Thread,
    pub state: State,
    /// What it asks, why it failed, or else its newest answer.
    pub detail: String,
    pub is_live: bool,
}

impl Survey {
    /// Asks the remote server if there is one, and otherwise every server that Quire has launched.
    pub async fn take(machine: &Machine, remote: Option<&Address>) -> Result<Self> {
        let launched = async |server: Server| {
            let attachment = server.try_attach();
            let serves_history = attachment.is_some() && server.shares_history(machine);
            let surveyed = timeout(PATIENCE, Surveyed::at(Address::Unix(server.socket()))).await.ok()?.ok()?;
            Some(Surveyed { serves_history, _attachment: attachment, ..surveyed })
        };
        let servers = match remote {
            Some(address) => vec![Surveyed::at(address.clone()).await?],
            None => join_all(Server::live(machine).into_iter().map(launched)).await.into_iter().flatten().collect(),
        };
        Ok(Self { machine: machine.clone(), servers })
    }

    /// With sub-agents, side questions and those in which nothing has been said.
    pub fn threads(&self) -> impl Iterator<Item = &Thread> {
        self.servers.iter().flat_map(|server| &server.threads)
    }

    /// A client that can read the threads that are not live, which saves starting a server for that.
    pub fn historian(&self) -> Option<Client> {
        self.servers.iter().find(|server| server.serves_history).map(|server| server.client.clone())
    }

    /// The live threads that a person can come back to, oldest first.
    pub async fn summaries(&self) -> Vec<Summary> {
        let servers = join_all(self.servers.iter().map(|server| server.summaries(&self.machine))).await;
        let mut summaries = servers.concat();
        summaries.sort_by(|a, b| a.thread.id.cmp(&b.thread.id));
        summaries
    }
}

impl Surveyed {
    async fn at(address: Address) -> Result<Self, CallError> {
        let (sender, requests) = watch::channel(Vec::new());
        let client = Client::start(async move { address.dial().await }, move |received| {
            if let Received::Request(id, request) = received {
                sender.send_modify(|requests| requests.push((id, request)));
            }
        });
        let threads = client.loaded_threads().await?;
        Ok(Self { client, requests, threads, serves_history: true, _attachment: None })
    }

    async fn summaries(&self, machine: &Machine) -> Vec<Summary> {
        let is_waiting = |thread: &&Thread| matches!(&thread.status, ThreadStatus::Active { active_flags } if !active_flags.is_empty());
        let replays = self.threads.iter().filter(is_waiting).map(async |thread| {
            // Only the request itself tells an approval from a form.
            if self.client.catch_up(&thread.id).await.is_ok() {
                let is_replayed =
                    |all: &Vec<(_, ServerRequest)>| all.iter().any(|it| it.1.origin().thread_id == thread.id);
                let _ = timeout(REPLAY_PATIENCE, self.requests.clone().wait_for(is_replayed)).await;
            }
        });
        let own = self.threads.iter().filter(|thread| thread.parent_thread_id.is_none() && !thread.ephemeral);
        let turns = own.map(|thread| Summary::of_last_turn(machine, &self.client, thread.clone()));
        let (_, summaries, sign_in) =
            tokio::join!(join_all(replays), join_all(turns), self.client.call(ReadAuthStatus {}));
        let needs_sign_in = sign_in.is_ok_and(|status| status.needs_sign_in());
        let requests = self.requests.borrow();
        let complete = |mut summary: Summary| {
            let id = summary.thread.id.clone();
            let is_active = self.threads.iter().any(|it| it.status.is_active() && self.root_of(&it.id) == id);
            let has_queue = || machine.queue(&id).is_ok_and(|queue| queue.has_next());
            match requests.iter().find(|(_, request)| self.root_of(&request.origin().thread_id) == id) {
                Some((id, request)) => (summary.state, summary.detail) = State::of_request(id.clone(), request.clone()),
                None if is_active => summary.state = State::Working,
                None if summary.thread.preview.is_empty() => return None,
                None if needs_sign_in => summary.state = State::NeedsYou(Why::SignIn),
                None if summary.state == State::Done && has_queue() => summary.state = State::Working,
                None => {}
            }
            Some(summary)
        };
        summaries.into_iter().flatten().filter_map(complete).collect()
    }

    /// A sub-agent's work and its requests count as those of the thread that it works for.
    fn root_of<'a>(&'a self, thread: &'a str) -> &'a str {
        let parent = |id: &&str| self.threads.iter().find(|it| it.id == *id)?.parent_thread_id.as_deref();
        std::iter::successors(Some(thread), parent).take(self.threads.len() + 1).last().unwrap_or(thread)
    }
}

impl Summary {
    /// All that there is to know of a thread in which nothing runs.
    pub async fn of_last_turn(machine: &Machine, client: &Client, thread: Thread) -> Result<Self, CallError> {
        let wanted = TurnsWanted { limit: 1, items_view: ItemsView::Summary };
        let turn = match client.call(ListTurns { thread_id: thread.id.clone(), cursor: None, wanted }).await {
            Err(error) if error.mentions("not materialized") => None,
            page => page?.data.pop(),
        };
        let is_live = thread.status != ThreadStatus::NotLoaded;
        let Some(turn) = turn else { return Ok(Self { thread, state: State::Done, detail: String::new(), is_live }) };
        let (mut state, failure) = State::of_turn(&turn, &machine.notes(&turn.id).unwrap_or_default());
        // Codex reads a turn that another process is running as interrupted.
        if turn.has_no_recorded_end() && !is_live && has_writer(machine, &thread.id) {
            state = State::Working;
        }
        let answer = turn.items.into_iter().rev().find_map(|item| match item.kind {
            ItemKind::AgentMessage { text } | ItemKind::Plan { text } => Some(text),
            _ => None,
        });
        Ok(Self { thread, state, detail: failure.map(|it| it.cause).or(answer).unwrap_or_default(), is_live })
    }
}

/// No call tells whether another process has a thread, short of taking it.
fn has_writer(machine: &Machine, thread: &str) -> bool {
    let lock = machine.folders().codex_home.join("thread-writer-locks").join(format!("{thread}.lock"));
    File::open(lock).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

impl Client {
    /// Follows a live thread. Codex replays its open requests after the reply, and so before that of a second call.
    pub async fn catch_up(&self, thread: &str) -> Result<(), CallError> {
        let (thread_id, setup) = (thread.to_owned(), ThreadSetup::default());
        self.call(ResumeThread { thread_id, setup, exclude_turns: true, initial_turns_page: None }).await.map(drop)
    }
}
