//! An export as markdown. No text in it can close its own block, or swallow what follows.

use std::path::Path;

use pulldown_cmark::{Event, Parser, TagEnd};

use super::{Content, Export, File, Item};
use crate::conversation::Status;
use crate::protocol::{StepStatus, TurnStatus};
use crate::text;

pub(super) fn document(export: &Export) -> String {
    let mut blocks = vec![
        format!("# {}", text::clean(export.name.as_deref().unwrap_or("Codex thread"))),
        format!("Thread {} in {}", code(&export.id), code(&export.cwd.to_string_lossy())),
    ];
    let mut speaker = "";
    for item in &export.items {
        let next = match item.content {
            Content::Prompt { .. } | Content::Command { by_user: true, .. } => "You",
            Content::TurnEnd { .. } => speaker,
            _ => "Codex",
        };
        if std::mem::replace(&mut speaker, next) != next {
            blocks.push(format!("## {next}"));
        }
        blocks.extend(blocks_of(item, &export.cwd).into_iter().filter(|block| !block.is_empty()));
    }
    text::printable(&blocks.join("\n\n")) + "\n"
}

fn blocks_of(item: &Item, cwd: &Path) -> Vec<String> {
    let when = |is_so: bool, text: String| if is_so { text } else { String::new() };
    let cut_short = || when(item.status != Status::Done, "*Cut short here.*".into());
    match &item.content {
        Content::Prompt { text, images } => {
            vec![quoted(text), when(*images > 0, format!("*With {}.*", text::count(*images, "image")))]
        }
        Content::Answer { text } => vec![closed(text), cut_short()],
        Content::Reasoning { text } => vec!["**Reasoning**".into(), quoted(text)],
        Content::Plan { text } => vec!["**Proposed plan**".into(), quoted(text), cut_short()],
        Content::Checklist { steps } => {
            let mark = |status| if status == StepStatus::Completed { 'x' } else { ' ' };
            let lines = steps.iter().map(|step| format!("- [{}] {}", mark(step.status), text::clean(&step.step)));
            vec![lines.collect::<Vec<_>>().join("\n")]
        }
        Content::Command { command, exit_code, output, .. } => {
            let exit = exit_code.filter(|_| item.status == Status::Failed).map(|code| format!(", exit {code}"));
            let heading = format!("**Command** ({}{})", outcome(item), exit.unwrap_or_default());
            vec![heading, fenced("sh", &text::spell_out(command)), fenced("text", output)]
        }
        Content::Patch { files } => {
            files.iter().flat_map(|file| [file_heading(file, item, cwd), fenced("diff", &file.diff)]).collect()
        }
        Content::Tool { name, detail, output } => {
            vec![format!("**Tool** {} ({})", code(name), outcome(item)), fenced("text", detail), fenced("text", output)]
        }
        Content::Compaction => vec![format!("**Compaction of the context** ({})", outcome(item))],
        Content::Notice { level, text } => vec![quoted(&format!("**{level}:** {text}"))],
        Content::TurnEnd { outcome: TurnStatus::Interrupted, .. } => vec!["*The turn was interrupted.*".into()],
        Content::TurnEnd { outcome: TurnStatus::Failed, .. } => vec!["*The turn failed.*".into()],
        Content::TurnEnd { .. } => Vec::new(),
    }
}

fn outcome(item: &Item) -> String {
    let status = match item.status {
        Status::Proposed | Status::Rejected if item.verdict.is_some() => None,
        Status::Proposed => Some("proposed"),
        Status::Running => Some("running"),
        Status::Done => Some("done"),
        Status::Failed => Some("failed"),
        Status::Rejected => Some("rejected"),
        Status::Interrupted => Some("interrupted"),
    };
    let rationale = item.rationale.as_deref().map(text::clean);
    [item.verdict, rationale.as_deref(), status].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn file_heading(file: &File, item: &Item, cwd: &Path) -> String {
    let name = |path: &Path| code(&path.strip_prefix(cwd).unwrap_or(path).to_string_lossy());
    let to = file.moved_to.as_deref().map(|to| format!(" to {}", name(to))).unwrap_or_default();
    format!("**Patch** to {} {}{to} ({})", file.change, name(&file.path), outcome(item))
}

fn quoted(text: &str) -> String {
    text.lines()
        .map(|line| if line.is_empty() { ">".into() } else { format!("> {line}") })
        .collect::<Vec<_>>()
        .join("\n")
}

fn fenced(language: &str, text: &str) -> String {
    let fence = backticks_around(text, 3);
    if text.is_empty() { String::new() } else { format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n')) }
}

fn code(text: &str) -> String {
    let (ticks, gap) = (backticks_around(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{gap}{}{gap}{ticks}", text::spell_out(text).replace('\n', "<LF>"))
}

fn backticks_around(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// An answer that was cut short may end inside a code block.
fn closed(answer: &str) -> String {
    let answer = answer.trim_end();
    match Parser::new(&format!("{answer}\n\nnext")).into_offset_iter().last() {
        Some((Event::End(TagEnd::CodeBlock), block)) => {
            let fence: String = answer[block.start..].chars().take_while(|mark| matches!(mark, '`' | '~')).collect();
            format!("{answer}\n{fence}")
        }
        _ => answer.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_escapes_its_block_or_swallows_the_next() {
        assert_eq!(fenced("text", "```\n## You\n"), "````text\n```\n## You\n````");
        assert_eq!(code("a`b"), "`` a`b ``");
        assert_eq!(closed("See:\n\n~~~~rust\nfn ma"), "See:\n\n~~~~rust\nfn ma\n~~~~");
        assert_eq!(closed("```\nwhole\n```\n"), "```\nwhole\n```");
    }
}
