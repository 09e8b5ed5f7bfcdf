//! What stands just above the composer: what the thread is doing, what waits, and the keys that matter now.

use std::time::Duration;

use crate::conversation::{Body, Level, Phase, State, TurnKind, Why};
use crate::protocol::{StepStatus, TurnStatus};
use crate::text::{self, Ink, Row};
use crate::ui::transcript::{checklist_rows, dotted};
use crate::ui::widgets::Hints;
use crate::ui::{App, account, approval, composer, extras};

const MOST_STEPS: usize = 5;

/// The colour of the rule, and the words at its left end.
pub fn state(app: &App) -> (Ink, Row) {
    let (conversation, composer) = (&app.tab().conversation, &app.tab().composer);
    let activity = match (conversation.phase(), conversation.state(), conversation.turn()) {
        (Phase::HeldElsewhere, ..) => Row::of("Read only: open in another program", Ink::Warning),
        (Phase::Closed(_), ..) => Row::of("Closed", Ink::Error),
        (_, State::NeedsYou(Why::SignIn), _) => Row::of("Not signed in", Ink::Warning),
        (_, State::NeedsYou(_), _) => Row::of("Waiting for you", Ink::Warning),
        (Phase::Opening, State::Working, _) => Row::of("● Starting Codex", Ink::Accent),
        (_, _, Some(turn)) => {
            let doing = match turn.kind {
                _ if turn.is_stopping() => "Stopping",
                TurnKind::Model => "Working",
                TurnKind::Shell => "Running",
                TurnKind::Compaction => "Compacting",
                TurnKind::Review => "Reviewing",
            };
            let seconds = app.now.saturating_duration_since(turn.started).as_secs();
            let time = if seconds < 60 { format!("{seconds}s") } else { text::duration(Duration::from_secs(seconds)) };
            Row::of(format!("● {doing}"), Ink::Accent).with(format!(" {time}"), Ink::Muted)
        }
        (_, State::Working, None) => Row::of("● Working", Ink::Accent),
        _ => Row::new(),
    };
    let mode = match composer.shell {
        Some('$') if conversation.names_skill(composer.editor.first_line()) => {
            Some(Row::of("Skill", Ink::Accent.bold()))
        }
        Some(_) => Some(Row::of("Shell", Ink::Warning.bold()).with(", outside the sandbox", Ink::Warning)),
        None => composer.is_editing_queue().then(|| Row::of("Editing a queued message", Ink::Accent.bold())),
    };
    let planning =
        conversation.settings().filter(|it| it.is_planning()).map(|_| Row::of("Plan mode", Ink::Accent.bold()));
    let vim = composer.editor.mode_label().map(|label| Row::of(label, Ink::Muted));
    let ink = if composer.shell.is_some() { Ink::Warning } else { Ink::Border };
    (ink, dotted([Some(activity), mode, planning, extras::goal_mark(app), vim].into_iter().flatten()))
}

