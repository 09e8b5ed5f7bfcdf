//! Signing in, and providers.

use std::fmt;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Done, RateLimits, methods};

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadAccount {
    /// Also makes Codex take up tokens that another process has saved.
    pub refresh_token: bool,
}

/// It speaks of the server's default provider. If that needs no login, it hides whatever login there is.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AccountResponse {
    pub account: Option<Identity>,
    pub requires_openai_auth: bool,
}

impl AccountResponse {
    pub fn is_signed_out(&self) -> bool {
        self.account.is_none() && self.requires_openai_auth
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Identity {
    ApiKey,
    Chatgpt {
        email: Option<String>,
        plan_type: Option<String>,
    },
    #[serde(other)]
    Other,
}

impl fmt::Display for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ApiKey => formatter.write_str("an OpenAI API key"),
            Self::Chatgpt { email, plan_type } => {
                let email = email.as_ref().map(|email| format!(" as {email}")).unwrap_or_default();
                let plan = plan_type.as_ref().map(|plan| format!(" ({plan})")).unwrap_or_default();
                write!(formatter, "ChatGPT{email}{plan}")
            }
            Self::Other => formatter.write_str("the provider's own credentials"),
        }
    }
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum StartLogin {
    ApiKey { api_key: Secret },
    Chatgpt,
    ChatgptDeviceCode,
}

/// A login with a key is over at once, and has none of these.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct LoginStarted {
    pub login_id: String,
    #[serde(alias = "authUrl", alias = "verificationUrl")]
    pub url: String,
    pub user_code: Option<String>,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CancelLogin {
    pub login_id: String,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct Logout;

/// A key, which cannot be printed by accident.
#[derive(Clone, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Secret(String);

impl Secret {
    /// Servers refuse a longer header.
    pub const LONGEST: usize = 8192;

    /// Takes a key as people paste and save it. The error does not quote it.
    pub fn parse(text: &str) -> Result<Self, String> {
        match text.trim_start_matches('\u{feff}').trim() {
            "" => Err("The key is empty.".into()),
            key if key.len() > Self::LONGEST => Err(format!("A key has at most {} characters.", Self::LONGEST)),
            key if key.chars().all(|letter| letter.is_ascii_graphic()) => Ok(Self(key.to_owned())),
            _ => Err("A key is one word of ASCII, with no spaces or line breaks.".into()),
        }
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret")
    }
}

/// What Codex's `auth.json` holds.
#[derive(Clone, Debug, PartialEq)]
pub enum StoredLogin {
    Missing,
    Damaged,
    Key(Secret),
    Chatgpt,
    /// A kind that Quire does not know.
    Other,
}

impl StoredLogin {
    pub const FILE: &str = "auth.json";

    pub fn parse(bytes: &[u8]) -> Self {
        #[derive(Deserialize)]
        struct File {
            auth_mode: Option<String>,
            #[serde(rename = "OPENAI_API_KEY")]
            key: Option<Secret>,
            tokens: Option<IgnoredAny>,
        }

        let Ok(File { auth_mode, key, tokens }) = serde_json::from_slice(bytes) else { return Self::Damaged };
        match (auth_mode.as_deref(), key, tokens) {
            (None | Some("apikey"), Some(key), _) => Self::Key(key),
            (None | Some("chatgpt"), _, Some(_)) => Self::Chatgpt,
            (None, ..) => Self::Missing,
            _ => Self::Other,
        }
    }

    pub fn is_present(&self) -> bool {
        !matches!(self, Self::Missing | Self::Damaged)
    }
}

/// A provider as Codex's configuration has it, without its secrets.
#[derive(Clone, Debug, PartialEq)]
pub struct Provider {
    pub id: String,
    pub name: String,
    pub base_url: Option<String>,
    /// It takes Codex's own login: ChatGPT, or an OpenAI key.
    pub uses_login: bool,
    pub has_key: bool,
    /// Where its key is, if its `auth` command only prints a file.
    pub key_file: Option<PathBuf>,
}

impl Provider {
    pub const OPENAI: &str = "openai";
    pub const PRINT_FILE: &str = "/bin/cat";
    /// The settings that can give a provider its key.
    pub const KEY_SETTINGS: [&str; 3] = ["auth", "env_key", "experimental_bearer_token"];

    pub fn of(config: &Value, id: &str) -> Self {
        let (table, is_openai) = (&config["model_providers"][id], id == Self::OPENAI);
        let name = table["name"].as_str().filter(|name| !name.is_empty());
        Self {
            id: id.to_owned(),
            name: name.unwrap_or(if is_openai { "OpenAI" } else { id }).to_owned(),
            base_url: table["base_url"].as_str().map(str::to_owned),
            uses_login: is_openai || table["requires_openai_auth"] == true,
            has_key: Self::KEY_SETTINGS.iter().any(|setting| !table[setting].is_null()),
            key_file: table["auth"]["args"][0]
                .as_str()
                .filter(|_| table["auth"]["command"] == Self::PRINT_FILE)
                .map(PathBuf::from),
        }
    }

    /// Its address without the password or query that may have been written into it.
    pub fn address(&self) -> Option<String> {
        let (scheme, rest) = self.base_url.as_ref()?.split('?').next()?.split_once("://")?;
        Some(format!("{scheme}://{}", rest.rsplit('@').next()?))
    }

    /// The one that new threads get.
    pub fn default_of(config: &Value) -> Self {
        Self::of(config, config["model_provider"].as_str().unwrap_or(Self::OPENAI))
    }

    /// Those that the user has set up.
    pub fn all_of(config: &Value) -> Vec<Self> {
        let mut ids: Vec<_> = config["model_providers"].as_object().into_iter().flat_map(|all| all.keys()).collect();
        ids.sort();
        ids.into_iter().map(|id| Self::of(config, id)).collect()
    }
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct ReadRateLimits;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RateLimitsResponse {
    pub rate_limits: RateLimits,
}

/// Asks which files make up the configuration, which is how a client learns where Codex's home is.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadConfigLayers {
    pub include_layers: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ConfigLayers {
    layers: Option<Vec<Value>>,
}

impl ConfigLayers {
    pub fn login_file(&self) -> Option<PathBuf> {
        let user = self.layers.iter().flatten().map(|layer| &layer["name"]).find(|source| source["type"] == "user")?;
        Some(PathBuf::from(user["file"].as_str()?).with_file_name(StoredLogin::FILE))
    }
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WatchFile {
    pub watch_id: String,
    pub path: PathBuf,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnwatchFile {
    pub watch_id: String,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct ReadFile {
    pub path: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileContents {
    data_base64: String,
}

impl FileContents {
    pub fn bytes(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.data_base64).unwrap_or_default()
    }
}

/// Runs a program outside any thread.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Execute {
    pub command: Vec<String>,
    pub sandbox_policy: super::Sandbox,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Executed {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

methods! {
    ReadAccount => "account/read" -> AccountResponse;
    StartLogin => "account/login/start" -> LoginStarted;
    CancelLogin => "account/login/cancel" -> Done;
    Logout => "account/logout" -> Done;
    ReadRateLimits => "account/rateLimits/read" -> RateLimitsResponse;
    ReadConfigLayers => "config/read" -> ConfigLayers;
    WatchFile => "fs/watch" -> Done;
    UnwatchFile => "fs/unwatch" -> Done;
    ReadFile => "fs/readFile" -> FileContents;
    Execute => "command/exec" -> Executed;
}
