//! A scratch machine for one test, and the ways to start programs on it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;

use quire::scripted::Model;

use super::{AppServer, PATIENCE, Process, QUIRE, SceneBuilder, Terminal, TerminalOptions};
use super::{poll, processes, tested_codex};

/// A project, a home, a Codex home and a scripted model. Dropping it ends its processes and removes its folders.
pub struct Scene {
    pub model: Model,
    /// Holds all the folders below. The sandbox does not let commands write here.
    pub root: PathBuf,
    pub home: PathBuf,
    /// `~/project`: a trusted git repository, with one empty commit on `main`.
    pub project: PathBuf,
    pub codex_home: PathBuf,
    /// First on `PATH`.
    pub bin: PathBuf,
    /// Where Quire's `config.toml` is looked for.
    pub quire_config: PathBuf,
    pub(super) environment: BTreeMap<String, OsString>,
}

impl Default for Scene {
    fn default() -> Self {
        Self::builder().build()
    }
}

impl Scene {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn builder() -> SceneBuilder {
        SceneBuilder::default()
    }

    /// For the programs started from now on.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.environment.insert(name.into(), value.as_ref().into());
    }

    /// Quire in a dark terminal of 80x24.
    pub fn quire(&self, arguments: &[&str]) -> Terminal {
        self.launch(QUIRE, arguments)
    }

    pub fn quire_sized(&self, arguments: &[&str], columns: u16, rows: u16) -> Terminal {
        self.quire_in(arguments, TerminalOptions::sized(columns, rows))
    }

    pub fn quire_in(&self, arguments: &[&str], options: TerminalOptions) -> Terminal {
        Terminal::start(&self.command(arguments), options)
    }

    /// Any program in a terminal. `"codex"` is the stock UI.
    pub fn launch(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Terminal {
        Terminal::start(&self.program(program, arguments), TerminalOptions::default())
    }

    /// Quire, ready to be changed and started: see [`Finished::of`] and [`Terminal::start`].
    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(QUIRE, arguments)
    }

    /// Any program, in the project, with the scene's environment alone and no input.
    pub fn program(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.project).env_clear().envs(&self.environment);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs Quire to its end, with no terminal.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Finished {
        Finished::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn run_with_input(&self, arguments: &[&str], input: impl Into<Vec<u8>>) -> Finished {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.into());
        thread::spawn(move || stdin.write_all(&input));
        Finished::wait_for(child)
    }

    /// Runs Codex to its end, with no terminal.
    #[track_caller]
    pub fn codex(&self, arguments: &[&str]) -> Finished {
        Finished::of(&mut self.program(&tested_codex().path, arguments))
    }

    /// Runs git, which must succeed, and returns what it printed.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let date = "2026-01-01T00:00:00Z";
        let mut git = self.program("git", arguments);
        Finished::of(git.env("GIT_AUTHOR_DATE", date).env("GIT_COMMITTER_DATE", date)).success()
    }

    /// Another client's Codex, in a process of its own.
    pub fn app_server(&self) -> AppServer {
        AppServer::start(self.program(&tested_codex().path, &["app-server"]))
    }

    /// Writes a file and its folders. Here and below, a relative path starts at the project.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.project.join(path).exists()
    }

    /// Writes `files`, then commits all that is in the project.
    #[track_caller]
    pub fn commit(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(path, contents)| self.write(path, contents));
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message", "Add files"]);
    }

    /// Puts a shell script on `PATH`, to stand in for an editor, a browser or npm.
    #[track_caller]
    pub fn install_script(&self, name: &str, body: &str) -> PathBuf {
        // Written by another process: a file that a thread of this one has open can be "busy" for `exec`.
        let write = r#"rm -f "$0" && printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
        let path = self.bin.join(name);
        Finished::of(self.program("/bin/sh", &["-c", write]).arg(&path).arg(body)).success();
        path
    }

    /// Every process that descends from this scene, detached ones included.
    pub fn processes(&self) -> Vec<Process> {
        processes::under(&self.root)
    }

    /// Waits until there is only one Codex server. Its children look like it until they have started their own program.
    #[track_caller]
    pub fn server(&self) -> Process {
        self.only_process(" app-server ")
    }

    #[track_caller]
    pub fn keeper(&self) -> Process {
        self.only_process(" keeper ")
    }

    #[track_caller]
    fn only_process(&self, word: &str) -> Process {
        let only = poll(PATIENCE, || {
            let mut found = self.processes().into_iter().filter(|process| process.command_line.contains(word));
            found.next().filter(|_| found.next().is_none())
        });
        only.unwrap_or_else(|| panic!("not exactly one process has {word:?}: {:#?}", self.processes()))
    }

    #[track_caller]
    pub fn expect_no_processes(&self) {
        let gone = poll(PATIENCE, || self.processes().is_empty().then_some(()));
        assert!(gone.is_some(), "still running: {:#?}", self.processes());
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        processes::end_all_under(&self.root);
        let _ = fs::remove_dir_all(&self.root);
    }
}

#[derive(Debug)]
pub struct Finished {
    /// The exit code, or as in a shell 128 plus the signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        Self::wait_for(command.spawn().unwrap())
    }

    /// Waits for the exit and for the end of the output, as a shell's `$(…)` does.
    #[track_caller]
    pub fn wait_for(child: Child) -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait_with_output()).map_err(io::Error::other));
        let output = receiver.recv_timeout(PATIENCE).expect("the program should end and close its output").unwrap();
        Self {
            code: processes::exit_code(output.status),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// The standard output of a program that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, 0, "{self:#?}");
        self.stdout
    }
}
