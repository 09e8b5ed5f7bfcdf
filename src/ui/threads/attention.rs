//! Telling the user of a thread that needs them, or that has finished out of their sight.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::strip::label;
use crate::config::Notifications;
use crate::conversation::{ConversationId, Level, Phase, State, Why};
use crate::ui::tab::Tab;
use crate::ui::{App, Effect};

/// Some terminals never say whether they have the focus, as tmux by default. There, this long with no key is away.
const AWAY_AFTER: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Attention {
    watched: HashMap<ConversationId, Watched>,
    is_focused: Option<bool>,
    /// The count of keys, and when it last changed.
    last_press: Option<(u64, Instant)>,
}

struct Watched {
    state: State,
    is_unseen: bool,
}

impl Attention {
    /// Whether the tab has finished since the user last looked at it.
    pub fn is_unseen(&self, tab: &Tab) -> bool {
        self.watched.get(&tab.id).is_some_and(|watched| watched.is_unseen)
    }
}

pub fn focus_changed(app: &mut App, is_focused: bool) {
    app.threads.attention.is_focused = Some(is_focused);
}

pub fn follow(app: &mut App) {
    let attention = &mut app.threads.attention;
    attention.last_press.take_if(|(presses, _)| *presses != app.keyboard.presses);
    let (_, pressed) = *attention.last_press.get_or_insert((app.keyboard.presses, app.now));
    let is_present = attention.is_focused.unwrap_or(app.now.duration_since(pressed) < AWAY_AFTER);
    let is_covered = app.layers.iter().any(|layer| layer.is_full_screen());
    attention.watched.retain(|id, _| app.tabs.iter().any(|tab| tab.id == *id));
    for (index, tab) in app.tabs.iter().enumerate() {
        let state = tab.conversation.state();
        let watched = attention.watched.entry(tab.id).or_insert(Watched { state, is_unseen: false });
        let before = std::mem::replace(&mut watched.state, state);
        let is_in_sight = index == app.active && is_present && !is_covered;
        let has_finished = matches!(before, State::Working | State::NeedsYou(Why::Approval | Why::Question))
            && tab.conversation.transcript().has_turns()
            && state.is_at_rest();
        watched.is_unseen = (watched.is_unseen || has_finished) && state.is_at_rest() && !is_in_sight;
        let is_wanted = match app.setup.settings.notifications {
            Notifications::Always => true,
            Notifications::Unfocused => !is_in_sight,
            Notifications::Never => false,
        };
        let is_news = has_finished || state != before && matches!(state, State::NeedsYou(_));
        // A sub-agent's news is its parent's too.
        if is_wanted && is_news && tab.conversation.parent().is_none() && tab.conversation.phase() == &Phase::Ready {
            app.effects.push_back(Effect::Notify(format!("{} {}", label(tab, &app.tabs), news(state))));
        }
    }
}

fn news(state: State) -> &'static str {
    match state {
        State::NeedsYou(Why::Approval) => "needs an approval",
        State::NeedsYou(Why::Question) => "has a question",
        State::NeedsYou(Why::SignIn) => "needs you to sign in",
        State::Working => "is working",
        State::Done => "is done",
        State::Failed => "has failed",
        State::Stopped => "was stopped",
    }
}

fn needs_user(tab: &Tab) -> bool {
    matches!(tab.conversation.state(), State::NeedsYou(_))
}

/// Those that wait come first, then those that have finished unseen.
pub fn go_to_next(app: &mut App, _: &str) {
    let others = || (1..app.tabs.len()).map(|step| (app.active + step) % app.tabs.len());
    let waiting = others().find(|&index| needs_user(&app.tabs[index]));
    match waiting.or_else(|| others().find(|&index| app.threads.attention.is_unseen(&app.tabs[index]))) {
        Some(index) => app.active = index,
        None => app.flash(Level::Info, "No other tab needs you."),
    }
}

impl App {
    /// The terminal's title. What calls for the user stands first, where a narrow title bar keeps it.
    pub fn title(&self) -> String {
        let own = || self.tabs.iter().filter(|tab| tab.conversation.parent().is_none());
        let waiting = match own().filter(|tab| needs_user(tab)).count() {
            0 => None,
            1 => Some("? 1 needs you".to_owned()),
            count => Some(format!("? {count} need you")),
        };
        let finished = [State::Failed, State::Stopped, State::Done].map(|state| {
            let unseen = own().filter(|tab| self.threads.attention.is_unseen(tab) && tab.conversation.state() == state);
            Some(unseen.count()).filter(|count| *count > 0).map(|count| format!("{count} {state}"))
        });
        let parts = [waiting].into_iter().chain(finished).chain([self.tab().title(), Some("Quire".to_owned())]);
        parts.flatten().collect::<Vec<_>>().join(" · ")
    }
}
