//! Signing in, providers and limits.

use serde_json::Value;

use super::Job;
use crate::codex::Machine;
use crate::codex::account::{self, Endpoint, LocalServer, Saved};
use crate::protocol::account::StoredLogin;

/// Gives whether a browser could be started.
pub struct OpenPage(pub String);

impl Job for OpenPage {
    type Output = bool;

    fn run(self, _: &Machine) -> bool {
        account::open_page(&self.0)
    }
}

pub struct ReadStoredLogin;

impl Job for ReadStoredLogin {
    type Output = StoredLogin;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> StoredLogin {
        account::stored_login(&machine.folders().codex_home)
    }
}

pub struct SaveEndpoint {
    pub endpoint: Endpoint,
    pub config: Value,
}

impl Job for SaveEndpoint {
    type Output = anyhow::Result<Saved>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        self.endpoint.save(&self.config, &machine.folders().codex_home)
    }
}

pub struct RemoveStaleKey(pub Saved);

impl Job for RemoveStaleKey {
    type Output = ();
    const IS_QUICK: bool = true;

    fn run(self, _: &Machine) {
        self.0.remove_stale_key();
    }
}

pub enum ListServedModels {
    Local(LocalServer),
    /// A server that cannot be asked lists none.
    At(String),
}

impl Job for ListServedModels {
    type Output = anyhow::Result<Vec<String>>;

    fn run(self, _: &Machine) -> Self::Output {
        match self {
            Self::Local(server) => server.models(),
            Self::At(address) => Ok(account::served_models(&address).unwrap_or_default()),
        }
    }
}
