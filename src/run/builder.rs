//! The options of a run.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::check::Validator;
use super::handle::Parse;
use super::plan::Plan;
use super::{Error, Handle, Middleware, State, worker};
use crate::codex::{Flags, Host, Lifetime, Machine, executable};
use crate::config::{Folders, Settings};
use crate::{Approval, Policy, Sandbox};

/// One task for Codex, with no screen and nobody to ask. `T` is the type of its result.
///
/// A request that the policy does not settle is rejected. What is left unset comes from Quire's config and from
/// Codex's. Mistakes are reported by [`start`](Self::start), before the model is called:
///
/// ```
/// use quire::{ErrorKind, Run};
///
/// let refused = Run::new("Tidy up.").stop_on("(").start().unwrap_err();
/// assert_eq!(refused.kind(), ErrorKind::Usage);
/// ```
#[must_use = "a run does nothing until it is started"]
pub struct Run<T = String> {
    plan: Plan,
    parse: Parse<T>,
}

impl Run {
    /// A run of this prompt, in the current folder.
    pub fn new(prompt: impl Into<String>) -> Self {
        Self { plan: Plan::new(prompt.into()), parse: |answer| Ok(answer.to_owned()) }
    }

    /// Asks for JSON that fits this schema. An answer that does not is sent back with its errors.
    pub fn schema(self, schema: Value) -> Self {
        self.with(|plan| plan.schema = Some(schema))
    }

    /// Makes the result a Rust type, whose derived schema takes the place of any other.
    ///
    /// ```no_run
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Verdict {
    ///     is_safe: bool,
    ///     /// Only for a change that is not safe.
    ///     reason: Option<String>,
    /// }
    ///
    /// let verdict = quire::Run::new("Is the last commit safe to deploy?").output::<Verdict>().start()?.wait()?;
    /// println!("{}", verdict.is_safe);
    /// # Ok::<(), quire::Error>(())
    /// ```
    pub fn output<T: DeserializeOwned + JsonSchema>(self) -> Run<T> {
        let plan = self.schema(schemars::schema_for!(T).to_value()).plan;
        Run { plan, parse: |answer| serde_json::from_str(answer).map_err(|error| error.to_string()) }
    }
}

/// The thread.
impl<T> Run<T> {
    /// A model's id, or `small`, `standard` or `large` as set in Quire's config.
    pub fn model(self, model: impl Into<String>) -> Self {
        self.with(|plan| plan.flags.model = Some(model.into()))
    }

    /// How hard the model thinks, such as `low` or `high`.
    pub fn effort(self, effort: impl Into<String>) -> Self {
        self.with(|plan| plan.flags.reasoning_effort = Some(effort.into()))
    }

    /// What the model may do unasked. [`Policy::FullAccess`] needs a person to confirm it and is refused: see
    /// [`yolo`](Self::yolo).
    pub fn policy(self, policy: Policy) -> Self {
        self.with(|plan| plan.flags.policy = Some(policy))
    }

    /// Lets the model work in the workspace sandbox, and no more: [`Policy::Auto`].
    pub fn full_auto(self) -> Self {
        self.policy(Policy::Auto)
    }

    /// Runs with no sandbox and no questions, unless a policy is set too.
    pub fn yolo(self) -> Self {
        self.with(|plan| plan.flags.yolo = true)
    }

    /// The sandbox, whatever the policy says.
    pub fn sandbox(self, sandbox: Sandbox) -> Self {
        self.with(|plan| plan.flags.sandbox = Some(sandbox))
    }

    /// When Codex asks, whatever the policy says.
    pub fn approval(self, approval: Approval) -> Self {
        self.with(|plan| plan.flags.ask_for_approval = Some(approval))
    }

    /// Where a new thread works. A resumed one keeps its own folder.
    pub fn folder(self, folder: impl Into<PathBuf>) -> Self {
        self.with(|plan| plan.flags.cd = Some(folder.into()))
    }

    /// Adds a folder that the workspace sandbox may write to.
    pub fn extra_folder(self, folder: impl Into<PathBuf>) -> Self {
        self.with(|plan| plan.flags.add_dir.push(folder.into()))
    }

    /// Adds an image to the prompt.
    pub fn image(self, image: impl Into<PathBuf>) -> Self {
        self.with(|plan| plan.flags.image.push(image.into()))
    }

    /// Lays Codex's `NAME.config.toml` over its `config.toml`.
    pub fn profile(self, name: impl Into<String>) -> Self {
        self.with(|plan| plan.flags.profile = Some(name.into()))
    }

    /// Overrides one of Codex's settings. The value is TOML, or else plain text, and shows in the process list.
    pub fn config(self, key: &str, value: &str) -> Self {
        self.with(|plan| plan.flags.config.push(format!("{key}={value}")))
    }

    /// Goes on in the thread with this id, start of an id, or name, once any turn that it is in has ended.
    pub fn resume(self, thread: impl Into<String>) -> Self {
        self.with(|plan| plan.resume = Some(thread.into()))
    }

    /// Whether to work outside a git repository too.
    pub fn skip_git_repo_check(self, skip: bool) -> Self {
        self.with(|plan| plan.skip_git_repo_check = skip)
    }

    /// The Codex executable. Otherwise it is `QUIRE_CODEX`, the one on `PATH`, or the one from `quire install`.
    pub fn codex(self, executable: impl Into<PathBuf>) -> Self {
        self.with(|plan| plan.codex = Some(executable.into()))
    }
}

/// Checks and retries.
impl<T: 'static> Run<T> {
    /// How often an answer that does not fit the schema is sent back. The default is 2.
    pub fn schema_retries(self, retries: u32) -> Self {
        self.with(|plan| plan.schema_retries = retries)
    }

