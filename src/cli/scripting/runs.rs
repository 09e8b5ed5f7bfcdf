//! `quire runs`.

use std::process::ExitCode;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Result, bail};
use clap::Args;

use super::report::time_taken;
use crate::cli::{Context, print, tell};
use crate::run::records;
use crate::text::{self, Ink, Row};
use crate::{State, Tokens};

/// What is left of 80 columns.
const PROMPT_COLUMNS: usize = 27;

#[derive(Args)]
pub struct Arguments {
    /// A run's id, or the start of it
    id: Option<String>,
    /// Print JSON: an array of records, or the one record
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, Arguments { id, json }: &Arguments) -> Result<ExitCode> {
    let runs = records::list(&context.machine, &id.as_deref().unwrap_or_default().trim().to_lowercase())?;
    context.machine.take_store_problem().iter().for_each(|problem| tell(&format!("quire: {problem}")));
    match (id, runs.as_slice()) {
        (None, _) if *json => print(&serde_json::to_string(&runs)?)?,
        (None, []) => tell("There are no runs yet. `quire run PROMPT` makes one."),
        (None, _) => print(&table(&runs))?,
        (Some(_), [run]) if *json => print(&serde_json::to_string(run)?)?,
        (Some(_), [run]) => print(&details(run))?,
        (Some(id), []) => bail!("there is no run {id}. `quire runs` lists those that there are"),
        (Some(id), _) => bail!("{} runs have an id that starts with {id}", runs.len()),
    }
    Ok(ExitCode::SUCCESS)
}

fn table(runs: &[State]) -> String {
    let line = |[id, status, started, time, tokens, prompt]: [&str; 6]| {
        format!("{id:12}  {status:8}  {started:>11} {time:>7} {tokens:>7}  {prompt}\n")
    };
    let row = |run: &State| {
        let first_line = run.prompt.trim_start().lines().next().unwrap_or_default();
        let prompt = Row::of(text::clean(first_line), Ink::Text).truncated(PROMPT_COLUMNS).text();
        let (time, tokens) = (time_taken(run).unwrap_or_default(), text::compact_number(run.tokens.total));
        line([&run.run_id, &run.status.to_string(), &age(run), &time, &tokens, &prompt])
    };
    line(["RUN", "STATUS", "STARTED", "TIME", "TOKENS", "PROMPT"]) + &runs.iter().map(row).collect::<String>()
}

fn details(run: &State) -> String {
    let Tokens { input, cached, output, total } = run.tokens;
    let stop_reason = run.stop_reason.and_then(|reason| Some(serde_json::to_value(reason).ok()?.as_str()?.to_owned()));
    let fields = [
        ("Run", Some(run.run_id.clone())),
        ("Status", Some(run.status.to_string())),
        ("Thread", run.thread_id.clone()),
        ("Model", run.model.clone()),
        ("Started", Some(age(run))),
        ("Time", time_taken(run)),
        ("Attempts", Some(run.attempts.to_string())),
        ("Steps", Some(run.steps.to_string())),
        ("Tokens", Some(format!("{total} ({input} in, {cached} of them cached, {output} out)"))),
        ("Rejected", (!run.rejected.is_empty()).then(|| run.rejected.join("\n"))),
        ("Stop reason", stop_reason),
        ("Error", run.error.clone()),
        ("Prompt", Some(run.prompt.clone())),
        ("Last answer", run.last_answer.clone()),
        ("Result", run.result.clone()),
    ];
    let field = |(name, value): (&str, Option<String>)| {
        Some(format!("{name:13}{}\n", value?.trim_end().replace('\n', &format!("\n{:13}", ""))))
    };
    fields.into_iter().filter_map(field).collect()
}

fn age(run: &State) -> String {
    let age = (UNIX_EPOCH + Duration::from_millis(run.started_at_ms)).elapsed().unwrap_or_default();
    match age.as_secs() / (24 * 60 * 60) {
        days @ 2.. => format!("{days}d ago"),
        _ => format!("{} ago", text::duration(age)),
    }
}
