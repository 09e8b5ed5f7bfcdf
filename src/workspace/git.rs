//! Runs the git program, in ways that start nothing which the user's configuration names.

use std::ffi::OsStr;
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;
use std::{env, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::error::{At, CheckpointError, Result};

/// One run of git.
pub(super) struct Git {
    command: Command,
    /// The subcommand, for messages.
    name: &'static str,
}

impl Git {
    /// Git in a folder of the user's. It reads their configuration, and runs no hook and no file system monitor.
    pub fn in_folder(folder: &Path) -> Self {
        let mut git = Self::without_variables(|name| !name.starts_with(b"GIT_CONFIG_"));
        git.command.arg("-C").arg(folder).arg("--no-optional-locks");
        git.set("core.fsmonitor=").set("core.hooksPath=/dev/null")
    }

    /// Git in Quire's own object store. It reads no configuration and no attributes but the store's.
    pub fn in_store(store: &Path) -> Self {
        let mut git = Self::without_variables(|_| true);
        git.command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_ATTR_NOSYSTEM", "1");
        git.command.arg("-C").arg(store).arg("--git-dir=.");
        git
    }

    /// Quire may be started from a hook or an alias, whose variables point git at another index or repository.
    fn without_variables(unwanted: impl Fn(&[u8]) -> bool) -> Self {
        let mut command = Command::new("git");
        for (name, _) in env::vars_os() {
            if name.as_bytes().starts_with(b"GIT_") && name != "GIT_EXEC_PATH" && unwanted(name.as_bytes()) {
                command.env_remove(name);
            }
        }
        command.env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, name: "" }
    }

    /// Overrides a setting, given as `name=value`. It goes before the subcommand.
    pub fn set(self, setting: &str) -> Self {
        self.arg("-c").arg(setting)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Adds the subcommand and its fixed options, which are separated by spaces.
    pub fn subcommand(mut self, words: &'static str) -> Self {
        self.name = words.split(' ').next().unwrap_or(words);
        self.command.args(words.split(' '));
        self
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    /// What git prints.
    pub fn run(mut self) -> Result<Vec<u8>> {
        let output = self.spawn()?.wait_with_output();
        self.check(output)
    }

    /// What git prints, as text without the last line break.
    pub fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.run()?.trim_ascii_end()).into_owned())
    }

    /// What git prints, or `None` if it has printed nothing within `time`.
    pub fn run_within(mut self, time: Duration) -> Result<Option<Vec<u8>>> {
        let mut child = self.spawn()?;
        let timeout = Timespec::try_from(time).ok();
        let stdout = child.stdout.as_ref().expect("stdout is piped");
        let ready = rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(stdout, PollFlags::IN)], timeout.as_ref()));
        if ready == Ok(0) {
            child.kill().and_then(|()| child.wait()).at("git")?;
            return Ok(None);
        }
        self.check(child.wait_with_output()).map(Some)
    }

    /// What git prints, given what `write` writes as its input.
    pub fn feed(mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Vec<u8>> {
        self.command.stdin(Stdio::piped());
        let mut child = self.spawn()?;
        let mut input = BufWriter::with_capacity(1 << 16, child.stdin.take().expect("stdin is piped"));
        let (written, output) = thread::scope(|scope| {
            let reader = scope.spawn(|| child.wait_with_output());
            let written = write(&mut input).and_then(|()| input.flush());
            drop(input);
            (written, reader.join().expect("reading a pipe does not panic"))
        });
        // A failure of git's own explains a broken pipe, so it comes first.
        let output = self.check(output)?;
        written.at("git")?;
        Ok(output)
    }

    fn spawn(&mut self) -> Result<Child> {
        match self.command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(CheckpointError::NoGit),
            spawned => spawned.at("git"),
        }
    }

    fn check(&self, output: io::Result<Output>) -> Result<Vec<u8>> {
        let output = output.at("git")?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let message = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        let message = if message.is_empty() { output.status.to_string() } else { message };
        Err(CheckpointError::Git { command: self.name.to_owned(), message })
    }
}

/// The fields of `-z` output.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|&byte| byte == 0).map(|field| field.strip_suffix(b"\0").unwrap_or(field))
}

pub(super) fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}
