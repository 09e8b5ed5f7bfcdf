//! What Codex has on offer: models, skills and usage.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Page, methods};

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListModels {
    pub cursor: Option<String>,
    pub include_hidden: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    /// The id that a thread's settings use.
    pub model: String,
    pub display_name: String,
    pub description: String,
    pub hidden: bool,
    pub supported_reasoning_efforts: Vec<Effort>,
    pub default_reasoning_effort: String,
    #[serde(default)]
    pub service_tiers: Vec<ServiceTier>,
}

impl Model {
    pub fn supports(&self, effort: &str) -> bool {
        self.supported_reasoning_efforts.iter().any(|offered| offered.reasoning_effort == effort)
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Effort {
    pub reasoning_effort: String,
    pub description: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct ServiceTier {
    pub id: String,
    pub name: String,
    pub description: String,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListSkills {
    pub cwds: Vec<PathBuf>,
    pub force_reload: bool,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct FolderSkills {
    pub skills: Vec<Skill>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub path: PathBuf,
    pub enabled: bool,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RateLimits {
    pub limit_id: Option<String>,
    pub primary: Option<RateLimitWindow>,
    pub secondary: Option<RateLimitWindow>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RateLimitWindow {
    pub used_percent: f64,
    pub window_duration_mins: Option<u64>,
    /// Seconds since the epoch.
    pub resets_at: Option<u64>,
}

methods! {
    ListModels => "model/list" -> Page<Model>;
    ListSkills => "skills/list" -> Page<FolderSkills>;
}
