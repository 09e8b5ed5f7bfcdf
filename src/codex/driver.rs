//! Performs the effects of conversations, and routes what Codex sends to those that follow it.

use std::collections::{BTreeMap, HashMap, VecDeque};

use futures_util::future::join_all;
use tokio::sync::mpsc;
use tokio::task::{JoinSet, spawn_blocking};

use super::launch::Launched;
use super::recorder::Recorder;
use super::{Address, Attachment, Client, Launch, Machine, Received, Server, disk, lookup, orphans};
use crate::conversation::{ConversationId, Effect, Event};
use crate::protocol::{Call, ListLoadedThreads, Notification, Reply, RequestId, ServerRequest};

/// Where threads that are live nowhere else are opened.
#[derive(Clone)]
pub enum Host {
    /// On a server of this launch's own, started when it is first needed.
    Launch(Launch),
    Remote(Address),
    /// On the server that this process is the keeper of.
    Keep(Server),
}

impl Host {
    pub(super) fn shares_files(&self) -> bool {
        !matches!(self, Self::Remote(address) if !address.shares_files())
    }
}

/// Pairs a call made with [`Driver::call`] with its reply.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Ticket(pub u64);

#[derive(Debug)]
pub enum Input {
    Conversation(ConversationId, Event),
    /// A notification about the whole server, or a change in the status of any thread on it.
    Server(Notification),
    Reply(Ticket, Reply),
}

pub struct Driver {
    machine: Machine,
    host: Host,
    links: HashMap<LinkId, Link>,
    links_opened: u64,
    /// The link to the host, while it is open.
    home: Option<LinkId>,
    followers: BTreeMap<ConversationId, Follower>,
    /// A sub-agent can ask before its parent has told of it.
    unclaimed: Vec<(LinkId, RequestId, ServerRequest)>,
    /// Servers whose connection closed, to be cleared up at the end.
    lost: Vec<Launched>,
    recorder: Recorder,
    interrupts: JoinSet<()>,
    ready: VecDeque<Input>,
    sender: mpsc::UnboundedSender<Arrival>,
    arrivals: mpsc::UnboundedReceiver<Arrival>,
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) struct LinkId(u64);

struct Link {
    client: Client,
    launched: Option<Launched>,
    joined: Option<(Server, Attachment)>,
}

impl Link {
    /// `None` for a server that Quire did not launch.
    fn server(&self) -> Option<&Server> {
        self.launched.as_ref().map(|it| &it.server).or(self.joined.as_ref().map(|(server, _)| server))
    }
}

#[derive(Default)]
struct Follower {
    link: Option<LinkId>,
    threads: Vec<String>,
}

pub(super) enum Arrival {
    Received(LinkId, Received),
    /// The server on which a conversation's thread is live, if any is.
    Found(ConversationId, Option<(Server, Attachment)>),
    Input(Input),
}

