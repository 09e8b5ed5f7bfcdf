//! Just enough HTTP/1.1 for Codex: one request on each connection.

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Read, Write};

use serde_json::Value;

use super::Request;

/// Codex sends about 20 headers, in 2 kB.
const MAX_HEADERS: usize = 100;
const MAX_HEAD_BYTES: u64 = 1 << 20;

/// What a route answers.
#[derive(Clone, Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Response {
    pub fn new(status: u16, body: impl Into<String>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::new(status, body.to_string()).header("Content-Type", "application/json")
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// The body ends where the connection does, so more of it may be written afterwards.
    pub(super) fn write(&self, connection: &mut impl Write) -> io::Result<()> {
        let mut head = format!("HTTP/1.1 {} Scripted\r\nConnection: close\r\n", self.status);
        for (name, value) in &self.headers {
            let _ = write!(head, "{name}: {value}\r\n");
        }
        connection.write_all(format!("{head}\r\n{}", self.body).as_bytes())
    }
}

pub(super) fn read_request(connection: impl Read) -> io::Result<Request> {
    let mut reader = BufReader::new(connection).take(MAX_HEAD_BYTES);
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if reader.read_until(b'\n', &mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let target = parsed.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut request = Request {
        method: parsed.method.unwrap_or_default().into(),
        path: path.into(),
        query: query.into(),
        headers: (parsed.headers.iter())
            .map(|header| (header.name.into(), String::from_utf8_lossy(header.value).into()))
            .collect(),
        text: String::new(),
        body: Value::Null,
    };
    reader.set_limit(request.header("Content-Length").and_then(|length| length.parse().ok()).unwrap_or(0));
    reader.read_to_string(&mut request.text)?;
    request.body = serde_json::from_str(&request.text).unwrap_or_default();
    Ok(request)
}
