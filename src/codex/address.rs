//! Where a server listens, and dialling it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tokio::net::{TcpStream, UnixStream};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::http::Uri;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

/// What a large message leaves unused of its buffer is at most this, so the next few messages use it up and free it.
const FRAME_READ_BYTES: usize = 1 << 10;
/// Keeps those small reads from being system calls.
const SOCKET_READ_BYTES: usize = 16 << 10;

pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

pub type Socket = WebSocketStream<MaybeTlsStream<Box<dyn Transport>>>;

#[derive(Clone)]
pub enum Address {
    Unix(PathBuf),
    Web { uri: Uri, token: Option<String> },
}

impl Address {
    /// Takes Codex's forms: `unix://PATH`, a bare `unix://` for its shared daemon, `ws://…` and `wss://…`.
    pub fn parse(text: &str, token: Option<String>, codex_home: &Path) -> Result<Self> {
        match text.strip_prefix("unix://") {
            Some(_) if token.is_some() => bail!("a unix socket takes no token"),
            Some("") => return Ok(Self::Unix(codex_home.join("app-server-control/app-server-control.sock"))),
            Some(path) => return Ok(Self::Unix(std::path::absolute(path)?)),
            None => {}
        }
        let uri = text.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("ws" | "wss")));
        let uri = uri.with_context(|| {
            format!("{text} is no address of a Codex server: use unix://PATH, ws://HOST:PORT or wss://HOST:PORT")
        })?;
        if token.is_some() && uri.scheme_str() == Some("ws") && !is_loopback(&uri) {
            bail!("the token would cross the network unencrypted: use wss://, or a tunnel to 127.0.0.1");
        }
        Ok(Self::Web { uri, token })
    }

    /// Whether the server surely sees the files that Quire sees. Even a port on loopback may be a tunnel.
    pub fn shares_files(&self) -> bool {
        matches!(self, Self::Unix(_))
    }

    pub async fn dial(&self) -> Result<Socket> {
        match self {
            Self::Unix(path) => {
                let stream =
                    connect_unix(path).await.with_context(|| format!("cannot reach Codex at {}", path.display()))?;
                upgrade(stream).await
            }
            Self::Web { uri, token } => {
                let mut request = uri.into_client_request()?;
                if let Some(token) = token {
                    let header =
                        format!("Bearer {token}").parse().context("the token holds characters that no token has")?;
                    request.headers_mut().insert("Authorization", header);
                }
                let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("wss") { 443 } else { 80 });
                let reach = || format!("cannot reach Codex at {uri}");
                let stream = TcpStream::connect((host(uri), port)).await.with_context(reach)?;
                stream.set_nodelay(true)?;
                handshake(request, stream).await.with_context(reach)
            }
        }
    }
}

/// Codex makes the path a link to a short one, and only that is sure to fit in a socket address.
pub(super) async fn connect_unix(path: &Path) -> std::io::Result<UnixStream> {
    UnixStream::connect(path.canonicalize()?).await
}

pub(super) async fn upgrade(stream: UnixStream) -> Result<Socket> {
    handshake("ws://localhost/", stream).await
}

async fn handshake(request: impl IntoClientRequest + Unpin, stream: impl Transport + 'static) -> Result<Socket> {
    // Codex never splits a message, however large.
    let config =
        WebSocketConfig::default().max_frame_size(None).max_message_size(None).read_buffer_size(FRAME_READ_BYTES);
    let stream: Box<dyn Transport> = Box::new(BufReader::with_capacity(SOCKET_READ_BYTES, stream));
    Ok(tokio_tungstenite::client_async_tls_with_config(request, stream, Some(config), None).await?.0)
}

fn host(uri: &Uri) -> &str {
    uri.host().unwrap_or_default().trim_matches(['[', ']'])
}

fn is_loopback(uri: &Uri) -> bool {
    host(uri) == "localhost" || host(uri).parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
}
