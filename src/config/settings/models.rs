//! Sizes: names for models that stay the same in scripts while the models change.

use std::fmt;
use std::path::PathBuf;

use super::Settings;
use crate::config::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ModelSize {
    Small,
    Standard,
    Large,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelChoice {
    pub model: String,
    pub effort: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the model size \"{size}\" is not set. Add `{size} = \"MODEL\"` under [models] in {}", file.display())]
pub struct UnsetSize {
    size: ModelSize,
    file: PathBuf,
}

impl Settings {
    /// What a size stands for. Any other name is a model's own.
    pub fn resolve_model(&self, name: &str) -> Result<ModelChoice, UnsetSize> {
        match ModelSize::ALL.into_iter().find(|size| names::same(size.name(), name)) {
            Some(size) => self.models.get(&size).cloned().ok_or_else(|| UnsetSize { size, file: self.file.clone() }),
            None => Ok(ModelChoice { model: name.to_owned(), effort: None }),
        }
    }

    /// The sizes that are set, by name, smallest first.
    pub fn sizes(&self) -> Vec<(&'static str, &ModelChoice)> {
        self.models.iter().map(|(size, choice)| (size.name(), choice)).collect()
    }
}

impl ModelSize {
    pub const ALL: [Self; 3] = [Self::Small, Self::Standard, Self::Large];

    pub fn name(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Standard => "standard",
            Self::Large => "large",
        }
    }
}

impl fmt::Display for ModelSize {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}
