//! Credentials and providers, as far as a launch must know them.

mod endpoint;
mod environment;
mod local;

use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::Value;

pub use endpoint::{Endpoint, Saved, parse_address, same_origin, selection};
pub use environment::EnvironmentKey;
pub use local::{LocalServer, served_models};

use super::Launch;
use crate::config::{Folders, read_text};
use crate::conversation::Options;
use crate::protocol::CallError;
use crate::protocol::account::StoredLogin;

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct ProviderFlags {
    /// Use a model on this machine, served by Ollama or LM Studio
    #[arg(long)]
    pub oss: bool,
    /// Which of the two; without this, Codex's oss_provider, or else the one that is running
    #[arg(long, value_name = "SERVER", ignore_case = true)]
    pub local_provider: Option<LocalServer>,
    /// Leaves a key in the environment alone, for a launch that works on the stored login.
    #[arg(skip)]
    pub stored_login_only: bool,
}

impl ProviderFlags {
    pub(super) fn apply(&self, options: &mut Options, folders: &Folders) -> Result<()> {
        if !self.oss && self.local_provider.is_none() {
            return Ok(());
        }
        let configured = options.config.get("oss_provider").cloned();
        let configured = configured.unwrap_or_else(|| user_config(&folders.codex_home)["oss_provider"].clone());
        let server = match (self.local_provider, configured.as_str()) {
            (Some(server), _) => server,
            (None, Some(id)) => LocalServer::named(id)
                .with_context(|| format!("Codex's oss_provider is {id}, and must be ollama or lmstudio"))?,
            (None, None) => match LocalServer::ALL.into_iter().find(|server| server.models().is_ok()) {
                Some(server) => server,
                None => bail!(
                    "neither Ollama nor LM Studio answers with a model. Start one, or name it with --local-provider"
                ),
            },
        };
        let models = server.models()?;
        let usual = models.iter().find(|model| *model == server.usual_model()).or(models.first());
        options.provider = Some(server.id().to_owned());
        options.default_model = usual.cloned().filter(|_| !options.config.contains_key("model"));
        Ok(())
    }

    pub(super) fn prepare(&self, launch: &mut Launch, folders: &Folders) -> Result<()> {
        if self.stored_login_only { Ok(()) } else { environment::offer_key(launch, &folders.codex_home) }
    }
}

pub fn stored_login(codex_home: &Path) -> StoredLogin {
    std::fs::read(codex_home.join(StoredLogin::FILE)).map_or(StoredLogin::Missing, |bytes| StoredLogin::parse(&bytes))
}

/// Why a sign-in could not start, and what to do instead.
pub fn login_problem(error: &CallError) -> String {
    match error.mentions("in use") {
        true => {
            "Another program has port 1455, which the browser must come back to. Close it, or use a device code.".into()
        }
        false => format!("Could not sign in: {error}"),
    }
}

/// Opens a sign-in page in the user's browser, and says whether that could be tried.
pub fn open_page(url: &str) -> bool {
    // An opener would run or show anything else that a server sent.
    (url.starts_with("https://") || url.starts_with("http://")) && open::that_detached(url).is_ok()
}

/// The user's config.toml, for what must be known before Codex runs. Codex itself tells of any mistake in it.
pub(super) fn user_config(codex_home: &Path) -> Value {
    let text = read_text(&codex_home.join("config.toml")).unwrap_or_default();
    toml::from_str(&text).unwrap_or_default()
}
