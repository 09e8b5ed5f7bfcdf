//! The header and the footer.

use crate::config::FooterItem;
use crate::conversation::{Access, Conversation, Phase, Policy};
use crate::protocol::ThreadSettings;
use crate::text::{self, Ink, Row};
use crate::ui::transcript::dotted;
use crate::ui::widgets::short_path;
use crate::ui::{App, account, status, threads};

/// Below this share of the context, a compaction is near.
const LOW_CONTEXT_PERCENT: u64 = 15;

pub fn header(app: &App, width: usize) -> Row {
    let folder = Row::of(
        ending(&short_path(app.tab().conversation.cwd(), None, &app.setup.folders.home), width / 3),
        Ink::Text.bold(),
    );
    let left = dotted(
        [Some(folder.truncated(width / 3)), app.setup.banner.as_ref().map(|it| Row::of(it, Ink::Warning))]
            .into_iter()
            .flatten(),
    );
    let room = width.saturating_sub(left.width() + 3);
    left.with_right(threads::tab_strip(app, room), width)
}

/// A path is cut at its start, since its end is what names it.
fn ending(path: &str, width: usize) -> String {
    let mut endings = path.match_indices('/').map(|(at, _)| format!("…{}", &path[at..]));
    let fits = |path: &str| text::width(path) <= width;
    if fits(path) {
        path.to_owned()
    } else {
        endings.clone().find(|it| fits(it)).or(endings.next_back()).unwrap_or(path.to_owned())
    }
}

/// It shows what is in force. A change that waits for the next turn follows an arrow.
pub fn footer(app: &App, width: usize) -> Row {
    let tab = app.tab();
    let conversation = &tab.conversation;
    let running = conversation.turn().and_then(|turn| turn.settings.as_ref());
    let item = |item: &FooterItem| match item {
        FooterItem::Model => Some(changing(
            model(conversation, running.or(conversation.settings())?),
            model(conversation, conversation.settings()?),
        )),
        FooterItem::Policy => Some(changing(policy(&conversation.access_now()?), policy(&conversation.access()?))),
        // Until the thread is open, Codex has not said how full it is.
        FooterItem::Context => conversation.settings().filter(|_| *conversation.phase() != Phase::Opening).map(|_| {
            let left = status::context_left(conversation);
            Row::of(format!("context {left}% left"), if left < LOW_CONTEXT_PERCENT { Ink::Warning } else { Ink::Muted })
        }),
        FooterItem::Limits => account::limits(app),
        FooterItem::Branch => tab.branch.as_ref().map(|branch| Row::of(branch, Ink::Muted)),
        FooterItem::Folder => Some(Row::of(short_path(conversation.cwd(), None, &app.setup.folders.home), Ink::Muted)),
        FooterItem::Tokens => conversation
            .usage()
            .map(|it| Row::of(format!("{} tokens", text::compact_number(it.total.total_tokens)), Ink::Muted)),
        FooterItem::Thread => tab.title().map(|title| Row::of(title, Ink::Muted)),
    };
    dotted(app.setup.settings.footer.iter().filter_map(item)).prefixed(Row::of("  ", Ink::Muted)).truncated(width)
}

fn changing(mut now: Row, next: Row) -> Row {
    if now != next {
        now.append(next.prefixed(Row::of(" → ", Ink::Muted)));
    }
    now
}

fn model(conversation: &Conversation, settings: &ThreadSettings) -> Row {
    let words = [conversation.effort_of(settings), settings.service_tier.as_deref().filter(|tier| *tier != "default")];
    let words: String = words.into_iter().flatten().map(|word| format!(" {word}")).collect();
    Row::of(conversation.model_name(&settings.model), Ink::Text).with(words, Ink::Muted)
}

fn policy(access: &Access) -> Row {
    Row::of(access.label(), if access.ceiling() == Policy::FullAccess { Ink::Error.bold() } else { Ink::Muted.into() })
}
