//! A run from its start to its outcome, on a thread and a runtime of its own.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::oneshot;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::check::{self, Check, Validator};
use super::handle::{Events, Parse};
use super::plan::{Checked, Plan};
use super::progress::Progress;
use super::schema::Schema;
use super::thread::{Ending, Thread};
use super::{Entry, EntryKind, EntryStatus, Error, ErrorKind, Event, Handle, RetryReason, stop};
use crate::codex::{Driver, Headless, Host, Machine, lookup};
use crate::conversation::{Message, Options, Target};
use crate::protocol::CallError;

/// The wait before the first retry of a model failure. It doubles with each, up to the longest.
const FIRST_BACK_OFF: Duration = Duration::from_secs(1);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(32);
/// How long Codex gets to end the turn and its commands. One that is stuck goes down with the run.
const STOP_PATIENCE: Duration = Duration::from_secs(5);
/// How long the last checkpoint and Codex's exit may take after that.
const EXIT_PATIENCE: Duration = Duration::from_secs(30);

pub(super) fn start<T: 'static>(
    mut checked: Checked,
    machine: Machine,
    host: Host,
    parse: Parse<T>,
) -> Result<Handle<T>, Error> {
    let (mut progress, state, events) = Progress::new(&mut checked.plan);
    let (keeps_running, cancelled) = oneshot::channel();
    let (conclude, outcome) = oneshot::channel();
    let work = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::failed);
        let mut last_answer = None;
        let outcome = runtime.and_then(|runtime| {
            let worker = Worker { checked, fits_type: Arc::new(move |answer| parse(answer).map(drop)) };
            let driver = Driver::new(machine, host);
            let outcome = runtime.block_on(worker.run(driver, &mut progress, cancelled, &mut last_answer));
            // A closure of the caller's may still be blocked.
            runtime.shutdown_background();
            outcome
        });
        progress.end(&outcome, last_answer);
        let _ = conclude.send(outcome);
    };
    let thread = std::thread::Builder::new().name("quire run".into()).spawn(work).map_err(Error::failed)?;
    Ok(Handle { state, events: Events(events), keeps_running: Some(keeps_running), outcome, parse, thread })
}

struct Worker {
    checked: Checked,
    /// Whether text can be read as the type of the result.
    fits_type: Check,
}

/// Why an attempt gave no result, and what to send if there is to be another.
struct Setback {
    reason: RetryReason,
    problem: String,
    again: Message,
}

impl Worker {
    async fn run(
        mut self,
        driver: Driver,
        progress: &mut Progress,
        cancelled: oneshot::Receiver<()>,
        last_answer: &mut Option<String>,
    ) -> Result<String, Error> {
        let mut stopped = pin!(stop::from_outside(self.checked.plan.timeout, cancelled));
        let mut headless = Headless::new(driver);
        // Codex starts while the store opens.
        headless.driver.client();
        let machine = headless.driver.machine().clone();
        progress.begin(self.checked.plan.record.then_some(&machine));
        self.checked.warnings.drain(..).for_each(|warning| progress.warn(warning));
        let outcome = match unless_stopped(self.target(&mut headless.driver), &mut stopped).await {
            Ok(target) => {
                let id = headless.open(Options { target, ..self.checked.options.clone() });
                let conditions = std::mem::take(&mut self.checked.plan.conditions);
                let mut thread = Thread::new(&mut headless, id, progress, conditions);
                let outcome = unless_stopped(self.attempts(&mut thread), &mut stopped).await;
                let _ = timeout(STOP_PATIENCE, AssertUnwindSafe(thread.wind_down()).catch_unwind()).await;
                *last_answer = thread.last_answer;
                outcome
            }
            Err(error) => Err(error),
        };
        let has_worked = progress.state.thread_id.is_some();
        let _ = timeout(if has_worked { EXIT_PATIENCE } else { STOP_PATIENCE }, headless.finish()).await;
        outcome
    }

    async fn target(&self, driver: &mut Driver) -> Result<Target, Error> {
        let Some(wanted) = &self.checked.plan.resume else { return Ok(Target::New) };
        let found = lookup::thread(&driver.client(), wanted).await;
        let thread = found.map_err(|it| if it.is::<CallError>() { Error::failed(it) } else { Error::usage(it) })?;
        self.checked.plan.check_folder(&thread.cwd).map_err(Error::usage)?;
        Ok(Target::Resume(thread.id))
    }

