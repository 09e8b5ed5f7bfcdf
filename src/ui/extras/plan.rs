//! Plan mode, and the step that accepts a plan.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use crate::conversation::{Body, Conversation, ConversationId, EndedTurn, Message, Status};
use crate::protocol::{ThreadSettings, TurnStatus};
use crate::ui::App;
use crate::ui::layer::{Layer, Outcome};
use crate::ui::widgets::{Canvas, Dialog, Hints, confirm_unless_held};

const GO_AHEAD: &str = "Implement the plan.";
/// Longer than it takes to tell whether a key was held.
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(300);

/// With a message, it plans that; without, it switches the mode.
pub fn plan(app: &mut App, message: &str) {
    if !app.require_open_thread() {
        return;
    }
    let conversation = app.conversation();
    conversation.set_planning(!message.is_empty() || !is_planning(conversation));
    if !message.is_empty() {
        super::send(app, Message::new(message));
    }
}

pub fn is_planning(conversation: &Conversation) -> bool {
    conversation.settings().is_some_and(ThreadSettings::is_planning)
}

pub fn turn_ended(app: &mut App, id: ConversationId, turn: &EndedTurn) {
    let Some(tab) = app.tab_by_id(id) else { return };
    let entries = tab.conversation.transcript().of_turn(&turn.id);
    let has_plan = entries.iter().any(|(_, it)| matches!(it.body, Body::Plan(_)) && it.status == Status::Done);
    if has_plan && turn.status == TurnStatus::Completed {
        app.extras.unanswered_plans.push(id);
    }
}

/// The question stands while its tab is in view, until it is answered or the thread goes on.
pub fn follow(app: &mut App) {
    let tabs = &app.tabs;
    app.extras.unanswered_plans.retain(|id| {
        tabs.iter().any(|tab| tab.id == *id && is_planning(&tab.conversation) && !tab.conversation.is_busy())
    });
    let id = app.tab().id;
    let wanted = app.extras.unanswered_plans.contains(&id).then_some(id);
    if app.extras.plan_in_view.take_if(|shown| Some(*shown) != wanted).is_some() {
        app.close::<PlanStep>();
    }
    if wanted.is_some() && app.layers.is_empty() {
        app.extras.plan_in_view = wanted;
        app.open(PlanStep::new(app));
    }
}

struct PlanStep(Dialog);

impl PlanStep {
    fn new(app: &App) -> Self {
        let id = app.tab().id;
        let dismiss = move |app: &mut App| app.extras.unanswered_plans.retain(|waiting| *waiting != id);
        let accept = move |app: &mut App| {
            dismiss(app);
            confirm_unless_held(app, move |app| {
                app.conversation().set_planning(false);
                super::send(app, Message::new(GO_AHEAD));
            });
            // It is dropped again at once, unless the Enter turned out to be held.
            app.after(ASK_AGAIN_AFTER, move |app| app.extras.unanswered_plans.push(id));
        };
        let policy = app.tab().conversation.access().map(|access| access.label()).unwrap_or_default();
        let dialog = Dialog::new("Carry out this plan?", "Or type what should change in it.")
            .choice("Keep planning", dismiss)
            .choice(format!("Carry it out ({policy})"), accept);
        Self(dialog.on_escape(dismiss).unprompted())
    }
}

impl Layer for PlanStep {
    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        if app.tab().composer.is_empty() || key.code == KeyCode::Esc { self.0.key(key, app) } else { Outcome::Pass }
    }

    fn draw(&mut self, area: Rect, canvas: &mut Canvas, app: &mut App) -> u16 {
        self.0.draw(area, canvas, app)
    }

    fn hints(&self, app: &App) -> Hints {
        match app.tab().composer.is_empty() {
            true => self.0.hints(app),
            false => Hints::new().with(app.keymap.hint("send"), "send, and keep planning"),
        }
    }
}
