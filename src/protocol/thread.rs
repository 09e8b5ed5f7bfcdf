//! Opening, listing and managing threads.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Done, Page, SandboxMode, ThreadSettings, Turn, methods};

/// The most rows that Codex gives in one page.
pub const LARGEST_PAGE: u32 = 100;

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub id: String,
    pub name: Option<String>,
    /// The first message.
    pub preview: String,
    pub cwd: PathBuf,
    pub model: Option<String>,
    pub reasoning_effort: Option<String>,
    pub model_provider: String,
    pub status: ThreadStatus,
    pub parent_thread_id: Option<String>,
    /// It is never saved, so nobody can come back to it.
    #[serde(default)]
    pub ephemeral: bool,
    /// Seconds since the epoch.
    pub updated_at: u64,
}

impl Thread {
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.preview)
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ThreadStatus {
    NotLoaded,
    Active {
        active_flags: Vec<String>,
    },
    SystemError,
    #[serde(other)]
    Idle,
}

impl ThreadStatus {
    pub fn is_active(&self) -> bool {
        matches!(self, Self::Active { .. })
    }
}

/// What starting, resuming and forking have in common.
#[derive(Clone, Debug, Default, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadSetup {
    pub cwd: Option<PathBuf>,
    pub model: Option<String>,
    pub model_provider: Option<String>,
    pub sandbox: Option<SandboxMode>,
    pub runtime_workspace_roots: Option<Vec<PathBuf>>,
    /// Even an empty table is an override, for which Codex loads an idle live thread afresh.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub config: Map<String, Value>,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StartThread {
    #[serde(flatten)]
    pub setup: ThreadSetup,
    pub experimental_raw_events: bool,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResumeThread {
    pub thread_id: String,
    #[serde(flatten)]
    pub setup: ThreadSetup,
    pub exclude_turns: bool,
    pub initial_turns_page: Option<TurnsWanted>,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ForkThread {
    pub thread_id: String,
    #[serde(flatten)]
    pub setup: ThreadSetup,
    pub last_turn_id: Option<String>,
    pub ephemeral: bool,
    pub exclude_turns: bool,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadOpened {
    pub thread: Thread,
    #[serde(flatten)]
    pub settings: ThreadSettings,
    pub initial_turns_page: Option<Page<Turn>>,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnsWanted {
    pub limit: u32,
    pub items_view: ItemsView,
}

#[derive(Clone, Copy, Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ItemsView {
    /// The prompt and the last answer.
    Summary,
    Full,
}

/// Newest first.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListTurns {
    pub thread_id: String,
    pub cursor: Option<String>,
    #[serde(flatten)]
    pub wanted: TurnsWanted,
}

/// The same list from its other end.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListFirstTurns {
    pub thread_id: String,
    pub sort_direction: &'static str,
    #[serde(flatten)]
    pub wanted: TurnsWanted,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadThread {
    pub thread_id: String,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct ThreadResponse {
    pub thread: Thread,
}

#[derive(Clone, Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListThreads {
    pub cursor: Option<String>,
    pub limit: u32,
    pub cwd: Option<PathBuf>,
    pub archived: bool,
    /// A part of the name or of the first message, in the same letter case.
    pub search_term: Option<String>,
    pub sort_key: &'static str,
    pub model_providers: Vec<String>,
    pub source_kinds: &'static [&'static str],
    pub use_state_db_only: bool,
}

/// Whatever a person started, in any program. Sub-agents are left out.
const SOURCES_OF_PEOPLE: &[&str] = &["cli", "vscode", "exec", "appServer"];

impl Default for ListThreads {
    /// Codex's own defaults hide the threads of `codex exec` and of other providers.
    fn default() -> Self {
        Self {
            cursor: None,
            limit: LARGEST_PAGE,
            cwd: None,
            archived: false,
            search_term: None,
            sort_key: "updated_at",
            model_providers: Vec::new(),
            source_kinds: SOURCES_OF_PEOPLE,
            use_state_db_only: true,
        }
    }
}

/// Finds the threads in whose messages some text stands, in any letter case.
#[derive(Clone, Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SearchThreads {
    pub search_term: String,
    pub archived: bool,
    pub cursor: Option<String>,
    limit: u32,
    sort_key: &'static str,
    source_kinds: &'static [&'static str],
}

impl SearchThreads {
    pub fn new(text: &str, archived: bool) -> Self {
        let ListThreads { limit, sort_key, source_kinds, .. } = ListThreads::default();
        Self { search_term: text.to_owned(), archived, cursor: None, limit, sort_key, source_kinds }
    }
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct SearchHit {
    pub thread: Thread,
    pub snippet: String,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct ListLoadedThreads {}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnarchiveThread {
    pub thread_id: String,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unsubscribe {
    pub thread_id: String,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RenameThread {
    pub thread_id: String,
    pub name: String,
}

methods! {
    StartThread => "thread/start" -> ThreadOpened;
    ResumeThread => "thread/resume" -> ThreadOpened;
    ForkThread => "thread/fork" -> ThreadOpened;
    ReadThread => "thread/read" -> ThreadResponse;
    ListTurns => "thread/turns/list" -> Page<Turn>;
    ListFirstTurns => "thread/turns/list" -> Page<Turn>;
    ListThreads => "thread/list" -> Page<Thread>;
    SearchThreads => "thread/search" -> Page<SearchHit>;
    ListLoadedThreads => "thread/loaded/list" -> Page<String>;
    UnarchiveThread => "thread/unarchive" -> Done;
    Unsubscribe => "thread/unsubscribe" -> Done;
    RenameThread => "thread/name/set" -> Done;
}
