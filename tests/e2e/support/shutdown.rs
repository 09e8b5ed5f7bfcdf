//! Asks a Codex server to shut down. It handles the signal some time later, and tells no client when it has.

use std::fs;
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{Message, WebSocket, client};

use super::{PATIENCE, Process, Signal, eventually};

/// Returns once the server refuses new work. It must have a turn to finish, or it just exits.
#[track_caller]
pub fn begin_shutdown(server: &Process) {
    let link = server.command_line.split(' ').find_map(|word| word.strip_prefix("unix://")).unwrap();
    let stream = UnixStream::connect(fs::canonicalize(link).unwrap()).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let (mut socket, _) = client("ws://localhost/", stream).unwrap();
    request(&mut socket, "initialize", json!({"clientInfo": {"name": "quire_tests", "version": "0"}}));
    server.signal(Signal::TERM);
    eventually("the server refuses new work", || {
        request(&mut socket, "thread/resume", json!({"threadId": "none"})).to_string().contains("is draining")
    });
}

fn request(socket: &mut WebSocket<UnixStream>, method: &str, params: Value) -> Value {
    socket.send(Message::text(json!({"id": 0, "method": method, "params": params}).to_string())).unwrap();
    loop {
        let message: Value = serde_json::from_slice(&socket.read().unwrap().into_data()).unwrap_or_default();
        if message["id"] == 0 {
            return message;
        }
    }
}
