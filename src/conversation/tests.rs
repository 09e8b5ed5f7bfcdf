//! Any order of events that Codex can produce leaves a conversation usable.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::protocol::{CallError, Incoming, RequestId};

const THREAD: &str = "thread";

/// Stands where the driver and Codex would, and behaves as Codex was seen to. What it says is delivered late.
pub(crate) struct Simulation {
    now: Instant,
    /// What Codex has written and the conversation has not yet read.
    wire: VecDeque<Event>,
    queue: Queue,
    is_loaded: bool,
    /// What the next resumes give as the newest turn, in place of the truth.
    stale_turns: Vec<Value>,
    /// Each refuses one call of a method, with these words.
    refusals: Vec<(&'static str, &'static str)>,
    turn: Option<String>,
    ended: Vec<Value>,
    items: Vec<Value>,
    unechoed: Vec<Value>,
    open_requests: Vec<i64>,
    issued: i64,
    /// How often each request was answered, and each message reached the model.
    answers: HashMap<RequestId, usize>,
    delivered: HashMap<String, usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum Happening {
    Read,
    Echo,
    Say(String),
    Ask,
    ResolveElsewhere,
    LateCommand,
    End(&'static str),
    OtherClientStarts,
    Crash,
}

pub(crate) fn happening() -> impl Strategy<Value = Happening> {
    prop_oneof![
        12 => Just(Happening::Read),
        3 => Just(Happening::Echo),
        2 => "(?s).{0,30}".prop_map(Happening::Say),
        2 => Just(Happening::Ask),
        1 => Just(Happening::ResolveElsewhere),
        1 => Just(Happening::LateCommand),
        2 => prop::sample::select(vec!["completed", "failed", "interrupted"]).prop_map(Happening::End),
        1 => Just(Happening::OtherClientStarts),
        1 => Just(Happening::Crash),
    ]
}

impl Simulation {
    pub fn new() -> Self {
        Self {
            now: Instant::now(),
            wire: VecDeque::new(),
            queue: Queue::default(),
            is_loaded: false,
            stale_turns: Vec::new(),
            refusals: Vec::new(),
            turn: None,
            ended: Vec::new(),
            items: Vec::new(),
            unechoed: Vec::new(),
            open_requests: Vec::new(),
            issued: 0,
            answers: HashMap::new(),
            delivered: HashMap::new(),
        }
    }

    /// Gives the event that follows at once, as the driver does for the disk.
    pub fn perform(&mut self, effect: Effect) -> Option<Event> {
        match effect {
            Effect::Connect(_) => return Some(Event::Connected),
            Effect::Disk(DiskTask::Locate(cwd)) => return Some(Event::Located(vec![cwd])),
            Effect::Disk(DiskTask::Pick { .. }) => return Some(Event::Picked(None)),
            Effect::Disk(DiskTask::Inspect { request, .. }) => {
                return Some(Event::Inspected(request, PathFacts::default()));
            }
            Effect::Disk(DiskTask::Recall(history)) => {
                let notes = vec![Vec::new(); history.page.data.len()];
                return Some(Event::Recalled(history, notes));
            }
            Effect::Disk(DiskTask::Queue { edit, .. }) => {
                let outcome = self.queue.apply(edit, 1, |_| true);
                return Some(Event::Queue(self.queue.clone(), outcome));
            }
            Effect::Checkpoint { step: Checkpoint::Prepare, .. } => self.wire.push_back(Event::Checkpointed(Ok(()))),
            Effect::Answer(id, _) => {
                *self.answers.entry(id.clone()).or_default() += 1;
                self.resolve(|open| RequestId::Number(open) == id);
            }
            Effect::Call(call, step) => {
                // The reply goes before whatever the call sets off.
                let at = self.wire.len();
                let result = self.reply(call.method, &call.params).map_err(CallError::new);
                let reply = Reply::new(result.map(|value| serde_json::value::to_raw_value(&value).unwrap()));
                self.wire.insert(at, Event::Replied(step, reply));
            }
            _ => {}
        }
        None
    }

    fn reply(&mut self, method: &str, params: &Value) -> Result<Value, &'static str> {
        if let Some((_, words)) = self.refusals.pop_if(|(refused, _)| *refused == method) {
            return Err(words);
        }
        let status = if self.is_loaded { "idle" } else { "notLoaded" };
        let stale = self.stale_turns.pop_if(|_| method == "thread/resume");
        let newest: Vec<_> = stale.iter().chain(self.ended.iter().rev().skip(stale.iter().len())).take(5).collect();
        let thread = json!({ "id": THREAD, "preview": "", "cwd": "/project", "modelProvider": "p", "updatedAt": 0, "status": { "type": status } });
        self.is_loaded |= matches!(method, "thread/start" | "thread/resume");
        Ok(match method {
            "config/read" => json!({ "config": { "projects": { "/project": { "trust_level": "trusted" } } } }),
            "account/read" => json!({ "requiresOpenaiAuth": false }),
            "thread/read" => json!({ "thread": thread }),
            "thread/start" | "thread/resume" | "thread/fork" => json!({
                "thread": thread, "cwd": "/project", "model": "m", "modelProvider": "p", "approvalPolicy": "on-request",
                "approvalsReviewer": "user", "sandbox": { "type": "workspaceWrite" },
                "initialTurnsPage": (method == "thread/resume").then(|| json!({ "data": newest })),
            }),
            "turn/steer" if self.turn.as_deref() != params["expectedTurnId"].as_str() => {
                return Err("no active turn to steer");
            }
            "turn/start" | "turn/steer" => {
                self.start();
                self.unechoed.extend(params["clientUserMessageId"].is_string().then(|| params.clone()));
                json!({ "turn": { "id": self.turn, "items": [], "status": "inProgress" } })
            }
            "thread/shellCommand" | "thread/compact/start" | "review/start" => return Err("not simulated"),
            "turn/interrupt" if self.turn.as_deref() == params["turnId"].as_str() => {
                self.end("interrupted");
                json!({})
            }
            _ => json!({ "data": [] }),
        })
    }

    /// Gives the event to read, for [`Happening::Read`].
    pub fn happen(&mut self, happening: Happening) -> Option<Event> {
        self.issued += 1;
        let (id, turn) = (format!("item-{}", self.issued), self.turn.clone());
        let command = |status| json!({ "type": "commandExecution", "id": id, "command": "x", "commandActions": [], "status": status });
        match (happening, turn) {
            (Happening::Read, _) => return self.wire.pop_front(),
            (Happening::OtherClientStarts, _) if self.is_loaded && !self.ended.is_empty() => self.start(),
            (Happening::Crash, _) => {
                // What it had written is read, but calls are answered no more.
                let written = self.wire.len();
                self.end("interrupted");
                self.wire.truncate(written);
                self.is_loaded = false;
                self.wire.push_back(Event::Disconnected { reason: String::new(), was_up: true });
            }
            (Happening::LateCommand, _) => {
                let turn = self.ended.last().map(|turn| turn["id"].clone())?;
                self.notify("item/completed", json!({ "turnId": turn, "item": command("completed") }));
            }
            (Happening::Echo, Some(_)) => self.echo(),
            (Happening::Say(text), Some(turn)) => {
                self.notify("item/agentMessage/delta", json!({ "turnId": turn, "itemId": "said", "delta": text }))
            }
            (Happening::Ask, Some(turn)) => {
                self.notify("item/started", json!({ "turnId": turn, "item": command("inProgress") }));
                self.open_requests.push(self.issued);
                let params =
                    json!({ "threadId": THREAD, "turnId": turn, "itemId": id, "command": "x", "reason": "why" });
                let request =
                    json!({ "id": self.issued, "method": "item/commandExecution/requestApproval", "params": params });
                // A resume replays a request, so it can come twice.
                (0..2).for_each(|_| self.write(&request));
            }
            (Happening::ResolveElsewhere, _) => self.resolve(|_| true),
            (Happening::End(status), Some(_)) => self.end(status),
            _ => {}
        }
        None
    }

    fn start(&mut self) {
        if self.turn.is_none() {
            self.turn = Some(format!("turn-{:04}", self.ended.len()));
            self.notify("turn/started", json!({ "turn": { "id": self.turn, "items": [], "status": "inProgress" } }));
        }
    }

    fn echo(&mut self) {
        for sent in std::mem::take(&mut self.unechoed) {
            let id = &sent["clientUserMessageId"];
            *self.delivered.entry(sent["input"][0]["text"].as_str().unwrap_or_default().to_owned()).or_default() += 1;
            self.items.push(json!({ "type": "userMessage", "id": id, "clientId": id, "content": sent["input"] }));
            self.notify("item/completed", json!({ "turnId": self.turn, "item": self.items.last() }));
        }
    }

    fn end(&mut self, status: &str) {
        if status == "completed" {
            self.echo();
        }
        self.unechoed.clear();
        if let Some(id) = self.turn.take() {
            let error = (status == "failed").then(|| json!({ "message": "It broke." }));
            self.ended.push(json!({ "id": id, "items": std::mem::take(&mut self.items), "status": status, "error": error, "durationMs": 1 }));
            self.notify("turn/completed", json!({ "turn": self.ended.last() }));
        }
        self.resolve(|_| true);
    }

    fn resolve(&mut self, is_meant: impl Fn(i64) -> bool) {
        for id in self.open_requests.extract_if(.., |id| is_meant(*id)).collect::<Vec<_>>() {
            self.notify("serverRequest/resolved", json!({ "requestId": id }));
        }
    }

    fn notify(&mut self, method: &str, mut params: Value) {
        params["threadId"] = THREAD.into();
        self.write(&json!({ "method": method, "params": params }));
    }

    fn write(&mut self, message: &Value) {
        self.wire.push_back(match Incoming::parse(&message.to_string()) {
            Some(Incoming::Notification(notification)) => Event::Notified(notification),
            Some(Incoming::Request(id, request)) => Event::Requested(id, request),
            other => panic!("{message} was read as {other:?}"),
        });
    }

    fn is_dead(&self) -> bool {
        self.wire.iter().any(|event| matches!(event, Event::Disconnected { .. }))
    }

    fn deliver(&mut self, conversation: &mut Conversation, event: Option<Event>) {
        let mut ready = VecDeque::from_iter(event);
        loop {
            while let Some(effect) = conversation.next_effect() {
                if !self.is_dead() || !matches!(effect, Effect::Call(..) | Effect::Answer(..)) {
                    ready.extend(self.perform(effect));
                }
            }
            let Some(event) = ready.pop_front() else { return };
            self.now += Duration::from_secs(5);
            conversation.update(event, self.now);
        }
    }

    /// Lets every turn complete, until nothing more happens.
    fn run_out(&mut self, conversation: &mut Conversation) {
        self.deliver(conversation, None);
        while !self.wire.is_empty() || self.turn.is_some() {
            let next = self.wire.pop_front().or_else(|| self.happen(Happening::End("completed")));
            self.deliver(conversation, next);
        }
    }
}

#[test]
fn a_turn_that_ends_while_its_thread_is_being_joined_is_not_taken_for_a_stopped_one() {
    let state_after = |stale_resumes| {
        let mut codex = Simulation::new();
        codex.is_loaded = true;
        codex.ended.push(json!({ "id": "turn", "items": [], "status": "completed", "durationMs": 1 }));
        codex.stale_turns = vec![json!({ "id": "turn", "items": [], "status": "interrupted" }); stale_resumes];
        let options = Options::new(Target::Resume(THREAD.into()), "/project".into());
        let mut conversation = Conversation::new(options, codex.now);
        codex.run_out(&mut conversation);
        conversation.state()
    };
    assert_eq!(state_after(1), State::Done);
    assert_eq!(state_after(100), State::Stopped, "a turn that a crash has cut looks the same for good");
}

#[test]
fn a_start_that_codex_asks_to_retry_is_retried_but_not_for_ever() {
    let delivered_after = |times| {
        let refusals = vec![("thread/start", "retry starting the thread"); times];
        let mut codex = Simulation { refusals, ..Simulation::new() };
        let mut conversation = Conversation::new(Options::new(Target::New, "/project".into()), codex.now);
        conversation.send(Message::new("go"));
        codex.run_out(&mut conversation);
        (codex.delivered.len(), matches!(conversation.phase(), Phase::Closed(_)))
    };
    assert_eq!(delivered_after(2), (1, false));
    assert_eq!(delivered_after(100), (0, true));
}

#[test]
fn what_a_server_refuses_as_it_shuts_down_goes_to_the_next_one() {
    for method in ["thread/start", "turn/start"] {
        let mut codex = Simulation { refusals: vec![(method, "Server is draining")], ..Simulation::new() };
        let mut conversation = Conversation::new(Options::new(Target::New, "/project".into()), codex.now);
        conversation.send(Message::new("go"));
        codex.run_out(&mut conversation);
        assert!(codex.delivered.is_empty());
        codex.happen(Happening::Crash);
        codex.run_out(&mut conversation);
        assert_eq!(codex.delivered.get("go"), Some(&1), "{method}");
    }
}

#[derive(Clone, Debug)]
enum Move {
    Codex(Happening),
    Send,
    Queue,
    Interrupt,
    Answer(Answer),
    RejectWithWords,
}

fn any_move() -> impl Strategy<Value = Move> {
    prop_oneof![
        14 => happening().prop_map(Move::Codex),
        2 => Just(Move::Send),
        1 => Just(Move::Queue),
        1 => Just(Move::Interrupt),
        2 => prop::sample::select(vec![Answer::Once, Answer::Decline, Answer::Stop]).prop_map(Move::Answer),
        1 => Just(Move::RejectWithWords),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_message_is_lost_or_doubled_and_no_request_is_answered_twice(moves in prop::collection::vec(any_move(), 0..150)) {
        let mut codex = Simulation::new();
        let mut conversation = Conversation::new(Options::new(Target::New, "/project".into()), codex.now);
        let (mut written, mut seen) = (Vec::new(), Vec::new());
        for (number, next) in moves.into_iter().enumerate() {
            let mut message = || {
                written.push(format!("message {number}"));
                Message::new(format!("message {number}"))
            };
            // The user may answer a request that has already gone.
            seen.extend(conversation.requests().next().map(|request| request.id.clone()));
            let mut event = None;
            match (next, seen.last()) {
                (Move::Codex(happening), _) if !codex.is_dead() || matches!(happening, Happening::Read) => event = codex.happen(happening),
                (Move::Send, _) => conversation.send(message()),
                (Move::Queue, _) => conversation.act(Action::Queue(message())),
                (Move::Interrupt, _) => conversation.interrupt(),
                (Move::Answer(answer), Some(request)) => conversation.answer(request, &answer),
                (Move::RejectWithWords, Some(request)) => conversation.reject_with(request, message()),
                _ => {}
            }
            codex.deliver(&mut conversation, event);
        }
        codex.run_out(&mut conversation);
        prop_assert_ne!(conversation.state(), State::Working, "it waits for something that will never come");
        conversation.release_queue();
        codex.run_out(&mut conversation);
        written.push("at last".to_owned());
        conversation.send(Message::new("at last"));
        codex.run_out(&mut conversation);

        prop_assert_eq!(conversation.state(), State::Done);
        prop_assert_eq!(codex.delivered.get("at last"), Some(&1));
        prop_assert!(codex.answers.values().all(|&count| count == 1));
        let given_back: Vec<Message> = std::iter::from_fn(|| conversation.next_signal())
            .flat_map(|signal| if let Signal::GaveBack(messages) = signal { messages } else { Vec::new() })
            .collect();
        for text in written {
            let back = given_back.iter().filter(|message| message.text == text).count();
            prop_assert_eq!(codex.delivered.get(&text).unwrap_or(&0) + back, 1, "{} was given back {} times", text, back);
        }
    }
}
