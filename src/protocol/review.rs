//! Taking turns back.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Done, methods};

/// Drops a turn and all later ones from a thread that is loaded.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RevertThread {
    pub thread_id: String,
    pub before_turn_id: String,
}

/// Asks where Codex writes a thread. That is another file after each revert, and while it is archived.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LocateRollout {
    pub thread_id: String,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct RolloutResponse {
    pub thread: RolloutPlace,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct RolloutPlace {
    pub path: Option<PathBuf>,
}

methods! {
    RevertThread => "thread/revert" -> Done;
    LocateRollout => "thread/read" -> RolloutResponse;
}
