//! A turn's error in plain words, with the next step, and with no key that the provider may have quoted.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::protocol::TurnError;
use crate::protocol::account::Provider;

/// The most of a provider's own words that is shown; they can be a whole web page.
const LONGEST_CAUSE: usize = 400;
/// Stands between a gateway's name and its words.
const WANTS_KEY: &str = "needs a valid key";
const HIDDEN: &str = "[hidden]";
/// No word of plain speech in an error is longer.
const LONGEST_WORD: usize = 15;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub kind: FailureKind,
    /// One line that names the cause.
    pub cause: String,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum FailureKind {
    /// Signing in, or a new key, would help.
    SignIn,
    UsageLimit,
    /// Trying again may well work.
    Passing,
    ContextFull,
    Other,
}

impl Failure {
    pub fn of(error: &TurnError) -> Self {
        let kind = match (error.code(), error.http_status().or_else(|| stated_status(&error.message))) {
            (Some("unauthorized"), _) | (_, Some(401)) => FailureKind::SignIn,
            _ if error.message.starts_with(MISSING_VARIABLE) => FailureKind::SignIn,
            (Some(code), _) if code == "usageLimitExceeded" || code.ends_with("SpendLimitExceeded") => {
                FailureKind::UsageLimit
            }
            (Some("contextWindowExceeded"), _) => FailureKind::ContextFull,
            (Some("internalServerError" | "serverOverloaded" | "rateLimitExceeded"), _)
            | (_, Some(408 | 429 | 500..)) => FailureKind::Passing,
            _ if error.message.contains("stream disconnected") => FailureKind::Passing,
            _ if error.message.starts_with("Connection failed") => FailureKind::Passing,
            _ => FailureKind::Other,
        };
        Self { kind, cause: one_line(&error.message) }
    }

    /// The cause and what to do about it.
    pub fn explanation(&self) -> String {
        let advice = match self.kind {
            FailureKind::SignIn if self.cause.contains(WANTS_KEY) => {
                "Give it one with /login, and the work goes on where it stopped."
            }
            FailureKind::SignIn => "Sign in again, and the work goes on where it stopped.",
            FailureKind::UsageLimit => "Wait for the limit to reset, then /retry.",
            FailureKind::Passing => "This usually passes: /retry goes on where it stopped.",
            FailureKind::ContextFull => "The context is full: /retry compacts it and goes on.",
            FailureKind::Other => "/retry goes on where it stopped, and /model picks another model.",
        };
        format!("{}\n{advice}", self.cause)
    }

    /// The cause of a sign-in failure, with the name of the provider that refused.
    pub(super) fn refusal(error: &TurnError, provider: &Provider) -> String {
        let (name, words) = (&provider.name, one_line(&error.message));
        match provider.uses_login {
            false => format!("{name} {WANTS_KEY}. {words}"),
            // Codex's own words go on to say that the user must log out first, which is not so.
            true if words.contains("could not be refreshed") => "The ChatGPT login has expired.".to_owned(),
            true => format!("{name} refused the login. {words}"),
        }
    }
}

const MISSING_VARIABLE: &str = "Missing environment variable";

/// Codex words an HTTP error as `unexpected status 503 Service Unavailable: BODY, url: …, request id: …`.
static HTTP_ERROR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)^(?:unexpected status )?((\d{3})\b[^:\n]{0,40}): (.*?)(?:, url: .*)?$"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

fn stated_status(message: &str) -> Option<u64> {
    HTTP_ERROR.captures(message)?[2].parse().ok()
}

