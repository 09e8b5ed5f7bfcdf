//! Archiving and deleting threads, and asking after a server that another launch started.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Done, methods};

/// It also interrupts the turn, ends the commands and unloads the thread, with its sub-agents.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ArchiveThread {
    pub thread_id: String,
}

/// Refused for a thread that has been forked, which is then unloaded all the same.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeleteThread {
    pub thread_id: String,
}

/// Unlike reading the account, this never waits for the network.
#[derive(Debug, JsonSchema, Serialize)]
pub struct ReadAuthStatus {}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuthStatus {
    auth_method: Option<Value>,
    requires_openai_auth: Option<bool>,
}

impl AuthStatus {
    pub fn needs_sign_in(&self) -> bool {
        self.auth_method.is_none() && self.requires_openai_auth == Some(true)
    }
}

methods! {
    ArchiveThread => "thread/archive" -> Done;
    DeleteThread => "thread/delete" -> Done;
    ReadAuthStatus => "getAuthStatus" -> AuthStatus;
}