impl Driver {
    pub fn new(machine: Machine, host: Host) -> Self {
        let (sender, arrivals) = mpsc::unbounded_channel();
        Self {
            recorder: Recorder::new(machine.folders().state.clone(), sender.clone()),
            machine,
            host,
            links: HashMap::new(),
            links_opened: 0,
            home: None,
            followers: BTreeMap::new(),
            unclaimed: Vec::new(),
            lost: Vec::new(),
            interrupts: JoinSet::new(),
            ready: VecDeque::new(),
            sender,
            arrivals,
        }
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// A client of the host, which this starts if need be.
    pub fn client(&mut self) -> Client {
        let home = self.home();
        self.links[&home].client.clone()
    }

    /// A client of the server that this conversation is on, or else of the host.
    pub fn client_of(&mut self, id: ConversationId) -> Client {
        match self.link_of(id) {
            Some(link) => link.client.clone(),
            None => self.client(),
        }
    }

    pub fn call(&mut self, id: ConversationId, call: Call, ticket: Ticket) {
        let sender = self.sender.clone();
        self.client_of(id).send(call, move |reply| {
            let _ = sender.send(Arrival::Input(Input::Reply(ticket, reply.unwrap_or_else(Reply::lost))));
        });
    }

    pub fn perform(&mut self, id: ConversationId, effect: Effect) {
        match effect {
            Effect::Connect(thread) => self.connect(id, thread),
            Effect::Follow(thread) => self.follow(id, thread),
            Effect::Call(call, step) => {
                let sender = self.sender.clone();
                let Some(link) = self.link_of(id) else { return };
                // With no reply, the conversation hears that it is disconnected instead.
                link.client.send(call, move |reply| {
                    if let Some(reply) = reply {
                        let _ = sender.send(Arrival::Input(Input::Conversation(id, Event::Replied(step, reply))));
                    }
                });
            }
            Effect::InterruptShell(interrupt) => {
                let Some(link) = self.link_of(id) else { return };
                let stop = orphans::interrupt_with_groups(link.client.clone(), link.server().cloned(), interrupt);
                while self.interrupts.try_join_next().is_some() {}
                self.interrupts.spawn(stop);
            }
            Effect::Answer(request, result) => {
                self.link_of(id).into_iter().for_each(|link| link.client.answer(request.clone(), result.clone()))
            }
            Effect::Wake(delay, alarm) => {
                let sender = self.sender.clone();
                tokio::spawn(async move {
                    tokio::time::sleep(delay).await;
                    let _ = sender.send(Arrival::Input(Input::Conversation(id, Event::Woken(alarm))));
                });
            }
            Effect::Checkpoint { thread, cwd, step } => {
                self.recorder.record(id, thread, self.host.shares_files().then_some(cwd), step)
            }
            Effect::Disk(task) => {
                let events = disk::perform(&self.machine, task, &self.host);
                self.ready.extend(events.into_iter().map(|event| Input::Conversation(id, event)));
            }
        }
    }

    pub fn forget(&mut self, id: ConversationId) {
        self.followers.remove(&id);
        // Letting go of another launch's server lets its keeper end it.
        let is_used = |link: &LinkId| self.followers.values().any(|follower| follower.link == Some(*link));
        self.links.retain(|id, link| link.joined.is_none() || is_used(id));
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Input {
        loop {
            if let Some(input) = self.ready.pop_front() {
                return input;
            }
            let arrival = self.arrivals.recv().await.expect("the driver holds a sender");
            self.route(arrival);
        }
    }

    /// What follows at once from the effects performed so far.
    pub fn next_ready(&mut self) -> Option<Input> {
        self.ready.pop_front()
    }

    /// Whatever has already arrived.
    pub fn try_next(&mut self) -> Option<Input> {
        while self.ready.is_empty() {
            let arrival = self.arrivals.try_recv().ok()?;
            self.route(arrival);
        }
        self.ready.pop_front()
    }

    /// Completes the checkpoints, and ends this launch's server unless it has work or other clients.
    pub async fn finish(&mut self, has_work: bool) {
        while self.interrupts.join_next().await.is_some() {}
        let links = std::mem::take(&mut self.links).into_values().map(async |link| match link.launched {
            Some(launched) => launched.release(Some(&link.client), has_work).await,
            // A reply shows that all that was sent before it has arrived.
            None => drop(link.client.call(ListLoadedThreads {}).await),
        });
        let lost = std::mem::take(&mut self.lost).into_iter().map(|launched| launched.release(None, has_work));
        tokio::join!(self.recorder.finish(), join_all(links), join_all(lost));
        self.home = None;
    }

    fn link_of(&self, id: ConversationId) -> Option<&Link> {
        self.links.get(&self.followers.get(&id)?.link?)
    }

    fn connect(&mut self, id: ConversationId, thread: Option<String>) {
        self.followers.entry(id).or_default().link = None;
        let servers = match (&self.host, &thread) {
            (Host::Launch(_), Some(_)) => Server::live(&self.machine),
            _ => Vec::new(),
        };
        let Some(thread) = thread.filter(|_| !servers.is_empty()) else {
            return self.found(id, None);
        };
        let sender = self.sender.clone();
        tokio::spawn(async move {
            let attach =
                async |server: Server| spawn_blocking(|| server.attach().ok().map(|it| (server, it))).await.ok()?;
            let found = match lookup::server_of(servers, &thread).await {
                Some(server) => attach(server).await.filter(|(server, _)| server.answers()),
                None => None,
            };
            let _ = sender.send(Arrival::Found(id, found));
        });
    }

    fn found(&mut self, id: ConversationId, found: Option<(Server, Attachment)>) {
        let link = match found {
            Some((server, attachment)) => self.join(server, attachment),
            None => self.home(),
        };
        if let Some(follower) = self.followers.get_mut(&id) {
            follower.link = Some(link);
            self.ready.push_back(Input::Conversation(id, Event::Connected));
        }
    }

    fn join(&mut self, server: Server, attachment: Attachment) -> LinkId {
        if let Some((link, _)) = self.links.iter().find(|(_, link)| link.server() == Some(&server)) {
            return *link;
        }
        let (link, receive) = self.new_link();
        let client = server.connect(receive);
        self.links.insert(link, Link { client, launched: None, joined: Some((server, attachment)) });
        link
    }

    fn home(&mut self) -> LinkId {
        if let Some(home) = self.home {
            return home;
        }
        let (link, receive) = self.new_link();
        let (client, launched) = match &self.host {
            Host::Launch(launch) => match launch.start(&self.machine) {
                Ok(launched) => (Client::start(launch.dial_signed_in(&launched), receive), Some(launched)),
                Err(error) => (Client::start(async { Err(error) }, receive), None),
            },
            Host::Remote(address) => {
                let address = address.clone();
                (Client::start(async move { address.dial().await }, receive), None)
            }
            Host::Keep(server) => (server.connect(receive), None),
        };
        self.links.insert(link, Link { client, launched, joined: None });
        *self.home.insert(link)
    }

    fn new_link(&mut self) -> (LinkId, impl FnMut(Received) + use<>) {
        self.links_opened += 1;
        let (link, sender) = (LinkId(self.links_opened), self.sender.clone());
        (link, move |received| drop(sender.send(Arrival::Received(link, received))))
    }

    fn follow(&mut self, id: ConversationId, thread: String) {
        let Some(follower) = self.followers.get_mut(&id).filter(|follower| !follower.threads.contains(&thread)) else {
            return;
        };
        let is_for_it = |(link, _, request): &mut (LinkId, RequestId, ServerRequest)| {
            Some(*link) == follower.link && request.origin().thread_id == thread
        };
        for (_, request_id, request) in self.unclaimed.extract_if(.., is_for_it) {
            self.ready.push_back(Input::Conversation(id, Event::Requested(request_id, request)));
        }
        follower.threads.push(thread);
    }

    fn route(&mut self, arrival: Arrival) {
        match arrival {
            Arrival::Input(input) => self.ready.push_back(input),
            Arrival::Found(id, found) => self.found(id, found),
            Arrival::Received(link, Received::Notification(notification)) => self.notify(link, notification),
            Arrival::Received(link, Received::Request(id, request)) => {
                match self.audience(link, Some(&request.origin().thread_id)) {
                    nobody if nobody.is_empty() => self.unclaimed.push((link, id, request)),
                    audience => self.deliver(audience, Event::Requested(id, request)),
                }
            }
            Arrival::Received(link, Received::Closed { mut reason, was_up }) => {
                self.home.take_if(|home| *home == link);
                if let Some(launched) = self.links.remove(&link).and_then(|link| link.launched) {
                    reason = if was_up { launched.last_words() } else { reason };
                    self.lost.push(launched);
                }
                self.deliver(self.audience(link, None), Event::Disconnected { reason, was_up });
            }
        }
    }

    fn notify(&mut self, link: LinkId, notification: Notification) {
        let mut audience = self.audience(link, notification.thread_id());
        match &notification {
            Notification::RequestResolved { request_id, .. } => {
                self.unclaimed.retain(|(on, id, _)| (*on, id) != (link, request_id))
            }
            // Said once, and not in every tab.
            Notification::ConfigWarning { .. } | Notification::Warning { thread_id: None, .. } => audience.truncate(1),
            Notification::StatusChanged { .. } => self.ready.push_back(Input::Server(notification.clone())),
            _ if notification.thread_id().is_none() => self.ready.push_back(Input::Server(notification.clone())),
            _ => {}
        }
        self.deliver(audience, Event::Notified(notification));
    }

    /// The conversations on a link that follow a thread, or all of them.
    fn audience(&self, link: LinkId, thread: Option<&str>) -> Vec<ConversationId> {
        let follows = |follower: &Follower| thread.is_none_or(|thread| follower.threads.iter().any(|it| it == thread));
        self.followers.iter().filter(|(_, it)| it.link == Some(link) && follows(it)).map(|(id, _)| *id).collect()
    }

    fn deliver(&mut self, audience: Vec<ConversationId>, event: Event) {
        let events = std::iter::repeat_n(event, audience.len());
        self.ready.extend(audience.into_iter().zip(events).map(|(id, event)| Input::Conversation(id, event)));
    }
}
