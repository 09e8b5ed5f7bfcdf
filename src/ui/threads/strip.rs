//! The tabs, at the right of the header.

use std::ops::Range;

use crate::conversation::State;
use crate::text::{Ink, Paper, Row, Style};
use crate::ui::App;
use crate::ui::tab::Tab;

/// The widths that titles are cut to, tried in turn until the strip fits: the active tab's, and any other's.
const TITLE_WIDTHS: [(usize, usize); 5] = [(32, 24), (24, 16), (16, 12), (14, 8), ONLY_NUMBERS];
const ONLY_NUMBERS: (usize, usize) = (14, 0);
/// A number with a space on each side.
const NARROWEST_TAB: usize = 3;

pub fn tab_strip(app: &App, width: usize) -> Row {
    let all = app.tabs.len();
    if all == 1 {
        return Row::of(app.tab().title().unwrap_or_default(), Ink::Muted).truncated(width);
    }
    let most = width / NARROWEST_TAB;
    let whole = TITLE_WIDTHS.into_iter().filter(|_| all <= most).map(|widths| strip(app, 0..all, widths));
    let around_active = (1..all.min(most)).rev().map(|count| {
        let start = app.active.saturating_sub(count / 2).min(all - count);
        strip(app, start..start + count, ONLY_NUMBERS)
    });
    let fitting = whole.chain(around_active).find(|row| row.width() <= width);
    fitting.unwrap_or_else(|| strip(app, app.active..app.active + 1, (0, 0)).truncated(width))
}

fn strip(app: &App, shown: Range<usize>, (active_width, other_width): (usize, usize)) -> Row {
    let mut row = left_out(app, 0..shown.start);
    for index in shown.clone() {
        row.append(tab(app, index, if index == app.active { active_width } else { other_width }));
    }
    row.append(left_out(app, shown.end..app.tabs.len()));
    row
}

fn tab(app: &App, index: usize, title_width: usize) -> Row {
    let (tab, is_active) = (&app.tabs[index], index == app.active);
    let (is_unseen, state) = (app.threads.attention.is_unseen(tab), tab.conversation.state());
    let style: Style = match state {
        _ if is_active => Ink::Text.bold(),
        State::NeedsYou(_) => Ink::Warning.into(),
        _ if is_unseen => Ink::Text.into(),
        _ => Ink::Muted.into(),
    };
    let mut row = Row::of(format!(" {}", index + 1), style);
    if title_width > 0 {
        row.push(" ", style);
        row.append(Row::of(label(tab, &app.tabs), style).truncated(title_width));
    }
    if !state.is_at_rest() || tab.conversation.transcript().has_turns() {
        let (symbol, ink) = mark(state);
        row.push(if title_width > 0 { " " } else { "" }, style);
        row.push(symbol, if state.is_at_rest() && !is_unseen { Ink::Muted } else { ink });
        row.push(if is_unseen { "*" } else { "" }, ink);
    }
    row.push(" ", style);
    if is_active {
        row.spans.iter_mut().for_each(|span| span.style.paper = Paper::Surface);
    }
    row
}

/// How many tabs have no room, with a mark if one of them calls for the user.
fn left_out(app: &App, range: Range<usize>) -> Row {
    let tabs = &app.tabs[range];
    let waiting = tabs.iter().map(|tab| tab.conversation.state()).find(|state| matches!(state, State::NeedsYou(_)));
    let (symbol, ink) = match waiting {
        _ if tabs.is_empty() => return Row::new(),
        Some(state) => mark(state),
        None if tabs.iter().any(|tab| app.threads.attention.is_unseen(tab)) => ("*", Ink::Text),
        None => ("", Ink::Muted),
    };
    Row::of(format!(" +{}{symbol} ", tabs.len()), ink)
}

pub fn mark(state: State) -> (&'static str, Ink) {
    match state {
        State::Working => ("●", Ink::Accent),
        State::NeedsYou(_) => ("?", Ink::Warning),
        State::Done => ("✓", Ink::Success),
        State::Failed => ("✗", Ink::Error),
        State::Stopped => ("■", Ink::Warning),
    }
}

/// What a tab is called, among `tabs`, which may hold the thread whose sub-agent it is.
pub fn label(tab: &Tab, tabs: &[Tab]) -> String {
    let mut agents = tabs.iter().flat_map(|other| other.conversation.agents());
    let agent = agents.find(|agent| Some(agent.thread.as_str()) == tab.conversation.thread_id());
    match (tab.conversation.parent(), agent) {
        (Some(_), Some(agent)) => format!("↳ {}", agent.name),
        (Some(_), None) => "↳ sub-agent".to_owned(),
        _ if tab.conversation.is_aside() => "side question".to_owned(),
        _ => tab.title().unwrap_or_else(|| "new thread".to_owned()),
    }
}
