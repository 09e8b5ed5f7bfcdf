//! `quire export`. It only reads: loading the thread would lock it, and could start work.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::cli::{Context, print};
use crate::codex::{Client, Server, lookup};
use crate::conversation::stored_entries;
use crate::jobs::extras::export::{Export, Format};
use crate::jobs::extras::files::write_new;
use crate::protocol::{ItemsView, LARGEST_PAGE, ListTurns, TurnsWanted};

#[derive(Args)]
pub struct Arguments {
    /// The thread's id, the start of its id, or its name
    thread: String,
    /// Write JSON, not markdown
    #[arg(long)]
    json: bool,
    /// Write to this new file, as JSON if its name ends in .json
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub async fn run(context: &Context, Arguments { thread, json, output }: Arguments) -> Result<()> {
    let export = context.ask(async |client| read(context, client, &thread).await).await?;
    let text =
        export.text(if json { Format::Json } else { output.as_deref().map_or(Format::Markdown, Format::of_file) });
    match output {
        Some(path) => write_new(&path, &text),
        None => print(&text),
    }
}

async fn read(context: &Context, client: Client, wanted: &str) -> Result<Export> {
    let thread = lookup::thread(&client, wanted).await?;
    // To any server but its own, a running turn looks interrupted.
    let live = lookup::server_of(Server::live(&context.machine), &thread.id).await;
    let client = live.map_or(client, |server| server.connect(drop));
    let (mut turns, mut cursor) = (Vec::new(), None);
    loop {
        let wanted = TurnsWanted { limit: LARGEST_PAGE, items_view: ItemsView::Full };
        let page = client.call(ListTurns { thread_id: thread.id.clone(), cursor, wanted }).await?;
        for turn in page.data {
            let notes = context.machine.notes(&turn.id)?;
            turns.push((turn, notes));
        }
        cursor = page.next_cursor;
        if cursor.is_none() {
            let mut export = Export::new(&thread, &thread.cwd);
            stored_entries(turns).iter().for_each(|entry| export.add(entry));
            return Ok(export);
        }
    }
}
