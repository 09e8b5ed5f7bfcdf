//! What `quire run` says while it works: JSON events, a live tail, or plain lines.

use std::time::Duration;

use anyhow::Result;

use super::tail::{self, Tail};
use crate::cli::{print, tell};
use crate::{Entry, EntryKind, Event, State, Status, text};

pub enum Report {
    Json,
    Live(Tail),
    Plain {
        lines: usize,
        /// An answer is held back until it is known not to be the final one, which standard output gets.
        held: Option<Entry>,
    },
}

impl Report {
    pub fn new(json: bool, lines: usize) -> Self {
        if json { Self::Json } else { Tail::on_terminal().map_or(Self::Plain { lines, held: None }, Self::Live) }
    }

    pub fn is_live(&self) -> bool {
        matches!(self, Self::Live(_))
    }

    pub fn show(&self, entries: &[Entry]) {
        if let Self::Live(tail) = self {
            tail.show(entries);
        }
    }

    pub fn event(&mut self, event: &Event) -> Result<()> {
        match (self, event) {
            (Self::Json, _) => return print(&serde_json::to_string(event)?),
            (Self::Live(tail), Event::Result(state)) => {
                let mut entries = state.tail.clone();
                let answer = entries.iter().rposition(|entry| entry.kind == EntryKind::Answer);
                answer.filter(|_| state.status == Status::Complete).map(|answer| entries.remove(answer));
                tail.finish(&entries, &summary(state));
            }
            (Self::Live(tail), _) => remark(event).iter().for_each(|remark| tail.keep(remark)),
            (Self::Plain { lines, held }, _) => plainly(event, *lines, held),
        }
        Ok(())
    }
}

fn plainly(event: &Event, lines: usize, held: &mut Option<Entry>) {
    let may_be_final = match event {
        Event::Entry(entry) => entry.kind == EntryKind::Check,
        Event::Result(state) => state.status == Status::Complete,
        Event::Retry { .. } | Event::Rejected { .. } => false,
        _ => true,
    };
    held.take_if(|_| !may_be_final).iter().flat_map(tail::plain).for_each(|line| tell(&line));
    match event {
        Event::Entry(entry) if entry.kind == EntryKind::Answer => *held = Some(entry.for_tail(lines)),
        Event::Entry(entry) => tail::plain(&entry.for_tail(lines)).for_each(|line| tell(&line)),
        Event::Result(state) => tell(&summary(state)),
        _ => remark(event).iter().for_each(|remark| tell(remark)),
    }
}

/// The line for an event that must not scroll out of the tail.
fn remark(event: &Event) -> Option<String> {
    Some(match event {
        Event::Thread { thread_id, model, permissions } => format!("{model} · {permissions} · thread {thread_id}"),
        Event::Rejected { request } => format!("rejected, with nobody to ask: {}", text::spell_out(request)),
        Event::Retry { message, delay_ms, .. } => {
            let wait = (*delay_ms > 0).then(|| format!(" in {}", text::duration(Duration::from_millis(*delay_ms))));
            let cause = message.lines().next().unwrap_or_default().trim_end_matches(':');
            format!("trying again{}: {cause}", wait.unwrap_or_default())
        }
        Event::Warning { message } => format!("warning: {message}"),
        _ => return None,
    })
}

fn summary(state: &State) -> String {
    let attempts = (state.attempts > 1).then(|| format!("{} attempts", state.attempts));
    let rejected = (!state.rejected.is_empty()).then(|| format!("{} rejected", state.rejected.len()));
    let tokens = format!("{} tokens", text::compact_number(state.tokens.total));
    let phrases = [Some(state.status.to_string()), attempts, rejected, Some(tokens), time_taken(state)];
    phrases.into_iter().flatten().chain([format!("run {}", state.run_id)]).collect::<Vec<_>>().join(" · ")
}

pub fn time_taken(state: &State) -> Option<String> {
    Some(text::duration(Duration::from_millis(state.ended_at_ms?.saturating_sub(state.started_at_ms))))
}
