//! How the user wants threads opened, in the flags that Codex's users know.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use serde_json::{Map, Value};

use super::{Launch, Lifetime};
use crate::config::{Folders, Settings, read_text};
use crate::conversation::{Access, Options, Policy, Target, overlay};
use crate::protocol::{Approval, SandboxMode};

const PROFILE_SUFFIX: &str = ".config.toml";

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Thread options")]
pub struct Flags {
    /// The model: an id, or small, standard or large as set in Quire's config
    #[arg(short, long)]
    pub model: Option<String>,
    /// How hard the model thinks
    #[arg(long, visible_alias = "effort", value_name = "EFFORT")]
    pub reasoning_effort: Option<String>,
    /// What Codex may do without asking
    #[arg(long, ignore_case = true, conflicts_with_all = ["sandbox", "ask_for_approval", "approve_for_me", "yolo"])]
    pub policy: Option<Policy>,
    /// The sandbox for the model's commands
    #[arg(short, long, value_name = "MODE")]
    pub sandbox: Option<SandboxFlag>,
    /// When Codex asks before it runs a command
    #[arg(short, long, value_name = "WHEN")]
    pub ask_for_approval: Option<ApprovalFlag>,
    /// Let Codex's reviewer answer requests to leave the workspace sandbox
    #[arg(long, conflicts_with_all = ["sandbox", "ask_for_approval", "yolo"])]
    pub approve_for_me: bool,
    /// Run with no sandbox and no questions
    #[arg(long, visible_alias = "dangerously-bypass-approvals-and-sandbox", conflicts_with_all = ["sandbox", "ask_for_approval"])]
    pub yolo: bool,
    /// Work in this folder
    #[arg(short = 'C', long, value_name = "DIR")]
    pub cd: Option<PathBuf>,
    /// Another folder that the workspace sandbox may write to
    #[arg(long, value_name = "DIR")]
    pub add_dir: Vec<PathBuf>,
    /// An image to attach to the prompt
    #[arg(short, long, value_name = "FILE", value_delimiter = ',')]
    pub image: Vec<PathBuf>,
    /// Lay Codex's NAME.config.toml over its config.toml
    #[arg(short, long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Override one of Codex's settings; the value is TOML, or else plain text
    #[arg(short, long, value_name = "KEY=VALUE")]
    pub config: Vec<String>,
    /// Switch on one of Codex's features
    #[arg(long, value_name = "FEATURE")]
    pub enable: Vec<String>,
    /// Switch off one of Codex's features
    #[arg(long, value_name = "FEATURE")]
    pub disable: Vec<String>,
    /// Let the model search the live web
    #[arg(long)]
    pub search: bool,
    #[command(flatten)]
    pub provider: super::account::ProviderFlags,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, ValueEnum)]
pub enum SandboxFlag {
    ReadOnly,
    WorkspaceWrite,
    DangerFullAccess,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, ValueEnum)]
pub enum ApprovalFlag {
    Untrusted,
    #[value(alias = "on-failure")]
    OnRequest,
    Never,
}

impl Flags {
    /// Checks all that can be checked without Codex.
    pub fn options(&self, target: Target, settings: &Settings, folders: &Folders) -> Result<Options> {
        let choice = self.model.as_deref().map(|name| settings.resolve_model(name)).transpose()?;
        let default = settings
            .model
            .as_deref()
            .filter(|_| choice.is_none())
            .map(|name| settings.resolve_model(name))
            .transpose()?;
        let mut config =
            self.profile.as_deref().map(|name| profile(name, &folders.codex_home)).transpose()?.unwrap_or_default();
        for setting in self.overrides() {
            overlay(&mut config, &parse_override(&setting)?);
        }
        // What is asked of Codex for this launch outranks Quire's standing defaults.
        let unless_set = |keys: &[&str]| !keys.iter().any(|key| config.contains_key(*key));
        let default = default.filter(|_| unless_set(&["model"]));
        let default_effort = default.as_ref().and_then(|it| it.effort.clone()).or(settings.effort.clone());
        let mut options = Options {
            extra_folders: self.add_dir.iter().map(|path| usable_folder(path)).collect::<Result<_>>()?,
            effort: self.reasoning_effort.as_deref().map(str::to_lowercase).or_else(|| choice.as_ref()?.effort.clone()),
            model: choice.map(|choice| choice.model),
            default_model: default.map(|default| default.model),
            default_effort: default_effort.filter(|_| unless_set(&["model_reasoning_effort"])),
            default_policy: settings
                .policy
                .filter(|_| unless_set(&["sandbox_mode", "approval_policy", "default_permissions"])),
            access: self.access(settings)?,
            allowed_policies: settings.allowed_policies.clone(),
            config,
            ..Options::new(target, self.cwd()?)
        };
        self.provider.apply(&mut options, folders)?;
        Ok(options)
    }

    pub fn launch(&self, executable: PathBuf, lifetime: Lifetime, folders: &Folders) -> Result<Launch> {
        let mut launch =
            Launch { executable, cwd: self.cwd()?, overrides: self.overrides(), environment: Vec::new(), lifetime };
        self.provider.prepare(&mut launch, folders)?;
        Ok(launch)
    }