    /// Adds a check of the answer, whose error says what is wrong. It may block: a stop does not wait for it.
    ///
    /// ```no_run
    /// let subject = quire::Run::new("Write a commit subject for the staged changes.")
    ///     .validate(|subject| if subject.len() <= 50 { Ok(()) } else { Err("Keep it to 50 characters.".into()) })
    ///     .retry_on_invalid(true)
    ///     .start()?
    ///     .wait()?;
    /// # Ok::<(), quire::Error>(())
    /// ```
    pub fn validate(self, check: impl Fn(&T) -> Result<(), String> + Send + Sync + 'static) -> Self {
        let parse = self.parse;
        self.with(|plan| plan.validators.push(Validator::Closure(Arc::new(move |answer| check(&parse(answer)?)))))
    }

    /// Adds a check that `sh` runs in the thread's folder, outside the sandbox, with the answer as its input.
    pub fn validate_command(self, command: impl Into<String>) -> Self {
        self.with(|plan| plan.validators.push(Validator::Command(command.into())))
    }

    /// Whether what a failed check says goes back to the model. If not, the first failure ends the run.
    pub fn retry_on_invalid(self, retry: bool) -> Self {
        self.with(|plan| plan.retry_on_invalid = retry)
    }

    /// How many retries failed checks and passing model failures get between them. The default is 3.
    pub fn max_retries(self, retries: u32) -> Self {
        self.with(|plan| plan.max_retries = retries)
    }
}

/// Stop conditions. Each ends the turn and its commands, and gives [`ErrorKind::Stopped`](super::ErrorKind::Stopped).
impl<T> Run<T> {
    /// Stops this long after the start, retries and checks included.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.with(|plan| plan.timeout = Some(timeout))
    }

    /// Stops once the run has used more tokens than this. They are counted after each model request.
    pub fn max_tokens(self, tokens: u64) -> Self {
        self.with(|plan| plan.conditions.max_tokens = Some(tokens))
    }

    /// Stops once more commands, patches and tool calls than this have begun.
    pub fn max_steps(self, steps: u64) -> Self {
        self.with(|plan| plan.conditions.max_steps = Some(steps))
    }

    /// Stops once a message of the model's, or the output of a command or a tool, matches this regular expression.
    pub fn stop_on(self, pattern: impl Into<String>) -> Self {
        self.with(|plan| plan.patterns.push(pattern.into()))
    }

    /// Stops once the closure, which sees the state as it changes, gives `true`. It should not block.
    ///
    /// ```no_run
    /// let run = quire::Run::new("Upgrade the dependencies.").stop_when(|state| state.rejected.len() >= 3).start()?;
    /// # Ok::<(), quire::Error>(())
    /// ```
    pub fn stop_when(self, is_met: impl FnMut(&State) -> bool + Send + 'static) -> Self {
        self.with(|plan| plan.conditions.closures.push(Box::new(is_met)))
    }
}

/// What comes out.
impl<T> Run<T> {
    /// Writes the result to this file too. A run with no result leaves the file as it was.
    pub fn output_file(self, path: impl Into<PathBuf>) -> Self {
        self.with(|plan| plan.output_file = Some(path.into()))
    }

    /// How many entries [`State::tail`] holds. The default is 10.
    pub fn tail_count(self, entries: usize) -> Self {
        self.with(|plan| plan.tail_count = entries)
    }

    /// How many lines of each entry [`State::tail`] holds. The default is 10.
    pub fn tail_lines(self, lines: usize) -> Self {
        self.with(|plan| plan.tail_lines = lines)
    }

    /// Whether `quire runs` gets a record of the run, as it does by default. Codex keeps the thread either way.
    pub fn record(self, record: bool) -> Self {
        self.with(|plan| plan.record = record)
    }

    /// Adds a [`Middleware`].
    pub fn middleware(self, middleware: impl Middleware) -> Self {
        self.with(|plan| plan.middleware.push(Box::new(middleware)))
    }
}

impl<T: 'static> Run<T> {
    /// Checks the options, and starts the run on a thread of its own.
    pub fn start(self) -> Result<Handle<T>, Error> {
        let folders = Folders::locate().map_err(Error::failed)?;
        let (settings, problems) = Settings::load(&folders, &[]);
        let mut checked = self.plan.check(&settings, &folders)?;
        // A mistake that bears on a run makes the settings fall back to read-only. The rest concern the screen.
        if settings.allowed_policies == [Policy::ReadOnly] {
            checked.warnings.extend(problems.iter().map(ToString::to_string));
        }
        let named = checked.plan.codex.clone().or_else(|| std::env::var_os("QUIRE_CODEX").map(PathBuf::from));
        let codex = executable::find(named.as_deref(), &folders.own_codex()).map_err(Error::failed)?;
        let launch = checked.plan.flags.launch(codex.path, Lifetime::WithRun, &folders).map_err(Error::usage)?;
        worker::start(checked, Machine::new(folders, None), Host::Launch(launch), self.parse)
    }

    /// For the command line, which has its own ways to the settings and to Codex.
    pub(crate) fn start_on(self, machine: Machine, settings: &Settings, host: Host) -> Result<Handle<T>, Error> {
        worker::start(self.plan.check(settings, machine.folders())?, machine, host, self.parse)
    }
}

impl<T> Run<T> {
    pub(crate) fn flags(self, flags: Flags) -> Self {
        self.with(|plan| plan.flags = flags)
    }

    fn with(mut self, change: impl FnOnce(&mut Plan)) -> Self {
        change(&mut self.plan);
        self
    }
}
