//! Model servers on this machine.

use std::io::{Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::Value;
use tokio_tungstenite::tungstenite::http::Uri;

/// A server nearby lists its models at once.
const PATIENCE: Duration = Duration::from_secs(2);
/// Room for thousands of models.
const LONGEST_LIST: u64 = 1 << 22;

/// The two that Codex has built in.
#[derive(Clone, Copy, Debug, Eq, PartialEq, ValueEnum)]
pub enum LocalServer {
    Ollama,
    #[value(name = "lmstudio")]
    LmStudio,
}

impl LocalServer {
    pub const ALL: [Self; 2] = [Self::Ollama, Self::LmStudio];

    pub fn named(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|server| server.id() == id)
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Ollama => "ollama",
            Self::LmStudio => "lmstudio",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ollama => "Ollama",
            Self::LmStudio => "LM Studio",
        }
    }

    /// The model that Codex takes for `--oss`.
    pub(super) fn usual_model(self) -> &'static str {
        match self {
            Self::Ollama => "gpt-oss:20b",
            Self::LmStudio => "openai/gpt-oss-20b",
        }
    }

    /// Where Codex looks for it.
    pub fn address(self) -> String {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let usual_port = match self {
            Self::Ollama => 11434,
            Self::LmStudio => 1234,
        };
        let port = variable("CODEX_OSS_PORT").and_then(|port| port.parse::<u16>().ok()).unwrap_or(usual_port);
        variable("CODEX_OSS_BASE_URL").unwrap_or_else(|| format!("http://localhost:{port}/v1"))
    }

    /// At least one model, or else how to get one.
    pub fn models(self) -> Result<Vec<String>> {
        let (name, address, usual) = (self.name(), self.address(), self.usual_model());
        if address.starts_with("https:") {
            return Ok(vec![usual.to_owned()]);
        }
        let (start, fetch) = match self {
            Self::Ollama => ("ollama serve", "ollama pull"),
            Self::LmStudio => ("lms server start", "lms get"),
        };
        let models = served_models(&address).ok();
        let models = models.with_context(|| format!("{name} does not answer at {address}. `{start}` starts it"))?;
        ensure!(!models.is_empty(), "{name} has no model. `{fetch} {usual}` fetches one");
        Ok(models)
    }
}

/// Asks a plain HTTP server that takes no key. Codex's own list is of OpenAI's models, whatever the provider.
pub fn served_models(base_url: &str) -> Result<Vec<String>> {
    let url: Uri = format!("{}/models", base_url.trim_end_matches('/')).parse()?;
    let authority = url.authority().filter(|_| url.scheme_str() == Some("http")).context("it is not plain HTTP")?;
    let mut addresses = (authority.host().trim_matches(['[', ']']), url.port_u16().unwrap_or(80)).to_socket_addrs()?;
    let stream = addresses.find_map(|address| TcpStream::connect_timeout(&address, PATIENCE).ok());
    let mut stream = stream.context("nothing listens there")?;
    stream.set_read_timeout(Some(PATIENCE))?;
    // With this version of HTTP the body comes whole, and ends with the connection.
    stream.write_all(format!("GET {} HTTP/1.0\r\nHost: {authority}\r\n\r\n", url.path()).as_bytes())?;
    let mut response = String::new();
    stream.take(LONGEST_LIST).read_to_string(&mut response)?;
    let list: Value = serde_json::from_str(response.split_once("\r\n\r\n").unwrap_or_default().1)?;
    let models = list["data"].as_array().into_iter().flatten();
    Ok(models.filter_map(|model| Some(model["id"].as_str()?.to_owned())).collect())
}
