//! `quire run`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use clap::Args;
use tokio::signal::unix::{SignalKind, signal};

use super::input;
use super::report::Report;
use crate::cli::{Context, Usage, print, tell, threads};
use crate::codex::{Flags, Lifetime};
use crate::config::read_text;
use crate::run::{MAX_RETRIES, SCHEMA_RETRIES, TAIL_COUNT, TAIL_LINES};
use crate::{Error, ErrorKind, Handle, Run, StopReason};

const EXIT_CODES: &str = "Exit codes: 0 complete, 1 failed, 2 bad usage, 3 sign-in needed, 4 stopped, 5 still invalid.";

#[derive(Args)]
#[command(after_help = EXIT_CODES)]
pub struct Arguments {
    /// The task. Piped input is added to it, and is the whole task if this is - or left out
    prompt: Option<String>,
    /// Go on in the thread with this id, start of an id, or name
    #[arg(long, value_name = "THREAD", conflicts_with = "worktree")]
    resume: Option<String>,
    /// Let the model work in the workspace sandbox, and no more
    #[arg(long)]
    full_auto: bool,
    /// Work outside a git repository too
    #[arg(long)]
    skip_git_repo_check: bool,

    /// Write the answer to this file too
    #[arg(short, long, visible_alias = "output-last-message", value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Print events as JSON, one a line, and last the result
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// How many entries the live tail shows
    #[arg(long, value_name = "N", default_value_t = TAIL_COUNT, help_heading = "Output")]
    tail_count: usize,
    /// How many lines of each entry are shown
    #[arg(long, value_name = "N", default_value_t = TAIL_LINES, help_heading = "Output")]
    tail_lines: usize,
    /// Keep no record for `quire runs`
    #[arg(long, help_heading = "Output")]
    no_record: bool,

    /// Ask for JSON that fits the schema in this file
    #[arg(long, visible_alias = "output-schema", value_name = "FILE", help_heading = "Checks")]
    schema: Option<PathBuf>,
    /// How often an answer that does not fit is sent back
    #[arg(long, value_name = "N", default_value_t = SCHEMA_RETRIES, requires = "schema", help_heading = "Checks")]
    schema_retries: u32,
    /// A shell command that gets the answer as its input and must succeed. It runs outside the sandbox
    #[arg(long, value_name = "COMMAND", help_heading = "Checks")]
    validate: Vec<String>,
    /// Send a failed command's output back to the model
    #[arg(long, requires = "validate", help_heading = "Checks")]
    retry_on_invalid: bool,
    /// How many retries failed commands and passing model failures get between them
    #[arg(long, value_name = "N", default_value_t = MAX_RETRIES, help_heading = "Checks")]
    max_retries: u32,

    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Stop conditions")]
    timeout: Option<Duration>,
    /// Stop once more tokens than this are used
    #[arg(long, value_name = "N", help_heading = "Stop conditions")]
    max_tokens: Option<u64>,
    /// Stop once more commands, patches and tool calls than this have begun
    #[arg(long, value_name = "N", help_heading = "Stop conditions")]
    max_steps: Option<u64>,
    /// Stop once the model's words or a command's output match
    #[arg(long, value_name = "REGEX", help_heading = "Stop conditions")]
    stop_on: Vec<String>,

    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    worktree: threads::WorktreeFlag,
}

pub async fn run(context: &Context, arguments: Arguments) -> Result<ExitCode> {
    let began = Instant::now();
    context.tell_problems();
    let flags = context.flags_with(arguments.flags.clone())?;
    let sets_access = flags.policy.is_some() || flags.sandbox.is_some() || flags.ask_for_approval.is_some();
    if arguments.full_auto && (sets_access || flags.approve_for_me || flags.yolo) {
        return Err(Usage::error("--full-auto sets the sandbox and the approvals, so no other option may"));
    }
    let schema = arguments.schema.as_deref().map(schema).transpose().map_err(Usage::error)?;
    let prompt = input::prompt(arguments.prompt.as_deref(), arguments.timeout).await.map_err(Usage::error)?;
    let flags = threads::in_worktree(context, &context.worktree.or(arguments.worktree), flags)?;
    let host = context.host(&flags, Lifetime::WithRun).await?;
    let mut run = arguments.describe(Run::new(prompt).flags(flags));
    if let Some(schema) = schema {
        run = run.schema(schema);
    }
    if let Some(timeout) = arguments.timeout {
        run = run.timeout(timeout.saturating_sub(began.elapsed()));
    }
    let outcome = match run.start_on(context.machine.clone(), &context.settings, host) {
        Ok(handle) => follow(handle, Report::new(arguments.json, arguments.tail_lines)).await?,
        Err(error) => Err(error),
    };
    match outcome {
        Ok(_) if arguments.json => Ok(ExitCode::SUCCESS),
        Ok(answer) => print(&answer).map(|()| ExitCode::SUCCESS),
        Err(error) => {
            tell(&format!("quire: {error}"));
            Ok(error.kind().exit_code().into())
        }
    }
}

impl Arguments {
    fn describe(&self, run: Run) -> Run {
        let run = run
            .skip_git_repo_check(self.skip_git_repo_check)
            .tail_count(self.tail_count)
            .tail_lines(self.tail_lines)
            .record(!self.no_record)
            .schema_retries(self.schema_retries)
            .retry_on_invalid(self.retry_on_invalid)
            .max_retries(self.max_retries);
        let run = if self.full_auto { run.full_auto() } else { run };
        let run = self.resume.iter().fold(run, Run::resume);
        let run = self.output.iter().fold(run, Run::output_file);
        let run = self.validate.iter().fold(run, Run::validate_command);
        let run = self.max_tokens.into_iter().fold(run, Run::max_tokens);
        let run = self.max_steps.into_iter().fold(run, Run::max_steps);
        self.stop_on.iter().fold(run, Run::stop_on)
    }
}

/// Reports on the run until it has ended. A signal cancels it, and so does an output that nobody reads any more.
async fn follow(mut handle: Handle, mut report: Report) -> Result<Result<String, Error>> {
    let [mut interrupt, mut terminate] = [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?];
    // Listening for it would undo `nohup`, which never leaves standard error on the terminal.
    let mut hang_up = io::stderr().is_terminal().then(|| signal(SignalKind::hangup())).transpose()?;
    let (mut state, mut printed, mut was_interrupted) = (handle.watch(), Ok(()), false);
    loop {
        tokio::select! {
            event = handle.events().next() => {
                let Some(event) = event else { break };
                printed = printed.and_then(|()| report.event(&event));
                if printed.is_err() {
                    handle.cancel();
                }
            }
            Ok(()) = state.changed(), if report.is_live() => {
                let tail = state.borrow_and_update().tail.clone();
                report.show(&tail);
            }
            _ = interrupt.recv() => {
                if std::mem::replace(&mut was_interrupted, true) {
                    // The user will not wait for Codex, which ends with this process.
                    std::process::exit(ErrorKind::Stopped(StopReason::Cancelled).exit_code().into());
                }
                handle.cancel();
            }
            _ = terminate.recv() => handle.cancel(),
            Some(()) = async { hang_up.as_mut()?.recv().await } => handle.cancel(),
        }
    }
    let outcome = handle.await;
    printed.map(|()| outcome)
}

fn schema(path: &Path) -> Result<serde_json::Value> {
    let text = read_text(path).with_context(|| format!("cannot read the schema {}", path.display()))?;
    serde_json::from_str(&text).with_context(|| format!("the schema {} is not JSON", path.display()))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("it must be a number of seconds above 0")
}
