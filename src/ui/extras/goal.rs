//! A goal, which Codex works toward turn after turn.
//!
//! A goal that is made active in an idle thread starts a turn at once, with no checkpoint before it. So it is set
//! paused, an ordinary turn is started, and only then is it made active.

use super::plan;
use crate::conversation::{ConversationId, Level, Message, TurnKind};
use crate::protocol::Method;
use crate::protocol::extras::{ClearGoal, GoalSwitch, SetGoal};
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::widgets::Sheet;

pub fn goal(app: &mut App, argument: &str) {
    if !app.require_open_thread() {
        return;
    }
    let conversation = &app.tab().conversation;
    let thread_id = conversation.thread_id().unwrap_or_default().to_owned();
    match argument.to_lowercase().as_str() {
        "" | "pause" | "clear" | "resume" if conversation.goal().is_none() => {
            app.flash(Level::Info, "This thread has no goal. /goal OBJECTIVE sets one.");
        }
        "" => app.open(Sheet::new("Goal", lines)),
        "pause" => stop(app, SetGoal::switch(thread_id, GoalSwitch::Paused), "The goal is paused."),
        "clear" => stop(app, ClearGoal { thread_id }, "The goal is cleared."),
        _ if plan::is_planning(conversation) => {
            app.flash(Level::Warning, "Codex pursues no goal in plan mode. /plan leaves it.");
        }
        "resume" => pursue(app, app.tab().id, Message::new("")),
        _ => set(app, thread_id, Message::new(argument)),
    }
}

fn set(app: &mut App, thread_id: String, objective: Message) {
    let id = app.tab().id;
    let goal = SetGoal { thread_id, objective: Some(objective.text.clone()), status: GoalSwitch::Paused };
    app.call(goal, move |app, outcome| match (outcome, app.tab_by_id(id)) {
        (Ok(_), _) => pursue(app, id, objective),
        (Err(error), Some(tab)) => {
            tab.conversation.notice(Level::Error, &format!("Could not set the goal: {error}"));
            tab.composer.take_back(&[Message::new(format!("/goal {}", objective.text))]);
        }
        (Err(_), None) => {}
    });
}

fn pursue(app: &mut App, id: ConversationId, message: Message) {
    let Some(tab) = app.tab_by_id(id) else { return };
    tab.view.pager.go_to_end();
    tab.conversation.notice(Level::Info, "Codex works toward the goal until it is met. Stopping a turn pauses it.");
    tab.conversation.send(message);
    app.extras.starting_goals.push(id);
}

/// Makes a goal active once its first turn runs. One whose turn never comes stays paused.
pub fn follow(app: &mut App) {
    for id in std::mem::take(&mut app.extras.starting_goals) {
        let Some(conversation) = app.tab_by_id(id).map(|tab| &tab.conversation) else { continue };
        match conversation.turn().filter(|turn| turn.kind == TurnKind::Model && turn.settings.is_some()) {
            Some(turn) if turn.is_stopping() => {}
            Some(_) => {
                let thread_id = conversation.thread_id().unwrap_or_default().to_owned();
                change(app, id, SetGoal::switch(thread_id, GoalSwitch::Active), None);
            }
            None if conversation.is_busy() => app.extras.starting_goals.push(id),
            None => {}
        }
    }
}

fn stop(app: &mut App, call: impl Method, announcement: &'static str) {
    let id = app.tab().id;
    app.extras.starting_goals.retain(|starting| *starting != id);
    change(app, id, call, Some(announcement));
}

fn change(app: &mut App, id: ConversationId, call: impl Method, announcement: Option<&'static str>) {
    app.call_for(id, call, move |app, outcome| match outcome {
        Ok(_) => announcement.into_iter().for_each(|text| super::tell(app, id, Level::Info, text)),
        Err(error) => super::tell(app, id, Level::Error, &format!("Could not change the goal: {error}")),
    });
}

/// Stands on the rule above the composer.
pub fn mark(app: &App) -> Option<Row> {
    let goal = app.tab().conversation.goal()?;
    Some(Row::of(format!("Goal {}", status(&goal.status)), if goal.is_active() { Ink::Accent } else { Ink::Muted }))
}

fn status(status: &str) -> String {
    status.replace("Limited", " limit reached")
}

fn lines(app: &App) -> Vec<(String, Row)> {
    let Some(goal) = app.tab().conversation.goal() else { return Vec::new() };
    let budget = goal.token_budget.map(|budget| format!(" of {}", text::compact_number(budget))).unwrap_or_default();
    let lines = [
        ("Objective", Row::of(&goal.objective, Ink::Text)),
        ("State", Row::of(status(&goal.status), Ink::Text)),
        ("Tokens", Row::of(text::compact_number(goal.tokens_used) + &budget, Ink::Text)),
        ("Change it", Row::of("/goal pause, /goal resume, /goal clear, /goal OBJECTIVE", Ink::Muted)),
    ];
    lines.map(|(label, value)| (label.to_owned(), value)).into()
}
