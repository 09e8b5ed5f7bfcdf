//! The JSON-RPC envelope.

use std::fmt;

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
            (RequestId::Number(id), None, Some(error)) => Some(Self::Reply(id, Reply(Err(error)))),
            (RequestId::Number(id), None, None) => {
                Some(Self::Reply(id, Reply(Ok(envelope.result.unwrap_or_default()))))
            }
            (RequestId::Text(_), None, _) => None,
        }
    }
}

/// The parameters of one of Codex's methods.
pub trait Method: Serialize {
    const NAME: &'static str;
    type Response: DeserializeOwned;
}

/// A call of any method, ready to send.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub method: &'static str,
    pub params: Value,
}

impl<M: Method> From<M> for Call {
    fn from(params: M) -> Self {
        // Only a path that is not UTF-8 fails here, and Codex then refuses the empty parameters.
        Self { method: M::NAME, params: serde_json::to_value(params).unwrap_or_default() }
    }
}

/// The answer to a call, not yet decoded.
#[derive(Clone, Debug)]
pub struct Reply(pub Result<Box<RawValue>, CallError>);

impl Reply {
    /// Stands in for a reply that can no longer come.
    pub fn lost() -> Self {
        Self(Err(CallError::new("the connection to Codex closed")))
    }

    pub fn decode<T: DeserializeOwned>(self) -> Result<T, CallError> {
        serde_json::from_str(self.0?.get())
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
