//! How a thread is to be opened.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::{Access, Policy};

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    /// Where a new thread works. Any other keeps its own folder.
    pub cwd: PathBuf,
    pub extra_folders: Vec<PathBuf>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub provider: Option<String>,
    /// What the user asked for outright.
    pub access: Access,
    /// For a new thread, where `model` and `effort` leave them open.
    pub default_model: Option<String>,
    pub default_effort: Option<String>,
    /// For a new thread in a folder that Codex knows, where `access` leaves it open.
    pub default_policy: Option<Policy>,
    pub allowed_policies: Vec<Policy>,
    /// Overrides of Codex's configuration, in the shape of config.toml.
    pub config: Map<String, Value>,
    pub trust: Trust,
    /// Only a screen has pickers to fill.
    pub lists_catalog: bool,
    /// The JSON schema that each turn's final answer should follow.
    pub output_schema: Option<Value>,
}

impl Options {
    pub fn new(target: Target, cwd: PathBuf) -> Self {
        Self {
            target,
            cwd,
            extra_folders: Vec::new(),
            model: None,
            effort: None,
            provider: None,
            access: Access::default(),
            default_model: None,
            default_effort: None,
            default_policy: None,
            allowed_policies: Policy::ALL.to_vec(),
            config: Map::new(),
            trust: Trust::Withhold,
            lists_catalog: false,
            output_schema: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    New,
    Resume(String),
    /// A copy of a thread, up to and with `last_turn`. An ephemeral one is never saved.
    Fork {
        thread: String,
        last_turn: Option<String>,
        ephemeral: bool,
    },
}

/// What to do about a new thread in a folder that Codex does not know.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Trust {
    Ask,
    Withhold,
}

/// Merges tables as Codex merges its layers of configuration.
pub fn overlay(config: &mut Map<String, Value>, overrides: &Map<String, Value>) {
    for (key, value) in overrides {
        match (config.get_mut(key), value) {
            (Some(Value::Object(below)), Value::Object(above)) => overlay(below, above),
            _ => drop(config.insert(key.clone(), value.clone())),
        }
    }
}
