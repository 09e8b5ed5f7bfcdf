//! The caller's checks of an answer.

use std::collections::VecDeque;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::ExitStatus;
use std::sync::Arc;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};

use crate::text;

/// How much of a check's output the model gets. Compilers put the cause first, and test runners last.
const FIRST_BYTES: usize = 8 << 10;
const LAST_BYTES: usize = 24 << 10;
/// The most that a pipe holds, and so the most that is left to read of a command that has exited.
const PIPE_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub(super) enum Validator {
    Command(String),
    Closure(Check),
}

pub(super) type Check = Arc<dyn Fn(&str) -> Result<(), String> + Send + Sync>;

/// Runs a command line with the answer as its input, and gives how it ended and what it printed.
///
/// Dropping the future kills the command and all that it started.
pub(super) async fn run_command(line: &str, answer: &str, cwd: &Path) -> io::Result<(ExitStatus, String)> {
    // A file and not a pipe, since the command need not read it.
    let mut input = tempfile::tempfile()?;
    input.write_all(as_lines(answer).as_bytes())?;
    input.rewind()?;
    let (reader, writer) = io::pipe()?;
    let mut reader = pipe::Receiver::from_owned_fd(reader.into())?;
    let mut group = Group(
        Command::new("/bin/sh")
            .args(["-c", line])
            .current_dir(cwd)
            .process_group(0)
            .stdin(input)
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?,
    );
    let (mut excerpt, mut buffer) = (Excerpt::default(), vec![0; PIPE_BYTES]);
    // A daemon that the command leaves behind may hold the pipe open, so its end is not waited for.
    let status = loop {
        tokio::select! {
            status = group.0.wait() => break status?,
            Ok(read @ 1..) = reader.read(&mut buffer) => excerpt.push(&buffer[..read]),
        }
    };
    let read = rustix::io::read(&reader, &mut buffer[..]).unwrap_or_default();
    excerpt.push(&buffer[..read]);
    Ok((status, excerpt.text()))
}

/// The text with the newline at its end that line-based programs expect.
pub(super) fn as_lines(text: &str) -> String {
    format!("{}\n", text.strip_suffix('\n').unwrap_or(text))
}

/// As much of a complaint as is worth a model's reading.
pub(super) fn excerpt_of(complaint: &str) -> String {
    let mut excerpt = Excerpt::default();
    excerpt.push(complaint.as_bytes());
    excerpt.text()
}

struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        // A child that has been waited for has no id.
        if let Some(leader) = self.0.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

#[derive(Default)]
struct Excerpt {
    first: Vec<u8>,
    last: VecDeque<u8>,
    left_out: usize,
}

impl Excerpt {
    fn push(&mut self, bytes: &[u8]) {
        let (first, rest) = bytes.split_at(bytes.len().min(FIRST_BYTES - self.first.len()));
        self.first.extend(first);
        self.last.extend(rest);
        let excess = self.last.len().saturating_sub(LAST_BYTES);
        self.last.drain(..excess);
        self.left_out += excess;
    }

    fn text(mut self) -> String {
        if self.left_out > 0 {
            self.first.extend(format!("\n[{} bytes left out]\n", self.left_out).bytes());
        }
        self.first.extend(self.last);
        text::printable(&String::from_utf8_lossy(&self.first)).trim_end().to_owned()
    }
}
