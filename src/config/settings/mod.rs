//! The settings in `config.toml`.

mod models;
mod read;
mod save;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use models::{ModelChoice, ModelSize, UnsetSize};
pub use save::{save_setting, unset_setting};

use super::{Key, Theme};
use crate::conversation::Policy;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The file that these come from, for messages that say where to change one.
    pub file: PathBuf,
    pub theme: String,
    /// The keys that replace a command's own, by the command's name. An empty list unbinds it.
    pub keys: BTreeMap<String, Vec<Key>>,
    pub footer: Vec<FooterItem>,
    pub notifications: Notifications,
    pub density: Density,
    pub vim: bool,
    pub mouse: bool,
    /// A model or a size: see [`Settings::resolve_model`].
    pub model: Option<String>,
    pub effort: Option<String>,
    /// Always one of `allowed_policies`, and never full access. `None` leaves Codex's own settings in force.
    pub policy: Option<Policy>,
    /// Never empty, and ordered from the least access to the most.
    pub allowed_policies: Vec<Policy>,
    pub models: BTreeMap<ModelSize, ModelChoice>,
}

impl Default for Settings {
    fn default() -> Self {
        use FooterItem::{Branch, Context, Limits, Model};
        Self {
            file: "config.toml".into(),
            theme: Theme::AUTO.to_owned(),
            keys: BTreeMap::new(),
            footer: vec![Model, FooterItem::Policy, Context, Limits, Branch],
            notifications: Notifications::default(),
            density: Density::default(),
            vim: false,
            mouse: true,
            model: None,
            effort: None,
            policy: None,
            allowed_policies: Policy::ALL.into(),
            models: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FooterItem {
    Model,
    Policy,
    Context,
    Limits,
    Branch,
    Folder,
    Tokens,
    Thread,
}

impl FooterItem {
    /// Each with its name in the file.
    pub const NAMED: [(&str, Self); 8] = [
        ("model", Self::Model),
        ("policy", Self::Policy),
        ("context", Self::Context),
        ("limits", Self::Limits),
        ("branch", Self::Branch),
        ("folder", Self::Folder),
        ("tokens", Self::Tokens),
        ("thread", Self::Thread),
    ];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notifications {
    #[default]
    Unfocused,
    Always,
    Never,
}

impl Notifications {
    /// Each with its name in the file.
    pub const NAMED: [(&str, Self); 3] =
        [("unfocused", Self::Unfocused), ("always", Self::Always), ("never", Self::Never)];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Density {
    #[default]
    Comfortable,
    Compact,
}

impl Density {
    /// Each with its name in the file.
    pub const NAMED: [(&str, Self); 2] = [("comfortable", Self::Comfortable), ("compact", Self::Compact)];
}
