//! A key in the environment, which Codex's server would ignore.
//!
//! The server is told to keep logins in memory only, and is given the key over its socket. The variable is taken
//! out of its environment, which the agent's commands inherit and which Codex saves in snapshots of the shell.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow};

use super::{stored_login, user_config};
use crate::codex::address::Socket;
use crate::codex::launch::Launched;
use crate::codex::{Client, Launch};
use crate::protocol::account::{Secret, StartLogin};

/// The first that is set wins.
const KEY_VARIABLES: [&str; 2] = ["CODEX_API_KEY", "OPENAI_API_KEY"];
const IN_MEMORY: &str = "cli_auth_credentials_store=\"ephemeral\"";

pub struct EnvironmentKey {
    pub variable: &'static str,
    pub key: Secret,
}

pub(super) fn offer_key(launch: &mut Launch, codex_home: &Path) -> Result<()> {
    let Some((variable, value)) = first_set() else { return Ok(()) };
    if has_login(launch, codex_home) {
        return Ok(());
    }
    Secret::parse(&value).map_err(|problem| anyhow!("{variable} holds no key. {problem}"))?;
    launch.overrides.push(IN_MEMORY.to_owned());
    Ok(())
}

impl Launch {
    /// The key that this launch's server is to sign in with.
    pub fn environment_key(&self) -> Option<EnvironmentKey> {
        let (variable, value) = first_set().filter(|_| self.overrides.iter().any(|setting| setting == IN_MEMORY))?;
        Some(EnvironmentKey { variable, key: Secret::parse(&value).ok()? })
    }

    /// Connects once the server has its key. A login would cut off any call that was under way.
    pub(in crate::codex) fn dial_signed_in(&self, launched: &Launched) -> impl Future<Output = Result<Socket>> + use<> {
        let login = self.environment_key().map(|found| (found.key, Client::start(launched.dial(), drop)));
        let dial = launched.dial();
        async move {
            if let Some((api_key, client)) = login {
                // If Codex refuses it, the threads find themselves signed out.
                let _ = client.call(StartLogin::ApiKey { api_key }).await;
            }
            dial.await
        }
    }

    /// The variables that the server must not inherit. One that Codex's settings name is wanted there.
    pub(in crate::codex) fn hidden_variables(&self, codex_home: &Path) -> Vec<&'static str> {
        if self.environment_key().is_none() {
            return Vec::new();
        }
        let files = std::fs::read_dir(codex_home).into_iter().flatten().flatten().map(|entry| entry.path());
        let profiles = files.filter(|path| path.to_string_lossy().ends_with(".config.toml"));
        let settings: String = (profiles.filter_map(|path| std::fs::read_to_string(path).ok()))
            .chain([user_config(codex_home).to_string()])
            .chain(self.overrides.iter().cloned())
            .collect();
        KEY_VARIABLES.into_iter().filter(|variable| !settings.contains(variable)).collect()
    }
}

fn first_set() -> Option<(&'static str, String)> {
    let value = |variable| std::env::var(variable).ok().filter(|value| !value.trim().is_empty());
    KEY_VARIABLES.into_iter().find_map(|variable| Some((variable, value(variable)?)))
}

/// Only Codex can look into the keyring, and asking it costs a process.
fn has_login(launch: &Launch, codex_home: &Path) -> bool {
    let may_be_in_keyring =
        || matches!(user_config(codex_home)["cli_auth_credentials_store"].as_str(), Some("keyring" | "auto"));
    let codex_has_one = || {
        let status = Command::new(&launch.executable).args(["login", "status"]).stdin(Stdio::null()).output();
        status.is_ok_and(|output| output.status.success())
    };
    stored_login(codex_home).is_present() || may_be_in_keyring() && codex_has_one()
}