    pub fn cwd(&self) -> Result<PathBuf> {
        usable_folder(self.cd.as_deref().unwrap_or(Path::new(".")))
    }

    fn overrides(&self) -> Vec<String> {
        let enabled = self.enable.iter().map(|feature| format!("features.{feature}=true"));
        let disabled = self.disable.iter().map(|feature| format!("features.{feature}=false"));
        let search = self.search.then(|| "web_search=\"live\"".to_owned());
        self.config.iter().cloned().chain(enabled).chain(disabled).chain(search).collect()
    }

    fn access(&self, settings: &Settings) -> Result<Access> {
        let named = self
            .policy
            .or(self.yolo.then_some(Policy::FullAccess))
            .or(self.approve_for_me.then_some(Policy::ApproveForMe));
        let parts = Access {
            sandbox: self.sandbox.map(|sandbox| match sandbox {
                SandboxFlag::ReadOnly => SandboxMode::ReadOnly,
                SandboxFlag::WorkspaceWrite => SandboxMode::WorkspaceWrite,
                SandboxFlag::DangerFullAccess => SandboxMode::DangerFullAccess,
            }),
            approval: self.ask_for_approval.map(|approval| match approval {
                ApprovalFlag::Untrusted => Approval::Untrusted,
                ApprovalFlag::OnRequest => Approval::OnRequest,
                ApprovalFlag::Never => Approval::Never,
            }),
            ..Access::default()
        };
        let access = parts.over(&named.map(Access::from).unwrap_or_default());
        // With no sandbox named, what it comes to is only known once Codex has opened the thread.
        let wanted = access.ceiling();
        if access.sandbox.is_some() && wanted != Policy::ReadOnly && !settings.allowed_policies.contains(&wanted) {
            let allowed: Vec<_> = settings.allowed_policies.iter().map(|policy| policy.name()).collect();
            bail!(
                "{wanted} is not allowed on this machine: allowed_policies in {} has {}",
                settings.file.display(),
                allowed.join(", ")
            );
        }
        Ok(access)
    }
}

pub fn usable_folder(path: &Path) -> Result<PathBuf> {
    let folder = path.canonicalize().with_context(|| format!("cannot use the folder {}", path.display()))?;
    ensure!(folder.is_dir(), "{} is not a folder", path.display());
    ensure!(folder.to_str().is_some(), "Codex cannot work in {}, whose name is not UTF-8", folder.display());
    Ok(folder)
}

/// Codex's server takes no profile, so its file is sent as the thread's overrides.
fn profile(name: &str, codex_home: &Path) -> Result<Map<String, Value>> {
    let files = fs::read_dir(codex_home).into_iter().flatten().flatten();
    let names: Vec<String> =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(PROFILE_SUFFIX)?.to_owned())).collect();
    let Some(found) =
        names.iter().find(|it| *it == name).or_else(|| names.iter().find(|it| it.eq_ignore_ascii_case(name)))
    else {
        let others = if names.is_empty() { String::new() } else { format!(". The profiles are: {}", names.join(", ")) };
        bail!(
            "there is no profile {name}: {} does not exist{others}",
            codex_home.join(format!("{name}{PROFILE_SUFFIX}")).display()
        );
    };
    let path = codex_home.join(format!("{found}{PROFILE_SUFFIX}"));
    let text = read_text(&path).with_context(|| format!("cannot read {}", path.display()))?;
    // The parser's own report quotes the line, which may hold a key.
    toml::from_str(&text).map_err(|error| {
        let line = error.span().map_or(1, |span| text[..span.start].matches('\n').count() + 1);
        anyhow::anyhow!("{}:{line}: {}", path.display(), error.message())
    })
}

fn parse_override(setting: &str) -> Result<Map<String, Value>> {
    let (key, value) =
        setting.split_once('=').filter(|(key, _)| !key.trim().is_empty()).context("-c takes KEY=VALUE")?;
    let parsed = toml::from_str::<Map<String, Value>>(&format!("value = {value}"))
        .ok()
        .and_then(|mut table| table.remove("value"));
    let value = parsed.unwrap_or_else(|| value.trim().trim_matches(['"', '\'']).into());
    let mut names = key.trim().rsplit('.').map(str::to_owned);
    let innermost = Map::from_iter(names.next().map(|name| (name, value)));
    Ok(names.fold(innermost, |inner, name| Map::from_iter([(name, inner.into())])))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_override_is_toml_or_else_text() {
        let parsed = |setting| Value::from(parse_override(setting).unwrap());
        assert_eq!(parsed("a.b=[1, 2]"), json!({ "a": { "b": [1, 2] } }));
        assert_eq!(parsed("model=gpt-5.5"), json!({ "model": "gpt-5.5" }));
        assert_eq!(parsed("x=a=b"), json!({ "x": "a=b" }));
        assert!(parse_override("model").is_err());
    }
}
