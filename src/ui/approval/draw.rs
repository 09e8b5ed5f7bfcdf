//! Draws the card: all of the request in a pager, with the choices always in view.

use std::ops::Range;
use std::path::Path;

use ratatui::layout::Rect;

use super::{Card, is_draft_for_card};
use crate::conversation::{Field, Request, Seq, Subject};
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::transcript::{edit_heading, line_totals};
use crate::ui::widgets::{Canvas, Content, Hints, Item, Label, List, Pager, Part, cells, choice_rows};

/// Rows of the transcript that stay in view above a tall card, where the screen has room.
const CONTEXT_ROWS: u16 = 3;

/// One entry for each subject, and then one for the field being filled in.
struct Body<'a> {
    request: &'a Request,
    field: Option<&'a Field>,
    /// What a lasting grant covers, in place of all else while it is being confirmed.
    grant: Option<&'a str>,
    cwd: &'a Path,
    home: &'a Path,
}

impl Content for Body<'_> {
    fn entries(&self) -> Range<Seq> {
        -1..self.request.subjects.len() as Seq + 1
    }

    fn parts(&self, entry: Seq) -> Vec<Part<'_>> {
        let lines = |text: &str, style| {
            text::spell_out(text).lines().map(|line| Part::label(Label::new(Row::of(line, style)))).collect::<Vec<_>>()
        };
        match usize::try_from(entry).map(|index| self.request.subjects.get(index)) {
            Err(_) => self
                .grant
                .map(|grant| lines(grant, Ink::Warning.into()).into_iter().chain([Part::blank()]).collect())
                .unwrap_or_default(),
            Ok(Some(Subject::Text(text))) => vec![Part::of(text)],
            Ok(Some(Subject::Edit(edit))) => {
                let heading = Part::label(Label::new(edit_heading(edit, false, self.cwd, self.home)));
                vec![heading.tail(line_totals(edit.diff.totals())), Part::of(&edit.diff)]
            }
            Ok(None) => self
                .field
                .into_iter()
                .flat_map(|field| {
                    let description = lines(field.description.as_deref().unwrap_or_default(), Ink::Muted.into());
                    lines(&field.title, Ink::Text.bold()).into_iter().chain(description)
                })
                .collect(),
        }
    }
}

/// Gives the rows that it took.
pub fn draw(app: &mut App, area: Rect, canvas: &mut Canvas) -> u16 {
    let tab = &mut app.tabs[app.active];
    let (Some(card), Some(request)) = (&mut tab.card, tab.conversation.requests().next()) else { return 0 };
    let width = area.width.saturating_sub(4);
    let room = usize::from(if area.height > 12 { area.height - CONTEXT_ROWS } else { area.height }).saturating_sub(2);
    let grant = card.confirming.and_then(|choice| request.choices[choice].grant.as_deref());
    let body = Body {
        request,
        field: card.form.field(request),
        grant,
        cwd: tab.conversation.cwd(),
        home: &app.setup.folders.home,
    };
    let options = card.form.choices(request);
    let choices = match grant {
        Some(_) => choice_rows(["Yes, grant it", "Back"].into_iter(), card.chosen, width.into()),
        None if options.is_empty() => {
            choice_rows(request.choices.iter().map(|choice| choice.label), card.chosen, width.into())
        }
        None => Vec::new(),
    };
    let secret_rows = usize::from(card.form.secret(request).is_some());
    let choice_height = (choices.len() + secret_rows + options.len().min(room * 2 / 3)).min(room);
    let body_height = Pager::measure(&body, width, room.saturating_sub(choice_height + 1), &mut app.colours);
    let title = match (&request.agent, grant) {
        (_, Some(_)) => "Make this a lasting grant?".to_owned(),
        (Some(agent), None) => format!("Sub-agent {agent}: {}", request.title),
        (None, None) => request.title.clone(),
    };
    let count = progress(card, request, tab.conversation.requests().count());
    let (inner, height) =
        canvas.card(area, body_height + 1 + choice_height, Ink::Warning, Row::of(title, Ink::Warning.bold()), count);
    let below = Rect {
        y: inner.bottom().saturating_sub(cells(choice_height)).max(inner.y),
        height: cells(choice_height).min(inner.height),
        ..inner
    };
    let above = Rect { height: (below.y - inner.y).saturating_sub(1), ..inner };
    canvas.rows(above, card.pager.lay_out(&body, above, &mut app.colours).iter().map(|line| &line.row));
    let more = match (card.pager.shows_start(), card.pager.shows_end()) {
        (true, true) => "",
        (true, false) => "↓ more below · PgDn",
        (false, true) => "↑ more above · PgUp",
        (false, false) => "↕ more above and below · PgUp PgDn",
    };
    canvas.row(
        Rect { height: below.y - inner.y, ..inner },
        above.height,
        &Row::new().with_right(Row::of(more, Ink::Warning), width.into()),
    );
    canvas.rows(below, &choices);
    let item = |choice: super::form::Choice| Item::new((), text::spell_out(&choice.label)).detail(choice.description);
    let mut list = List::new(options.into_iter().map(item).collect());
    list.choose(card.chosen);
    list.draw(
        Rect { y: below.y + cells(secret_rows), height: below.height.saturating_sub(cells(secret_rows)), ..below },
        canvas,
    );
    if let Some(secret) = card.form.secret(request) {
        canvas.field(
            Rect { height: below.height.min(1), ..below },
            Row::of("› ", Ink::Warning),
            secret,
            "Hidden as you type",
        );
    }
    let guard = card.guard.shown(app);
    app.tab_mut().card.iter_mut().for_each(|card| card.guard = guard);
    height
}

fn progress(card: &Card, request: &Request, waiting: usize) -> Row {
    let field =
        (request.fields.len() > 1).then(|| format!("part {} of {}", card.form.position + 1, request.fields.len()));
    let requests = (waiting > 1).then(|| format!("1 of {waiting}"));
    Row::of([field, requests].into_iter().flatten().collect::<Vec<_>>().join(" · "), Ink::Muted)
}

/// The keys and the composer's placeholder while a card is up.
pub fn hints(app: &App) -> Option<(Hints, &'static str)> {
    let (card, request) = app.tab().card.as_ref().zip(app.tab().conversation.requests().next())?;
    let is_question = card.form.takes_typing(request);
    let placeholder = if is_question { "Type an answer" } else { "or type what it should do instead" };
    let hints = match (app.tab().composer.is_empty(), is_draft_for_card(app)) {
        (true, _) => {
            Hints::new().with(if request.fields.is_empty() { "←→" } else { "↑↓" }, "choose").with("Enter", "answer")
        }
        (false, true) => {
            Hints::new().with("Enter", if is_question { "answer with this" } else { "reject, and say this instead" })
        }
        (false, false) => Hints::new().with("Enter", "send; the request waits"),
    };
    let hints = hints.with("Esc", if card.confirming.is_some() { "back" } else { "reject and stop" });
    Some((hints, placeholder))
}
