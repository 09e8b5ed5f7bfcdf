//! A gateway or custom endpoint, saved as one of Codex's own providers.
//!
//! Its key is in a private file that the provider's `auth` command prints, and not in config.toml, which people
//! share. The file's name depends on the host, so settings that name one host never lead to another's key.

use std::fs::{self, DirBuilder};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio_tungstenite::tungstenite::http::Uri;

use super::LocalServer;
use crate::protocol::account::{Provider, Secret};
use crate::protocol::{ConfigEdit, Merge};

const KEY_FOLDER: &str = "provider-keys";
/// Settings that may carry a secret meant for the provider's host, beside its key.
const HOST_SETTINGS: [&str; 5] =
    ["http_headers", "env_http_headers", "query_params", "requires_openai_auth", "gateway_oauth"];

#[derive(Clone, Debug, Default)]
pub struct Endpoint {
    /// That of the provider which this changes.
    pub id: Option<String>,
    pub name: String,
    pub base_url: String,
    /// Without one, a provider keeps its key for as long as it keeps its host.
    pub key: Option<Secret>,
}

/// An endpoint whose key is on disk, and whose settings Codex has yet to write.
pub struct Saved {
    pub id: String,
    pub edits: Vec<ConfigEdit>,
    stale_key: Option<PathBuf>,
}

impl Endpoint {
    /// `config` is Codex's configuration as it is now.
    pub fn save(&self, config: &Value, codex_home: &Path) -> Result<Saved> {
        let id = self.id.clone().unwrap_or_else(|| free_id(&self.name, config));
        let old = &config["model_providers"][&id];
        let left_host = old["base_url"].as_str().filter(|old| !same_origin(old, &self.base_url));
        let mut settings = vec![("name", json!(self.name)), ("base_url", json!(self.base_url))];
        let mut dropped = Vec::new();
        if left_host.is_some() || old["base_url"].is_null() {
            dropped.extend(Provider::KEY_SETTINGS.into_iter().chain(HOST_SETTINGS));
        }
        if let Some(key) = &self.key {
            let file = key_file(codex_home, &id, &self.base_url);
            write_key(&file, key).with_context(|| format!("cannot write {}", file.display()))?;
            dropped.extend(Provider::KEY_SETTINGS.into_iter().chain(["requires_openai_auth"]));
            settings.push(("auth", json!({ "command": Provider::PRINT_FILE, "args": [file.to_string_lossy()] })));
        }
        let dropped =
            dropped.into_iter().filter(|setting| !old[setting].is_null()).map(|setting| (setting, Value::Null));
        let table = if id.contains('.') { json!(id).to_string() } else { id.clone() };
        let edits =
            dropped.chain(settings).map(|(setting, value)| edit(format!("model_providers.{table}.{setting}"), value));
        Ok(Saved { edits: edits.collect(), stale_key: left_host.map(|old| key_file(codex_home, &id, old)), id })
    }

    /// A name to offer for an address.
    pub fn host(&self) -> String {
        origin(&self.base_url).map(|(_, host, _)| host).unwrap_or_default()
    }
}

impl Saved {
    /// Once the settings are written, nothing leads to the key for the host that the provider has left.
    pub fn remove_stale_key(&self) {
        if let Some(file) = &self.stale_key {
            let _ = fs::remove_file(file);
        }
    }
}

/// The edits that make a provider the one for new threads. With no model, Codex chooses its own.
pub fn selection(id: &str, model: Option<&str>) -> Vec<ConfigEdit> {
    vec![edit("model_provider".into(), id.into()), edit("model".into(), model.into())]
}

/// The base address of a Responses API. The error does not quote it, since it may be a key in the wrong field.
pub fn parse_address(text: &str) -> Result<String, String> {
    let address = text.trim().trim_end_matches('/').trim_end_matches("/responses");
    match origin(address) {
        None => Err("An address starts with https:// or http://, as in https://gateway.example.com/v1".into()),
        Some(_) if address.contains(['@', '?', '#']) => {
            Err("Leave any password or query out of the address. The key is asked for separately.".into())
        }
        Some(_) => Ok(address.to_owned()),
    }
}

pub fn same_origin(one: &str, other: &str) -> bool {
    origin(one).is_some_and(|one| Some(one) == origin(other))
}

/// Whether it is HTTPS, its host and its port.
fn origin(address: &str) -> Option<(bool, String, u16)> {
    let url: Uri = address.parse().ok()?;
    let is_secure = match url.scheme_str()? {
        "https" => true,
        "http" => false,
        _ => return None,
    };
    let host = url.host().filter(|host| !host.is_empty())?.to_lowercase();
    Some((is_secure, host, url.port_u16().unwrap_or(if is_secure { 443 } else { 80 })))
}

fn free_id(name: &str, config: &Value) -> String {
    let words: Vec<_> =
        name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let stem = if words.is_empty() { "gateway".to_owned() } else { words.join("-").to_lowercase() };
    let is_taken = |id: &str| {
        [Provider::OPENAI, "amazon-bedrock"].contains(&id)
            || LocalServer::named(id).is_some()
            || !config["model_providers"][id].is_null()
    };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    [stem.clone()].into_iter().chain(numbered).find(|id| !is_taken(id)).unwrap_or_default()
}

fn key_file(codex_home: &Path, id: &str, base_url: &str) -> PathBuf {
    let digest = Sha256::digest(json!([id, origin(base_url)]).to_string());
    codex_home.join(KEY_FOLDER).join(digest[..12].iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

fn write_key(file: &Path, key: &Secret) -> Result<()> {
    let folder = file.parent().context("it has no folder")?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(key.reveal().as_bytes())?;
    draft.persist(file)?;
    Ok(())
}

fn edit(key_path: String, value: Value) -> ConfigEdit {
    ConfigEdit { key_path, value, merge_strategy: Merge::Replace }
}