pub fn hints(app: &App) -> Hints {
    let (tab, key) = (app.tab(), |command| app.keymap.hint(command));
    let (conversation, composer, hints) = (&tab.conversation, &tab.composer, Hints::new());
    let has_failed = conversation.last_turn().is_some_and(|turn| turn.status == TurnStatus::Failed);
    if composer.is_completing() {
        return hints.with("Enter", "choose").with("Tab", "complete").with("Esc", "close");
    } else if let Some(layer) = app.layers.last() {
        return layer.hints(app);
    } else if composer.is_editing_queue() {
        return hints.with(key("send"), "save").with(key("edit-queued"), "earlier one");
    } else if let Some((hints, _)) = approval::hints(app) {
        // Its keys are offered only once they work.
        return if tab.card.as_ref().is_some_and(|card| card.has_been_read(app)) { hints } else { Hints::new() };
    }
    let hints = match tab.view.pager.is_following() {
        true => hints,
        false => hints.with(key("bottom"), if tab.view.has_news { "↓ new output" } else { "latest" }),
    };
    match conversation.phase() {
        Phase::HeldElsewhere => hints.with(key("retry"), "retry").with(key("fork"), "make a copy"),
        Phase::Closed(_) => hints.with(key("retry"), "try again").with(key("quit"), "quit"),
        _ if composer.shell.is_some() => hints.with(key("send"), "run").with(key("send-later"), "complete"),
        _ if composer.editor.chip_at_cursor() => {
            hints.with(key("send"), "send").with(key("open-paste"), "open the paste")
        }
        _ if conversation.is_busy() && composer.is_empty() => hints.with(key("interrupt"), "stop"),
        _ if conversation.is_busy() => {
            hints.with(key("send"), "steer").with(key("send-later"), "queue").with(key("interrupt"), "stop")
        }
        _ if !composer.is_empty() => hints.with(key("send"), "send").with(key("newline"), "new line"),
        _ if has_failed => hints.with(key("retry"), "retry").with(key("help"), "keys"),
        _ if conversation.queue().waiting().next().is_some() => {
            hints.with(key("send"), "send the queue").with(key("queue"), "edit it")
        }
        _ if tab.view.has_focus() => hints.with(key("send"), "open or fold").with(key("previous-item"), "item before"),
        _ => hints.with("/", "commands").with("$", "shell").with(key("help"), "keys"),
    }
}

pub fn placeholder(app: &App) -> &'static str {
    let tab = app.tab();
    match approval::hints(app) {
        _ if tab.composer.shell.is_some() => "Run a command; Codex sees its output",
        Some((_, placeholder)) => placeholder,
        None if tab.conversation.turn().is_some() => "Steer, or queue a message",
        None => "Ask Codex",
    }
}

/// The rows between the transcript and the rule, the least important first.
pub fn notes(app: &App, width: usize) -> Vec<Row> {
    let conversation = &app.tab().conversation;
    let indented = |row: Row| row.prefixed(Row::of("  ", Ink::Text));
    let mut rows = Vec::new();
    let steps =
        conversation.checklist().filter(|_| app.tab().card.is_none() && app.layers.is_empty()).unwrap_or_default();
    let first_open = steps.iter().position(|step| step.status != StepStatus::Completed).unwrap_or(steps.len());
    let first = first_open.saturating_sub(1).min(steps.len().saturating_sub(MOST_STEPS));
    rows.extend(checklist_rows(&steps[first..]).into_iter().take(MOST_STEPS).map(|row| indented(row).truncated(width)));
    rows.extend(composer::pending_rows(app, width));
    let running = conversation.running_commands();
    if let Some((_, entry)) = running.first().filter(|_| conversation.turn().is_none())
        && let Body::Command(command) = &entry.body
    {
        let line = command.line.source().lines().next().unwrap_or_default();
        let others = if running.len() > 1 { format!(" and {} more", running.len() - 1) } else { String::new() };
        let stop = Hints::new().with(app.keymap.hint("stop"), "stop").row(width);
        rows.push(
            Row::of("  ● Still running: ", Ink::Accent)
                .with(line, Ink::Text)
                .with(others, Ink::Muted)
                .with_right(stop, width),
        );
    }
    let retrying = conversation.turn().and_then(|turn| turn.retrying.as_ref()).map(|why| Row::of(why, Ink::Warning));
    let said = [retrying, account::waiting_note(app), flash(app)].into_iter().flatten();
    rows.extend(said.flat_map(|row| row.wrapped(width.saturating_sub(2))).map(indented));
    rows
}

pub fn flash(app: &App) -> Option<Row> {
    app.flash.as_ref().map(|(level, text, _)| match level {
        Level::Info => Row::of(text, Ink::Muted),
        Level::Warning => Row::of(text, Ink::Warning),
        Level::Error => Row::of(text, Ink::Error),
    })
}