    async fn attempts(&self, thread: &mut Thread<'_>) -> Result<String, Error> {
        let Plan { mut schema_retries, mut max_retries, retry_on_invalid, .. } = self.checked.plan;
        thread.wait_until_free().await?;
        if self.checked.has_overrides && thread.was_open_already() {
            let problem =
                "the thread is open elsewhere, so a profile or an override of Codex's settings cannot reach it";
            return Err(Error::usage(problem));
        }
        let (mut message, mut back_off) = (self.checked.message.clone(), FIRST_BACK_OFF);
        loop {
            let Setback { reason, problem, again } = match thread.take_turn(message).await? {
                Ending::Answered(answer) => match self.judge(answer, thread).await? {
                    Ok(answer) => return self.deliver(thread.progress.result_of(answer)),
                    Err(setback) => setback,
                },
                Ending::Passing { cause, again } => Setback { reason: RetryReason::Failure, problem: cause, again },
            };
            let (retries, kind) = match reason {
                RetryReason::Schema => (&mut schema_retries, ErrorKind::Invalid),
                RetryReason::Validator if retry_on_invalid => (&mut max_retries, ErrorKind::Invalid),
                RetryReason::Validator => (&mut 0, ErrorKind::Invalid),
                RetryReason::Failure => (&mut max_retries, ErrorKind::Failed),
            };
            *retries = retries.checked_sub(1).ok_or_else(|| Error::new(kind, &problem))?;
            let delay = if reason == RetryReason::Failure { back_off } else { Duration::ZERO };
            back_off = (2 * delay).clamp(FIRST_BACK_OFF, LONGEST_BACK_OFF);
            let delay_ms = delay.as_millis().try_into().unwrap_or(u64::MAX);
            thread.progress.tell(Event::Retry { reason, message: problem, delay_ms });
            thread.meanwhile(sleep(delay)).await?;
            message = again;
        }
    }

    /// The answer as the caller is to get it, if it passes every check.
    async fn judge(&self, answer: String, thread: &mut Thread<'_>) -> Result<Result<String, Setback>, Error> {
        let fitted = |schema: &Schema| schema.fit(&answer).and_then(|json| (self.fits_type)(&json).map(|()| json));
        let answer = match self.checked.schema.as_ref().map(fitted) {
            None => answer,
            Some(Ok(json)) => json,
            Some(Err(errors)) => {
                let problem = format!("the answer does not fit the schema:\n{}", check::excerpt_of(&errors));
                return Ok(Err(Setback::sent_back(RetryReason::Schema, problem, "Answer again, with the JSON alone.")));
            }
        };
        for validator in &self.checked.plan.validators {
            if let Some(problem) = objection(validator.clone(), &answer, thread).await? {
                let request = "Mend the cause, then give your whole final answer again.";
                return Ok(Err(Setback::sent_back(RetryReason::Validator, problem, request)));
            }
        }
        Ok(Ok(answer))
    }

    fn deliver(&self, result: String) -> Result<String, Error> {
        (self.fits_type)(&result).map_err(|error| Error::failed(format!("middleware spoiled the result: {error}")))?;
        if let Some(path) = &self.checked.plan.output_file {
            std::fs::write(path, check::as_lines(&result))
                .map_err(|error| Error::failed(format!("cannot write the answer to {}: {error}", path.display())))?;
        }
        Ok(result)
    }
}

impl Setback {
    fn sent_back(reason: RetryReason, problem: String, request: &str) -> Self {
        Self { reason, again: Message::new(format!("That was not accepted, since {problem}\n\n{request}")), problem }
    }
}

/// What a validator has against the answer, if anything.
async fn objection(validator: Validator, answer: &str, thread: &mut Thread<'_>) -> Result<Option<String>, Error> {
    match validator {
        Validator::Closure(check) => {
            let answer = answer.to_owned();
            let verdict = thread.meanwhile(spawn_blocking(move || check(&answer))).await?;
            let complaint = verdict.map_err(|_| Error::failed("a validator panicked"))?.err();
            Ok(complaint.map(|complaint| format!("the answer failed a check:\n{}", check::excerpt_of(&complaint))))
        }
        Validator::Command(line) => {
            let (kind, title, cwd) = (EntryKind::Check, line.clone(), thread.cwd());
            let running = Entry { kind, status: EntryStatus::Running, title, text: String::new(), exit_code: None };
            thread.checking = Some(running.clone());
            let ended = thread.meanwhile(check::run_command(&line, answer, &cwd)).await?;
            thread.checking = None;
            let (exit, text) = ended.map_err(|error| Error::failed(format!("cannot run `{line}`: {error}")))?;
            let problem = format!("the check `{line}` failed ({exit})\n{text}").trim_end().to_owned();
            let status = if exit.success() { EntryStatus::Done } else { EntryStatus::Failed };
            thread.progress.settle(Entry { status, text, exit_code: exit.code(), ..running });
            Ok((!exit.success()).then_some(problem))
        }
    }
}

/// A panic in a closure of the caller's ends the run like any failure, with its commands stopped.
async fn unless_stopped<T>(
    work: impl Future<Output = Result<T, Error>>,
    stopped: impl Future<Output = Error>,
) -> Result<T, Error> {
    tokio::select! {
        biased;
        stop = stopped => Err(stop),
        outcome = AssertUnwindSafe(work).catch_unwind() => outcome.map_err(|_| Error::failed("the run panicked"))?,
    }
}
