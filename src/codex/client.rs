//! One connection to a server.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::spawn_blocking;
use tokio_tungstenite::tungstenite::Message;

use super::address::Socket;
use crate::protocol::{
    Call, CallError, Capabilities, ClientInfo, Incoming, Initialize, Method, Notification, Reply, RequestId,
    ServerRequest,
};

/// Notifications that Quire would only throw away, so Codex need not make them.
const UNWANTED: [&str; 7] = [
    "rawResponse/completed",
    "thread/readState/changed",
    "thread/started",
    "item/reasoning/textDelta",
    "item/fileChange/outputDelta",
    "item/fileChange/patchUpdated",
    "guardianWarning",
];

/// A message of this size is parsed on another thread, so that no key waits for it.
const LARGE_BYTES: usize = 256 << 10;

/// A handle on the connection, which closes when the last handle is dropped. Calls made before it is up wait.
#[derive(Clone)]
pub struct Client {
    outgoing: mpsc::UnboundedSender<Outgoing>,
    failure: Arc<OnceLock<String>>,
}

#[derive(Debug)]
pub enum Received {
    Notification(Notification),
    Request(RequestId, ServerRequest),
    Closed { reason: String, was_up: bool },
}

type OnReply = Box<dyn FnOnce(Option<Reply>) + Send>;

enum Outgoing {
    Call(Call, OnReply),
    Answer(RequestId, Value),
}

impl Client {
    /// `receive` and the callbacks of [`Self::send`] run in the order in which Codex wrote.
    pub fn start(
        dial: impl Future<Output = Result<Socket>> + Send + 'static,
        mut receive: impl FnMut(Received) + Send + 'static,
    ) -> Self {
        let (sender, mut outgoing) = mpsc::unbounded_channel();
        let client = Self { outgoing: sender, failure: Arc::default() };
        let failure = client.failure.clone();
        tokio::spawn(async move {
            let mut connection = Connection { pending: HashMap::new(), next_id: 1, is_up: false };
            let outcome = connection.run(dial, &mut outgoing, &mut receive).await;
            let reason = outcome.err().map(|error| failure.get_or_init(|| format!("{error:#}")).clone());
            outgoing.close();
            while let Ok(Outgoing::Call(_, on_reply)) = outgoing.try_recv() {
                on_reply(None);
            }
            connection.pending.into_values().for_each(|pending| (pending.on_reply)(None));
            if let Some(reason) = reason {
                receive(Received::Closed { reason, was_up: connection.is_up });
            }
        });
        client
    }

    /// The callback gets `None` if the connection closes first.
    pub fn send(&self, call: Call, on_reply: impl FnOnce(Option<Reply>) + Send + 'static) {
        if let Err(mpsc::error::SendError(Outgoing::Call(_, on_reply))) =
            self.outgoing.send(Outgoing::Call(call, Box::new(on_reply)))
        {
            on_reply(None);
        }
    }

    pub async fn call<M: Method>(&self, params: M) -> Result<M::Response, CallError> {
        let (sender, reply) = oneshot::channel();
        self.send(params.into(), |reply| drop(sender.send(reply)));
        let lost = || self.failure.get().map_or_else(Reply::lost, |reason| Reply::new(Err(CallError::new(reason))));
        reply.await.ok().flatten().unwrap_or_else(lost).decode()
    }

    pub fn answer(&self, request: RequestId, result: Value) {
        // A request dies with its connection.
        let _ = self.outgoing.send(Outgoing::Answer(request, result));
    }

    pub async fn closed(&self) {
        self.outgoing.closed().await;
    }
}

struct Pending {
    prepare: fn(Reply) -> Reply,
    on_reply: OnReply,
}

struct Connection {
    pending: HashMap<i64, Pending>,
    next_id: i64,
    is_up: bool,
}

impl Connection {
    /// Ends well only when every handle has been dropped.
    async fn run(
        &mut self,
        dial: impl Future<Output = Result<Socket>>,
        outgoing: &mut mpsc::UnboundedReceiver<Outgoing>,
        receive: &mut impl FnMut(Received),
    ) -> Result<()> {
        let mut socket = dial.await?;
        let hello = Call::from(Initialize {
            client_info: ClientInfo { name: "quire", title: "Quire", version: env!("CARGO_PKG_VERSION") },
            capabilities: Capabilities { experimental_api: true, opt_out_notification_methods: UNWANTED.to_vec() },
        });
        socket.send(text(&json!({ "id": 0, "method": hello.method, "params": hello.params }))).await?;
        // A buffer that no message shares is used again, and would stay as large as the largest message for good.
        let mut _shares_the_buffer;
        loop {
            tokio::select! {
                biased;
                next = outgoing.recv(), if self.is_up => match next {
                    Some(next) => socket.send(self.encode(next)).await?,
                    None => return Ok(()),
                },
                message = socket.next() => {
                    let Message::Text(message) = message.context("the connection to Codex closed")?? else { continue };
                    _shares_the_buffer = message.clone();
                    let is_large = message.len() > LARGE_BYTES;
                    let parse = move || Incoming::parse(&message);
                    match if is_large { spawn_blocking(parse).await? } else { parse() } {
                        Some(Incoming::Notification(notification)) => receive(Received::Notification(notification)),
                        Some(Incoming::Request(id, request)) => receive(Received::Request(id, request)),
                        Some(Incoming::Reply(0, reply)) => {
                            reply.result.context("Codex refused the connection")?;
                            socket.send(text(&json!({ "method": "initialized" }))).await?;
                            self.is_up = true;
                        }
                        Some(Incoming::Reply(id, reply)) => {
                            if let Some(Pending { prepare, on_reply }) = self.pending.remove(&id) {
                                on_reply(Some(if is_large { spawn_blocking(move || prepare(reply)).await? } else { reply }));
                            }
                        }
                        None => {}
                    }
                }
            }
        }
    }

    fn encode(&mut self, outgoing: Outgoing) -> Message {
        match outgoing {
            Outgoing::Answer(id, result) => text(&json!({ "id": id, "result": result })),
            Outgoing::Call(call, on_reply) => {
                let id = self.next_id;
                self.next_id += 1;
                self.pending.insert(id, Pending { prepare: call.prepare, on_reply });
                text(&json!({ "id": id, "method": call.method, "params": call.params }))
            }
        }
    }
}

fn text(message: &Value) -> Message {
    Message::text(message.to_string())
}
