//! What a run is to do, and all that can be checked of it before Codex starts.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex::RegexBuilder;
use serde_json::{Map, json};

use super::check::Validator;
use super::schema::Schema;
use super::stop::Conditions;
use super::{Error, Middleware};
use crate::codex::Flags;
use crate::config::{Folders, Settings};
use crate::conversation::{Message, Options, Policy, Target, overlay};
use crate::jobs::images::check_image;
use crate::workspace::repository_root;

pub(crate) const SCHEMA_RETRIES: u32 = 2;
pub(crate) const MAX_RETRIES: u32 = 3;
pub(crate) const TAIL_COUNT: usize = 10;
pub(crate) const TAIL_LINES: usize = 10;

#[derive(Default)]
pub(super) struct Plan {
    pub prompt: String,
    pub flags: Flags,
    pub resume: Option<String>,
    pub skip_git_repo_check: bool,
    pub codex: Option<PathBuf>,
    pub schema: Option<serde_json::Value>,
    pub schema_retries: u32,
    pub validators: Vec<Validator>,
    pub retry_on_invalid: bool,
    pub max_retries: u32,
    pub timeout: Option<Duration>,
    /// They join `conditions` once they are known to be regular expressions.
    pub patterns: Vec<String>,
    pub conditions: Conditions,
    pub output_file: Option<PathBuf>,
    pub tail_count: usize,
    pub tail_lines: usize,
    pub record: bool,
    pub middleware: Vec<Box<dyn Middleware>>,
}

pub(super) struct Checked {
    pub plan: Plan,
    pub options: Options,
    pub message: Message,
    pub schema: Option<Schema>,
    pub warnings: Vec<String>,
    /// Whether the caller has overridden any of Codex's configuration.
    pub has_overrides: bool,
}

impl Plan {
    pub fn new(prompt: String) -> Self {
        Self {
            prompt,
            schema_retries: SCHEMA_RETRIES,
            max_retries: MAX_RETRIES,
            tail_count: TAIL_COUNT,
            tail_lines: TAIL_LINES,
            record: true,
            ..Self::default()
        }
    }

    pub fn check(self, settings: &Settings, folders: &Folders) -> Result<Checked, Error> {
        self.checked(settings, folders).map_err(Error::usage)
    }

    fn checked(mut self, settings: &Settings, folders: &Folders) -> Result<Checked> {
        ensure!(
            self.flags.policy != Some(Policy::FullAccess),
            "the policy full-access must be confirmed, and a run has nobody to ask. --yolo runs with no sandbox"
        );
        for pattern in &self.patterns {
            let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
            let regex = regex.context("the pattern to stop on is no regular expression")?;
            ensure!(!pattern.is_empty(), "the pattern to stop on is empty");
            self.conditions.patterns.push(regex);
        }
        // An unset shell variable must not become a check that passes everything.
        let is_blank = |validator: &Validator| matches!(validator, Validator::Command(line) if line.trim().is_empty());
        ensure!(!self.validators.iter().any(is_blank), "the validating command is empty");
        let schema = self.schema.take().map(Schema::new).transpose()?;
        if let Some(path) = &mut self.output_file {
            *path = writable(path).with_context(|| format!("cannot write the answer to {}", path.display()))?;
        }
        let mut options = self.flags.options(Target::New, settings, folders)?;
        if self.resume.is_none() {
            self.check_folder(&options.cwd)?;
        }
        let has_overrides = !options.config.is_empty();
        // Left to itself, Codex waits without end for a model that it cannot reach.
        let mut config = Map::from_iter([("features".to_owned(), json!({ "unbounded_connection_retries": false }))]);
        overlay(&mut config, &options.config);
        options.config = config;
        options.output_schema = schema.as_ref().and_then(Schema::for_api);
        let message = self.message(schema.as_ref())?;
        Ok(Checked { plan: self, options, message, schema, warnings: Vec::new(), has_overrides })
    }

    pub fn check_folder(&self, folder: &Path) -> Result<()> {
        ensure!(
            self.skip_git_repo_check || repository_root(folder).is_some(),
            "{} is not in a git repository. --skip-git-repo-check runs there all the same",
            folder.display()
        );
        Ok(())
    }

    fn message(&mut self, schema: Option<&Schema>) -> Result<Message> {
        let prompt = std::mem::take(&mut self.prompt);
        self.prompt = self.middleware.iter_mut().fold(prompt, |prompt, middleware| middleware.prompt(prompt));
        let images: Vec<_> = self.flags.image.iter().map(|path| check_image(path)).collect::<Result<_>>()?;
        if self.prompt.trim().is_empty() && images.is_empty() {
            bail!("the prompt is empty");
        }
        let instruction = schema.and_then(Schema::instruction).unwrap_or_default();
        let message = Message::new(format!("{}{instruction}", self.prompt.trim_end())).with_images(images);
        message.problem().map_or(Ok(message), |problem| Err(anyhow!(problem)))
    }
}

/// The full path of a file that can be written. It leaves the file as it is.
fn writable(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if path.try_exists()? {
        rustix::fs::access(&path, rustix::fs::Access::WRITE_OK)?;
    } else {
        std::fs::File::create_new(&path)?;
        std::fs::remove_file(&path)?;
    }
    Ok(path)
}
