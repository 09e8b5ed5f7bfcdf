//! The JSON-RPC envelope.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, Mutex};

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Notification, ServerRequest, methods};

/// One message from Codex.
#[derive(Debug)]
pub enum Incoming {
    Reply(i64, Reply),
    Request(RequestId, ServerRequest),
    Notification(Notification),
}

impl Incoming {
    /// Gives `None` for whatever Quire does not handle. Such a request must get no reply, not even an
    /// error, because any reply settles it for the other clients too.
    pub fn parse(text: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Envelope {
            id: Option<RequestId>,
            method: Option<IgnoredAny>,
            result: Option<Box<RawValue>>,
            error: Option<CallError>,
        }

        if let Ok(notification) = serde_json::from_str(text) {
            return Some(Self::Notification(notification));
        }
        let envelope: Envelope = serde_json::from_str(text).ok()?;
        match (envelope.id?, envelope.method, envelope.error) {
            (id, Some(_), _) => Some(Self::Request(id, serde_json::from_str(text).ok()?)),
            (RequestId::Number(id), None, Some(error)) => Some(Self::Reply(id, Reply::new(Err(error)))),
            (RequestId::Number(id), None, None) => {
                Some(Self::Reply(id, Reply::new(Ok(envelope.result.unwrap_or_default()))))
            }
            (RequestId::Text(_), None, _) => None,
        }
    }
}

/// The parameters of one of Codex's methods.
pub trait Method: Serialize {
    const NAME: &'static str;
    type Response: DeserializeOwned + Send + 'static;
}

/// A call of any method, ready to send.
#[derive(Clone, Debug)]
pub struct Call {
    pub method: &'static str,
    pub params: Value,
    /// Decodes the reply beforehand, for a client that would do that on another thread.
    pub prepare: fn(Reply) -> Reply,
}

impl<M: Method> From<M> for Call {
    fn from(params: M) -> Self {
        // Only a path that is not UTF-8 fails here, and Codex then refuses the empty parameters.
        Self {
            method: M::NAME,
            params: serde_json::to_value(params).unwrap_or_default(),
            prepare: Reply::prepared::<M::Response>,
        }
    }
}

/// The answer to a call, not yet decoded.
#[derive(Clone, Debug)]
pub struct Reply {
    pub result: Result<Box<RawValue>, CallError>,
    prepared: Arc<Mutex<Option<Box<dyn Any + Send>>>>,
}

impl Reply {
    pub fn new(result: Result<Box<RawValue>, CallError>) -> Self {
        Self { result, prepared: Arc::default() }
    }

    fn prepared<T: DeserializeOwned + Send + 'static>(self) -> Self {
        let decoded = self.result.as_ref().ok().and_then(|raw| serde_json::from_str::<T>(raw.get()).ok());
        Self { prepared: Arc::new(Mutex::new(decoded.map(|decoded| Box::new(decoded) as _))), ..self }
    }

    /// Stands in for a reply that can no longer come.
    pub fn lost() -> Self {
        Self::new(Err(CallError::new("the connection to Codex closed")))
    }

    pub fn decode<T: DeserializeOwned + 'static>(self) -> Result<T, CallError> {
        if let Some(decoded) = self.prepared.lock().ok().and_then(|mut prepared| prepared.take()?.downcast().ok()) {
            return Ok(*decoded);
        }
        serde_json::from_str(self.result?.get())
            .map_err(|error| CallError::new(format!("Codex sent a reply that Quire cannot read: {error}")))
    }
}

/// Nearly every refusal has the same code, so refusals are told apart by their text.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
pub struct CallError {
    pub message: String,
}

impl CallError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }

    pub fn mentions(&self, words: &str) -> bool {
        self.message.contains(words)
    }

    pub fn is_from_shutdown(&self) -> bool {
        self.mentions("is draining")
    }

    pub fn is_unknown_method(&self) -> bool {
        self.mentions("unknown variant") && self.mentions("`initialize`")
    }
}

impl fmt::Display for CallError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_unknown_method() {
            formatter.write_str("this version of Codex cannot do that; `quire install` fetches one that can")
        } else {
            formatter.write_str(&self.message)
        }
    }
}

impl std::error::Error for CallError {}

#[derive(Clone, Debug, Deserialize, Eq, Hash, JsonSchema, PartialEq, Serialize)]
#[serde(untagged)]
pub enum RequestId {
    Number(i64),
    Text(String),
}

impl fmt::Display for RequestId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

/// A response that says nothing but that the call worked.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Done {}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub data: Vec<T>,
    pub next_cursor: Option<String>,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    pub client_info: ClientInfo,
    pub capabilities: Capabilities,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct ClientInfo {
    pub name: &'static str,
    pub title: &'static str,
    pub version: &'static str,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    pub experimental_api: bool,
    pub opt_out_notification_methods: Vec<&'static str>,
}

methods! {
    Initialize => "initialize" -> Done;
}
