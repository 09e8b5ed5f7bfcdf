//! `quire search`.

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use crate::cli::{Context, Usage, print, tell};
use crate::codex::Client;
use crate::protocol::{SearchHit, SearchThreads};
use crate::text;

#[derive(Args)]
pub struct Arguments {
    /// The text to find in your messages and in Codex's answers
    #[arg(required = true)]
    text: Vec<String>,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
}

pub async fn run(context: &Context, Arguments { text, json }: Arguments) -> Result<()> {
    let text = text.join(" ");
    if text.trim().is_empty() {
        return Err(Usage::error("there is no text to search for"));
    }
    let hits = context.ask(async |client| search(&client, &text).await).await?;
    if json {
        return print(&format!("{:#}", hits.iter().map(record).collect::<Value>()));
    }
    match hits.is_empty() {
        false => print(&hits.iter().map(lines).collect::<Vec<_>>().join("\n\n"))?,
        true => tell(&format!("No thread mentions {}.", text::clean(&text))),
    }
    Ok(())
}

/// The newest first, and then the archived ones, which are marked.
async fn search(client: &Client, text: &str) -> Result<Vec<(SearchHit, bool)>> {
    let mut hits = Vec::new();
    for archived in [false, true] {
        let mut search = SearchThreads::new(text, archived);
        loop {
            let page = client.call(search.clone()).await?;
            hits.extend(page.data.into_iter().map(|hit| (hit, archived)));
            search.cursor = page.next_cursor;
            if search.cursor.is_none() {
                break;
            }
        }
    }
    Ok(hits)
}

fn record((SearchHit { thread, snippet }, archived): &(SearchHit, bool)) -> Value {
    json!({
        "id": thread.id,
        "name": thread.name,
        "title": thread.title(),
        "cwd": thread.cwd,
        "updated_at": thread.updated_at,
        "archived": archived,
        "snippet": snippet,
    })
}

fn lines((SearchHit { thread, snippet }, archived): &(SearchHit, bool)) -> String {
    format!(
        "{}  {:.42}\n  in {}{}\n  {}",
        thread.id,
        text::clean(thread.title()),
        text::clean(&thread.cwd.to_string_lossy()),
        if *archived { " (archived)" } else { "" },
        text::clean(snippet)
    )
}
