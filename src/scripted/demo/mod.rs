//! The demo: a small project with a real bug, and a scripted tour in which the real Codex mends it.

mod project;
mod tour;

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::Model;

/// A scratch project and Codex home, and the model that serves them for as long as this lives.
pub struct Demo {
    pub project: PathBuf,
    pub codex_home: PathBuf,
    /// The message that starts the tour.
    pub prompt: &'static str,
    pub model: Model,
}

impl Demo {
    /// Makes `shop` and `codex` under `root`.
    pub fn prepare(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        // Codex knows a trusted project by its real path.
        let root = root.canonicalize()?;
        let (project, codex_home) = (root.join("shop"), root.join("codex"));
        project::create(&project)?;
        let model = Model::start()?;
        model.write_config(&codex_home, Some(&project), tour::CONFIG)?;
        tour::teach(&model, &project);
        Ok(Self { project, codex_home, prompt: tour::PROMPT, model })
    }
}
