//! Usage limits on the screen.

use std::time::Duration;

use super::open_beneath;
use crate::conversation::{Conversation, Level, time_until};
use crate::protocol::RateLimitWindow;
use crate::text::{Ink, Row};
use crate::ui::widgets::Dialog;
use crate::ui::{App, status};

/// From here on, a long turn may well run into the limit.
const NEARLY_USED_PERCENT: u64 = 90;
const HOUR: u64 = 60;
const DAY: u64 = 24 * HOUR;
const WEEK: u64 = 7 * DAY;

/// The footer has room for one limit, so it shows the one that is most used.
pub fn footer(app: &App) -> Option<Row> {
    let window = app.tab().conversation.limits().windows().max_by_key(used)?;
    let reset = window.resets_at.map(|at| format!(" ↻ {}", span(time_until(at), 1))).unwrap_or_default();
    let ink = if used(&window) >= NEARLY_USED_PERCENT { Ink::Warning } else { Ink::Muted };
    Some(Row::of(format!("{} {}%{reset}", length(&window), used(&window)), ink))
}

pub fn status_lines(conversation: &Conversation) -> impl Iterator<Item = (String, Row)> {
    conversation.limits().windows().map(|window| {
        let reset = window.resets_at.map(|at| format!(" · resets in {}", span(time_until(at), 2))).unwrap_or_default();
        let row = status::bar(used(&window)).with(format!("  {}% used{reset}", used(&window)), Ink::Text);
        (format!("Limit, {}", length(&window)), row)
    })
}

pub fn waiting_note(conversation: &Conversation) -> Option<Row> {
    match conversation.limits().goes_on_in().filter(|_| conversation.turn().is_none()) {
        Some(left) => {
            let note = Row::of(format!("Goes on in {}, when the limit resets.", span(left, 2)), Ink::Accent);
            Some(note.with(" /at-reset calls that off.", Ink::Muted))
        }
        None => conversation
            .reset_awaited()
            .map(|_| Row::of("/at-reset", Ink::Text).with(" goes on by itself when the limit resets.", Ink::Muted)),
    }
}

pub fn offer_wait(app: &mut App) {
    let Some(reset) = app.tab().conversation.reset_awaited().filter(|_| !app.is_open::<Dialog>()) else { return };
    let id = app.tab().id;
    let body = format!(
        "It resets in {}. If Quire stays open, the work can then go on where it stopped.",
        span(time_until(reset), 2)
    );
    let wait = move |app: &mut App| app.tab_by_id(id).into_iter().for_each(|tab| tab.conversation.go_on_at_reset(true));
    let dialog = Dialog::new("Usage limit reached", &body).choice("Go on at the reset", wait).choice("Not now", |_| {});
    open_beneath(app, dialog.unprompted());
}

pub fn toggle_wait(app: &mut App, _: &str) {
    let conversation = app.conversation();
    let was_waiting = conversation.limits().goes_on_in().is_some();
    conversation.go_on_at_reset(!was_waiting);
    if was_waiting {
        app.flash(Level::Info, "The thread will not go on by itself.");
    } else if conversation.limits().goes_on_in().is_none() && !conversation.is_busy() {
        app.flash(Level::Info, "This thread is not stopped by a limit with a known reset.");
    }
}

fn used(window: &RateLimitWindow) -> u64 {
    window.used_percent as u64
}

fn length(window: &RateLimitWindow) -> String {
    match window.window_duration_mins {
        None => "usage".to_owned(),
        Some(WEEK) => "week".to_owned(),
        Some(minutes) => span(Duration::from_secs(minutes.saturating_mul(60)), 2),
    }
}

/// In at most so many units, as in "2h 10m", and never less than a minute.
fn span(time: Duration, units: usize) -> String {
    let minutes = time.as_secs().div_ceil(60).max(1);
    let parts = [(minutes / DAY, 'd'), (minutes % DAY / HOUR, 'h'), (minutes % HOUR, 'm')].into_iter();
    let parts = parts.skip_while(|(count, _)| *count == 0).take(units).filter(|(count, _)| *count > 0);
    parts.map(|(count, unit)| format!("{count}{unit}")).collect::<Vec<_>>().join(" ")
}