pub(super) fn one_line(message: &str) -> String {
    let line = match (HTTP_ERROR.captures(message), gist(message)) {
        (Some(parts), _) => {
            let words = gist(&parts[3]).unwrap_or_else(|| parts[3].to_owned());
            let words = if matches!(&parts[2], "401" | "403") { plain_words(&words) } else { words };
            if parts[1].contains(words.trim()) { parts[1].to_owned() } else { format!("{}: {words}", &parts[1]) }
        }
        // Only for this status does Codex give the body alone.
        (None, Some(words)) => format!("400 Bad Request: {words}"),
        (None, None) => message.to_owned(),
    };
    let line = without_keys(&line).split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_CAUSE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// The message in a JSON body, or the first line of text on a web page, which is mostly its title.
fn gist(body: &str) -> Option<String> {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?is)<!--.*?(?:-->|$)|<(?:script|style)\b.*?(?:</(?:script|style)>|$)|<[^>]*(?:>|$)")
    });
    if body.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}').starts_with('<') {
        let mut lines = MARKUP.split(body).flat_map(str::lines);
        let line = lines.find(|line| line.chars().any(char::is_alphanumeric)).unwrap_or_default();
        return Some(line.trim().replace("&nbsp;", " ").replace("&#39;", "'").replace("&amp;", "&"));
    }
    let body: Value = serde_json::from_str(body).ok()?;
    let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
    places.into_iter().find_map(Value::as_str).map(str::to_owned)
}

/// A gateway's key can have any shape, so of a refusal only what reads as speech is kept.
fn plain_words(text: &str) -> String {
    let is_plain = |word: &str| {
        let bare = word.trim_matches(|letter: char| !letter.is_alphanumeric());
        let is_speech = bare.chars().all(|letter| letter.is_alphabetic() || letter == '\'')
            && (bare.len() <= LONGEST_WORD || !bare.is_ascii());
        is_speech || bare.len() <= 3 || bare.starts_with("https://") && !bare.contains(['?', '@'])
    };
    text.split_whitespace().map(|word| if is_plain(word) { word } else { HIDDEN }).collect::<Vec<_>>().join(" ")
}

/// Hides what is shaped or labelled like a key.
fn without_keys(text: &str) -> String {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#"(?<label>Bearer |(?i:key|token|secret|password)["']?(?:=|: ?)["']?)[\w.~+/=*-]{8,}"#,
            r"|(?<scheme>://)[^/@\s]+@",
            r"|\b(?:sk-|eyJ)[\w.*-]{4,}",
            r"|[\w-]*[[:alnum:]]{20,}[\w-]*",
        ))
    });
    let hide = |found: &Captures| match (found.name("label"), found.name("scheme")) {
        (Some(label), _) => format!("{}{HIDDEN}", label.as_str()),
        (_, Some(scheme)) => scheme.as_str().to_owned(),
        _ if found[0].chars().all(char::is_alphabetic) => found[0].to_owned(),
        _ => HIDDEN.to_owned(),
    };
    KEY.replace_all(text, hide).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_web_page_comes_down_to_its_status_and_one_line() {
        let page = "<!DOCTYPE html>\n<html><style>a { b: c }</style>\n<title>Back &amp; soon</title><p>More</p>";
        let message = format!("unexpected status 503 Service Unavailable: {page}, url: http://gateway/v1/responses");
        assert_eq!(one_line(&message), "503 Service Unavailable: Back & soon");
        assert_eq!(one_line(page), "400 Bad Request: Back & soon");
        assert_eq!(one_line("unexpected status 502 Bad Gateway: <html><style>a {"), "502 Bad Gateway");
    }

    #[test]
    fn a_quoted_key_is_hidden_and_a_model_id_is_not() {
        for (message, line) in [
            ("unexpected status 401 Unauthorized: 'hunter2' is wrong", "401 Unauthorized: [hidden] is wrong"),
            ("no quota for sk-proj-abc123.", "no quota for [hidden]"),
            ("got Bearer abc.def.ghi from you", "got Bearer [hidden] from you"),
            ("at https://me:pw@host/v1?api_key=abcdefgh", "at https://host/v1?api_key=[hidden]"),
            ("gw_0123456789abcdef01234567 is over budget", "[hidden] is over budget"),
            ("no model llama-3.3-70b-instruct-20241206", "no model llama-3.3-70b-instruct-20241206"),
        ] {
            assert_eq!(one_line(message), line);
            assert_eq!(one_line(line), line, "a kept failure is worded a second time");
        }
    }
}
