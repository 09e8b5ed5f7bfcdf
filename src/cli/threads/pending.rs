//! `quire pending`.

use anyhow::Result;

use super::session::{Found, Session};
use crate::cli::{print, tell};
use crate::conversation::{EditKind, Field, FileEdit, Request, Subject};
use crate::text::{self, Document, LineKind};

pub async fn run(session: &mut Session<'_>, wanted: &str) -> Result<()> {
    let requests: Vec<String> = match session.find(wanted).await? {
        Found::Live(id) => session.conversation(id).requests().map(in_full).collect(),
        Found::AtRest(_) => Vec::new(),
    };
    if requests.is_empty() {
        tell("No request waits.");
        return Ok(());
    }
    print(&requests.join("\n\n"))
}

/// Only the heading starts at the margin, so nothing in a request can pose as another.
fn in_full(request: &Request) -> String {
    let whose = request.agent.as_ref().map(|agent| format!(", from sub-agent {agent}")).unwrap_or_default();
    let heading = format!("Request {}{whose}: {}", request.id, request.title).replace('\n', " ");
    let subjects = request.subjects.iter().map(|subject| match subject {
        Subject::Text(text) => text.source().to_owned(),
        Subject::Edit(edit) => diff(edit),
    });
    let body = subjects.chain(request.fields.iter().map(field)).collect::<Vec<_>>().join("\n");
    text::spell_out(&format!("{heading}\n  {}", body.replace('\n', "\n  "))).into_owned()
}

fn diff(edit: &FileEdit) -> String {
    let path = edit.path.display();
    let mut lines = vec![match &edit.kind {
        EditKind::Add => format!("Add {path}"),
        EditKind::Replace => format!("Overwrite {path}"),
        EditKind::Delete => format!("Delete {path}"),
        EditKind::Update => format!("Edit {path}"),
        EditKind::Move(to) => format!("Move {path} to {}", to.display()),
    }];
    for line in (0..edit.diff.pieces()).map(|piece| edit.diff.line(piece)) {
        lines.push(match line.kind {
            LineKind::Context => format!(" {}", line.text),
            LineKind::Added => format!("+{}", line.text),
            LineKind::Removed => format!("-{}", line.text),
            LineKind::Gap => "@@".to_owned(),
        });
    }
    lines.join("\n")
}

fn field(field: &Field) -> String {
    let title = format!("{}{}", field.title, if field.required { "" } else { " (optional)" });
    let options = field.options.iter().map(|option| match option.description.as_str() {
        "" => format!("  {}", option.label),
        description => format!("  {}: {description}", option.label),
    });
    [title].into_iter().chain(field.description.clone()).chain(options).collect::<Vec<_>>().join("\n")
}
