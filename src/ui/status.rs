//! Everything about the thread on one page.

use super::commands::Command;
use super::widgets::{Sheet, short_path};
use super::{App, account};
use crate::conversation::Conversation;
use crate::protocol::Sandbox;
use crate::text::{self, Ink, Row};

const BAR_CELLS: u64 = 20;

pub const COMMANDS: &[Command] =
    &[Command::new("status", "Show the thread, its settings and its usage", status)
        .aliases(&["usage", "context", "pwd"])];

/// The share of the context window that is free, in percent.
pub fn context_left(conversation: &Conversation) -> u64 {
    let fill =
        conversation.usage().and_then(|usage| (100 * usage.last.total_tokens).checked_div(usage.model_context_window?));
    100u64.saturating_sub(fill.unwrap_or(0))
}

/// A share as a bar.
pub fn bar(percent: u64) -> Row {
    let full = (percent.min(100) * BAR_CELLS).div_ceil(100);
    Row::of("━".repeat(full as usize), Ink::Accent).with("─".repeat((BAR_CELLS - full) as usize), Ink::Border)
}

fn status(app: &mut App, _: &str) {
    account::refresh(app);
    app.open(Sheet::new("Status", lines));
}

fn lines(app: &App) -> Vec<(String, Row)> {
    let (tab, home) = (app.tab(), &app.setup.folders.home);
    let conversation = &tab.conversation;
    let plain = |text: String| Row::of(text, Ink::Text);
    let (settings, usage, number) = (conversation.settings(), conversation.usage(), text::compact_number);
    let sandbox = settings.map(|settings| match &settings.sandbox_policy {
        Sandbox::DangerFullAccess => "none".to_owned(),
        Sandbox::ReadOnly { network_access } => format!("writes nothing, {}", network(*network_access)),
        Sandbox::WorkspaceWrite(sandbox) => {
            let roots: String =
                sandbox.writable_roots.iter().map(|root| format!(", {}", short_path(root, None, home))).collect();
            format!("writes in this folder{roots}; {}", network(sandbox.network_access))
        }
    });
    let context = usage.and_then(|usage| {
        let (left, window) = (context_left(conversation), usage.model_context_window?);
        Some(
            bar(100 - left)
                .with(format!("  {left}% left · {} of {}", number(usage.last.total_tokens), number(window)), Ink::Text),
        )
    });
    let tokens = usage.map(|it| it.total).map(|it| {
        format!(
            "{} in ({} cached) · {} out",
            number(it.input_tokens),
            number(it.cached_input_tokens),
            number(it.output_tokens)
        )
    });
    let lines = [
        ("Thread", conversation.thread_id().map(|id| plain(id.to_owned()))),
        ("Name", conversation.thread().and_then(|thread| thread.name.clone()).map(plain)),
        ("State", conversation.is_saved().then(|| plain(conversation.state().to_string()))),
        ("Folder", Some(plain(short_path(conversation.cwd(), None, home)))),
        ("Branch", tab.branch.clone().map(plain)),
        ("Model", settings.map(|it| plain(conversation.model_name(&it.model).to_owned()))),
        ("Effort", settings.and_then(|it| conversation.effort_of(it)).map(|effort| plain(effort.to_owned()))),
        ("Provider", settings.map(|it| plain(it.model_provider.clone()))),
        ("Permissions", conversation.access().map(|access| plain(access.label()))),
        ("Sandbox", sandbox.map(plain)),
        ("Goal", conversation.goal().map(|goal| plain(format!("{} ({})", goal.objective, goal.status)))),
        ("Context", context),
        ("Tokens", tokens.map(plain)),
    ];
    let lines = lines.into_iter().filter_map(|(label, value)| Some((label.to_owned(), value?)));
    lines.chain(account::status_lines(app)).collect()
}

fn network(is_on: bool) -> &'static str {
    if is_on { "network on" } else { "network off" }
}
