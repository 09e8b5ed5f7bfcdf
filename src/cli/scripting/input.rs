//! The prompt of a run, from its argument and from standard input.

use std::io::{self, IsTerminal};
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use crate::cli::tell;
use crate::protocol::LONGEST_MESSAGE;

/// More than this is too long for Codex even if every character takes four bytes.
const MOST_BYTES: usize = 4 * LONGEST_MESSAGE;
/// A slow program upstream and a pipe that was left open by mistake look the same, so after this long it says so.
const SILENT_WAIT: Duration = Duration::from_secs(2);

/// Once `limit` has passed it stops waiting, and the run that follows times out at once.
pub async fn prompt(argument: Option<&str>, limit: Option<Duration>) -> Result<String> {
    let words = argument.filter(|argument| *argument != "-").unwrap_or_default();
    if io::stdin().is_terminal() && argument != Some("-") {
        return Ok(words.to_owned());
    }
    let Ok(piped) = timeout(limit.unwrap_or(Duration::MAX), read_to_end()).await else {
        return Ok(format!("{words}\n\n(The input did not end in time.)").trim_start().to_owned());
    };
    let piped = piped?;
    let parts = [words, piped.trim_start_matches('\u{feff}')].into_iter().filter(|part| !part.trim().is_empty());
    Ok(parts.collect::<Vec<_>>().join("\n\n"))
}

async fn read_to_end() -> Result<String> {
    let mut bytes = Vec::new();
    let mut input = tokio::io::stdin().take(MOST_BYTES as u64 + 1);
    let mut reading = pin!(input.read_to_end(&mut bytes));
    let read = match timeout(SILENT_WAIT, &mut reading).await {
        Ok(read) => read,
        Err(_) => {
            tell("quire: waiting for the end of standard input. If there is to be none, add </dev/null");
            reading.await
        }
    };
    ensure!(
        read.context("cannot read standard input")? <= MOST_BYTES,
        "the input is longer than the {LONGEST_MESSAGE} characters that Codex takes. Put it in a file and name that"
    );
    String::from_utf8(bytes).context("the input is not UTF-8 text")
}
