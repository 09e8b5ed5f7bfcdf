//! `quire ls`.

use anyhow::Result;
use clap::Args;
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::cli::{Context, print, tell};
use crate::codex::{Client, Machine, Summary, Survey, background, lookup};
use crate::conversation::State;
use crate::protocol::ListThreads;
use crate::text::{self, Ink, Row};

/// An id begins with the time to the millisecond, so only this much tells apart threads that start together.
const ID_SHOWN: usize = 18;
const TITLE_WIDTH: usize = 32;

#[derive(Args)]
pub struct Arguments {
    /// List every thread that Codex has, the archived ones too
    #[arg(long)]
    all: bool,
    /// Print a JSON array
    #[arg(long)]
    json: bool,
}

struct Listed {
    summary: Summary,
    is_archived: bool,
}

pub async fn run(context: &Context, arguments: Arguments) -> Result<()> {
    let listed = gather(context, arguments.all).await?;
    if arguments.json {
        return print(&format!("{:#}", Value::from_iter(listed.iter().map(as_json))));
    } else if listed.is_empty() {
        tell(if arguments.all { "There are no threads." } else { "No thread is live. --all lists the others." });
        return Ok(());
    }
    print(&table(&listed))
}

async fn gather(context: &Context, all: bool) -> Result<Vec<Listed>> {
    let machine = &context.machine;
    let survey = Survey::take(machine, context.remote()?.as_ref()).await?;
    let live = survey.summaries().await;
    let finished = background::finished(machine, &live);
    let read_rest = async |client: Client| match all {
        true => everything_else(machine, &client, &live).await,
        false => Ok(background::summaries(machine, &client, &finished).await?.into_iter().map(unarchived).collect()),
    };
    let rest = match survey.historian() {
        _ if !all && finished.is_empty() => Vec::new(),
        Some(client) => read_rest(client).await?,
        None => context.ask(read_rest).await?,
    };
    Ok(live.into_iter().map(unarchived).chain(rest).collect())
}

fn unarchived(summary: Summary) -> Listed {
    Listed { summary, is_archived: false }
}

async fn everything_else(machine: &Machine, client: &Client, live: &[Summary]) -> Result<Vec<Listed>> {
    /// Codex refuses calls as overloaded when too many wait.
    const AT_ONCE: usize = 32;
    let mut listed = Vec::new();
    for is_archived in [false, true] {
        let list = ListThreads { archived: is_archived, ..ListThreads::default() };
        let mut threads = lookup::all_threads(client, list).await?;
        threads.retain(|thread| !live.iter().any(|live| live.thread.id == thread.id));
        for threads in threads.chunks(AT_ONCE) {
            let summaries = join_all(threads.iter().map(|it| Summary::of_last_turn(machine, client, it.clone()))).await;
            for (summary, thread) in summaries.into_iter().zip(threads) {
                match summary {
                    Ok(summary) => listed.push(Listed { summary, is_archived }),
                    Err(error) => tell(&format!("quire: cannot read {}: {error}", thread.id)),
                }
            }
        }
    }
    Ok(listed)
}

fn as_json(Listed { summary, is_archived }: &Listed) -> Value {
    let thread = &summary.thread;
    json!({
        "id": thread.id,
        "name": thread.name,
        "prompt": thread.preview,
        "cwd": thread.cwd,
        "model": thread.model,
        "state": summary.state.name(),
        "why": if let State::NeedsYou(why) = summary.state { Some(why.name()) } else { None },
        "live": summary.is_live,
        "archived": is_archived,
        "updated_at": thread.updated_at,
    })
}

fn table(listed: &[Listed]) -> String {
    let cells = |Listed { summary: Summary { thread, state, .. }, is_archived }: &Listed| {
        let title = Row::of(thread.title().trim().lines().next().unwrap_or_default(), Ink::Text).truncated(TITLE_WIDTH);
        [
            thread.id.chars().take(ID_SHOWN).collect(),
            if *is_archived { format!("{state}, archived") } else { state.to_string() },
            title.text(),
            thread.model.clone().unwrap_or_default(),
            thread.cwd.display().to_string(),
        ]
    };
    let heading = ["ID", "STATE", "THREAD", "MODEL", "FOLDER"].map(str::to_owned);
    let rows: Vec<[String; 5]> = [heading].into_iter().chain(listed.iter().map(cells)).collect();
    let width = |column: usize| rows.iter().map(|row| text::width(&row[column])).max().unwrap_or(0) + 2;
    let widths: [usize; 5] = std::array::from_fn(width);
    let line = |row: &[String; 5]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| Row::of(cell, Ink::Text).padded(width).text());
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
