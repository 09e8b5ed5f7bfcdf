//! A small client of `codex app-server`, which shares no code with Quire's: to seed threads, hold them and check them.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use super::{PATIENCE, poll};

/// Holds its threads until it is dropped.
pub struct AppServer {
    /// Every message read so far.
    pub seen: Vec<Value>,
    /// Those that no wait has returned yet, so that none is missed for coming early.
    unclaimed: Vec<Value>,
    child: Child,
    inbox: Receiver<Value>,
    last_id: u64,
}

impl AppServer {
    /// Starts `command` and completes the handshake.
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            lines.map_while(|line| serde_json::from_str(&line).ok()).all(|message| sender.send(message).is_ok())
        });
        let mut server = Self { seen: Vec::new(), unclaimed: Vec::new(), child, inbox, last_id: 0 };
        let client = json!({"name": "quire_tests", "version": "0"});
        server.request("initialize", json!({"clientInfo": client, "capabilities": {"experimentalApi": true}}));
        server.send(&json!({"method": "initialized"}));
        server
    }

    /// Starts a thread in the project, and returns its id.
    #[track_caller]
    pub fn start_thread(&mut self) -> String {
        self.request("thread/start", json!({}))["thread"]["id"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn start_turn(&mut self, thread: &str, text: &str) {
        self.request("turn/start", json!({"threadId": thread, "input": [{"type": "text", "text": text}]}));
    }

    /// Waits for the end of a turn, and returns the turn.
    #[track_caller]
    pub fn finish_turn(&mut self, thread: &str) -> Value {
        self.until(|message| message["method"] == "turn/completed" && message["params"]["threadId"] == thread)["params"]
            ["turn"]
            .take()
    }

    /// Runs a turn that needs no approval to its end.
    #[track_caller]
    pub fn turn(&mut self, thread: &str, text: &str) -> Value {
        self.start_turn(thread, text);
        self.finish_turn(thread)
    }

    pub fn forget(&mut self) {
        self.seen.clear();
        self.unclaimed.clear();
    }

    /// The items that have completed so far, in order.
    pub fn items(&self) -> Vec<&Value> {
        let completed = self.seen.iter().filter(|message| message["method"] == "item/completed");
        completed.map(|message| &message["params"]["item"]).collect()
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        match self.try_request(method, params) {
            Ok(result) => result,
            Err(error) => panic!("{method} failed: {error}"),
        }
    }

    #[track_caller]
    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.last_id += 1;
        let id = self.last_id;
        self.send(&json!({"id": id, "method": method, "params": params}));
        let mut reply = self.until(|message| message["id"] == id && message["method"].is_null());
        if reply["error"].is_null() { Ok(reply["result"].take()) } else { Err(reply["error"].take()) }
    }

    /// The next notification or request of this kind, whole.
    #[track_caller]
    pub fn next(&mut self, method: &str) -> Value {
        self.until(|message| message["method"] == method)
    }

    /// Answers a request of Codex's.
    pub fn answer(&mut self, request: &Value, result: Value) {
        self.send(&json!({"id": request["id"], "result": result}));
    }

    /// The oldest message that `wanted` accepts and that no earlier wait returned.
    #[track_caller]
    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unclaimed.iter().position(&wanted) {
            return self.unclaimed.remove(index);
        }
        let deadline = Instant::now() + PATIENCE;
        while let Ok(message) = self.inbox.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            self.seen.push(message.clone());
            if wanted(&message) {
                return message;
            }
            self.unclaimed.push(message);
        }
        let seen: Vec<_> = self.seen.iter().map(Value::to_string).collect();
        panic!("Codex never sent the expected message. It sent:\n{}", seen.join("\n"));
    }

    fn send(&mut self, message: &Value) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

impl Drop for AppServer {
    fn drop(&mut self) {
        // At the end of its input, Codex saves its threads and releases them.
        drop(self.child.stdin.take());
        poll(PATIENCE, || self.child.try_wait().ok().flatten());
    }
}
