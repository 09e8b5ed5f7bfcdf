//! A thread as the user counts it: in prompts.

use anyhow::Result;
use uuid::Uuid;

use super::Subject;
use crate::conversation::Message;
use crate::protocol::{ItemKind, ItemsView, LARGEST_PAGE, ListTurns, Turn, TurnStatus, TurnsWanted, UserInput};
use crate::text;

/// More than any row shows.
const TITLE_BYTES: usize = 300;

/// What the user said, and all that followed until they spoke again.
#[derive(Clone, Debug)]
pub struct Prompt {
    /// From 1, the oldest first.
    pub number: usize,
    pub message: Message,
    /// Its own turn, then any retry, `$` command, compaction or review.
    pub turns: Vec<String>,
    /// Seconds since the epoch.
    pub started_at: Option<u64>,
}

impl Prompt {
    pub fn title(&self) -> String {
        let text = self.message.text.trim_start();
        let line = text[..text.floor_char_boundary(TITLE_BYTES)].lines().next();
        text::clean(line.unwrap_or("(an image)")).into_owned()
    }
}

impl Subject {
    /// Oldest first.
    pub async fn prompts(&self) -> Result<Vec<Prompt>> {
        let turns = self.turns().await?;
        let mut prompts: Vec<Prompt> = Vec::new();
        for (index, turn) in turns.iter().enumerate() {
            let mut neighbours = turns.iter().skip(index.saturating_sub(1)).take(3);
            match message(turn).filter(|_| !neighbours.any(|outer| is_review_work(turn, outer))) {
                Some(message) => prompts.push(Prompt {
                    number: prompts.len() + 1,
                    message,
                    turns: vec![turn.id.clone()],
                    started_at: turn.started_at,
                }),
                None => prompts.last_mut().into_iter().for_each(|prompt| prompt.turns.push(turn.id.clone())),
            }
        }
        Ok(prompts)
    }

    /// Oldest first.
    pub async fn turns(&self) -> Result<Vec<Turn>> {
        let Some(thread) = &self.thread else { return Ok(Vec::new()) };
        let (mut turns, mut cursor) = (Vec::new(), None);
        loop {
            let wanted = TurnsWanted { limit: LARGEST_PAGE, items_view: ItemsView::Summary };
            let page = self.client.call(ListTurns { thread_id: thread.clone(), cursor, wanted }).await?;
            turns.extend(page.data);
            cursor = page.next_cursor;
            if cursor.is_none() {
                turns.reverse();
                return Ok(turns);
            }
        }
    }
}

pub fn turns_of(prompts: &[Prompt]) -> Vec<String> {
    prompts.iter().flat_map(|prompt| prompt.turns.clone()).collect()
}

/// Names the prompts none of whose turns has a checkpoint, if there are any. A `$` command never has one.
pub fn unrecorded(prompts: &[Prompt], unrecorded_turns: &[String]) -> Option<String> {
    let lacking = prompts.iter().filter(|prompt| prompt.turns.iter().all(|turn| unrecorded_turns.contains(turn)));
    let which = match lacking.map(|prompt| prompt.number.to_string()).collect::<Vec<_>>().as_slice() {
        [] => return None,
        [one] => format!("turn {one}"),
        several => format!("turns {}", several.join(", ")),
    };
    Some(format!("{which}: no checkpoint (made outside Quire, past a limit, or pruned)"))
}

fn message(turn: &Turn) -> Option<Message> {
    let content = turn.items.iter().find_map(|item| match &item.kind {
        ItemKind::UserMessage { content, .. } => Some(content),
        _ => None,
    })?;
    let mut message = Message::new("");
    for input in content {
        match input {
            UserInput::Text { text } => message.text += text,
            UserInput::LocalImage { path } => message.images.push(path.clone()),
            _ => {}
        }
    }
    Some(message)
}

/// History has a review as two turns, in either order. The inner one holds a message that Codex wrote itself.
fn is_review_work(turn: &Turn, outer: &Turn) -> bool {
    // An id starts with the millisecond in which it was made.
    let made = |turn: &Turn| Some(Uuid::try_parse(&turn.id).ok()?.as_u128() >> 80);
    let later_by = made(turn).zip(made(outer)).and_then(|(turn, outer)| turn.checked_sub(outer));
    let lasted = if outer.status == TurnStatus::InProgress { Some(u64::MAX) } else { outer.duration_ms };
    let is_inside =
        turn.id > outer.id && later_by.zip(lasted).is_some_and(|(later_by, lasted)| later_by < lasted.into());
    is_inside && turn.status != TurnStatus::Completed && message(outer).is_none()
}
