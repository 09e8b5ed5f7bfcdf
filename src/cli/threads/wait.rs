//! `quire wait`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use tokio::time::{Instant, timeout_at};

use super::session::{Found, Session, called};
use crate::cli::{print, tell};
use crate::conversation::{Conversation, ConversationId, Phase, State, Why};

pub const EXIT_CODES: &str = "It exits with 0 when all are done, 1 when one failed or was stopped, 3 as soon as one needs you, and 4 when the time is up.";

#[derive(Args)]
pub struct Arguments {
    /// Each thread's id, the start of its id, or its name
    #[arg(required = true, value_name = "THREAD")]
    threads: Vec<String>,
    /// Give up after this many seconds. The threads go on
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "it must be a number of seconds, and not negative".to_owned())
}

pub async fn run(session: &mut Session<'_>, arguments: Arguments) -> Result<ExitCode> {
    let deadline = arguments.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let mut threads = Vec::new();
    for wanted in &arguments.threads {
        threads.push(session.find(wanted).await?);
    }
    session.let_servers_go();
    let needs_user = |found: &Found| matches!(found, Found::AtRest(it) if !it.state.is_at_rest());
    if !threads.iter().any(needs_user) {
        let live = threads.iter().filter_map(|found| if let Found::Live(id) = found { Some(*id) } else { None });
        wait(session, &live.collect::<Vec<_>>(), deadline).await?;
    }
    let mut states = Vec::new();
    for found in &threads {
        let (name, state, detail) = match found {
            Found::AtRest(summary) => (called(&summary.thread), summary.state, summary.detail.clone()),
            Found::Live(id) => outcome(session.conversation(*id)),
        };
        report(&name, state, &detail, threads.len() > 1)?;
        states.push(state);
    }
    Ok(ExitCode::from(match () {
        () if states.iter().any(|state| matches!(state, State::NeedsYou(_))) => 3,
        () if states.contains(&State::Working) => 4,
        () if states.iter().all(|state| *state == State::Done) => 0,
        () => 1,
    }))
}

async fn wait(session: &mut Session<'_>, threads: &[ConversationId], deadline: Option<Instant>) -> Result<()> {
    let is_over = |session: &mut Session| {
        let states: Vec<State> = threads.iter().map(|id| state_of(session.conversation(*id))).collect();
        states.iter().any(|state| matches!(state, State::NeedsYou(_))) || !states.contains(&State::Working)
    };
    while !is_over(session) {
        match deadline {
            Some(deadline) if timeout_at(deadline, session.threads.step()).await.is_err() => break,
            Some(_) => {}
            None => drop(session.threads.step().await),
        }
        if is_over(session) {
            // Another process may already have started the queue's next turn.
            for id in threads {
                session.catch_up(*id).await?;
            }
        }
    }
    Ok(())
}

/// While a thread is being opened again after a crash, it is not yet known how its turn ended.
fn state_of(conversation: &Conversation) -> State {
    if conversation.phase() == &Phase::Opening { State::Working } else { conversation.state() }
}

fn outcome(conversation: &Conversation) -> (String, State, String) {
    let of_turn = || {
        let turn = conversation.last_turn().filter(|_| conversation.turn().is_none())?;
        turn.failure.as_ref().map(|it| it.cause.as_str()).or(conversation.final_answer(&turn.id)).map(str::to_owned)
    };
    (conversation.thread().map(called).unwrap_or_default(), state_of(conversation), of_turn().unwrap_or_default())
}

/// Standard output gets only final answers.
fn report(name: &str, state: State, detail: &str, is_one_of_several: bool) -> Result<()> {
    match state {
        State::Done if is_one_of_several => print(&format!("==> {name} <==\n{detail}"))?,
        State::Done if detail.is_empty() => {}
        State::Done => print(detail)?,
        State::Working | State::Stopped => tell(&format!("{name}: {state}")),
        State::Failed | State::NeedsYou(Why::SignIn) => tell(&format!("{name}: {state}\n{detail}")),
        State::NeedsYou(_) => tell(&format!("{name}: {state}. `quire pending` shows what it asks.")),
    }
    Ok(())
}
