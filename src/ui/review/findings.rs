//! `/review`: Codex's own review, whose findings become notes in the diff.

use std::time::UNIX_EPOCH;

use super::screen::ReviewScreen;
use super::{told, with_subject};
use crate::conversation::{Action, ConversationId, Level};
use crate::jobs::review::changes::{ListRevisions, Selection};
use crate::jobs::review::notes::SaveFindings;
use crate::protocol::ReviewTarget;
use crate::text;
use crate::ui::App;
use crate::ui::widgets::{Item, Picker, Prompt, ago};
use crate::workspace::{Branch, Commit};

#[derive(Clone, Copy)]
enum Kind {
    Uncommitted,
    Branch,
    Commit,
    Instructions,
}

pub fn review(app: &mut App, instructions: &str) {
    if !app.require_open_thread() {
        return;
    }
    if !instructions.is_empty() {
        return start(app, ReviewTarget::Custom { instructions: instructions.to_owned() });
    }
    let items = vec![
        Item::new(Kind::Uncommitted, "Uncommitted changes").detail("staged, unstaged and untracked"),
        Item::new(Kind::Branch, "This branch…").detail("against a base branch"),
        Item::new(Kind::Commit, "A commit…").detail("one of the recent ones"),
        Item::new(Kind::Instructions, "Instructions…").detail("say what to look at"),
    ];
    app.open(Picker::new("What should Codex review?", items, |app, kind| match kind {
        Kind::Uncommitted => start(app, ReviewTarget::UncommittedChanges),
        Kind::Branch => pick(app, "Against which base?", |branches, _| branches.into_iter().map(branch_item).collect()),
        Kind::Commit => pick(app, "Which commit?", |_, commits| commits.into_iter().map(commit_item).collect()),
        Kind::Instructions => app.open(Prompt::new("What should Codex look at?", |app, instructions| {
            if instructions.is_empty() {
                return Err("Say what to review.".to_owned());
            }
            start(app, ReviewTarget::Custom { instructions });
            Ok(())
        })),
    }));
}

fn pick(app: &mut App, title: &str, items: fn(Vec<Branch>, Vec<Commit>) -> Vec<Item<ReviewTarget>>) {
    app.open(Picker::new(title, Vec::new(), start).when_empty("Looking…"));
    let cwd = app.tab().conversation.cwd().to_owned();
    app.job(ListRevisions(cwd), move |app, revisions| {
        app.with_layer(|picker: &mut Picker<ReviewTarget>, _| match revisions {
            Ok((branches, commits)) => {
                picker.empty_text = "There is none.".to_owned();
                picker.set_items(items(branches, commits));
            }
            Err(error) => picker.empty_text = format!("{error:#}"),
        });
    });
}

fn branch_item(Branch { name, tip, .. }: Branch) -> Item<ReviewTarget> {
    Item::new(ReviewTarget::BaseBranch { branch: name.clone() }, name).tail(age(&tip)).detail(tip.subject)
}

fn commit_item(commit: Commit) -> Item<ReviewTarget> {
    let target = ReviewTarget::Commit { sha: commit.id.clone(), title: Some(commit.subject.clone()) };
    Item::new(target, &commit.subject).tail(format!("{:.7} · {}", commit.id, age(&commit))).keywords(commit.id)
}

fn age(commit: &Commit) -> String {
    ago(commit.time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs())
}

fn start(app: &mut App, target: ReviewTarget) {
    let selection = match &target {
        ReviewTarget::BaseBranch { branch } => Selection::Branch(Some(branch.clone())),
        _ => Selection::Uncommitted,
    };
    app.review.reviewed = Some((app.tab().id, selection));
    app.tab_mut().view.pager.go_to_end();
    app.conversation().act(Action::Review(target));
}

pub fn keep(app: &mut App, id: ConversationId) {
    let Some((_, review)) = app.review.unkept.extract_if(.., |(tab, _)| *tab == id).last() else { return };
    with_subject(app, id, move |app, subject| {
        app.job(SaveFindings(subject, review), move |app, count| {
            let said = match told(app, "keep the findings", count).unwrap_or(0) {
                0 => None,
                1 => Some("/diff shows the finding at its line.".to_owned()),
                count => Some(format!("/diff shows the {} at their lines.", text::count(count, "finding"))),
            };
            match said.zip(app.tab_by_id(id)) {
                Some((said, tab)) => tab.conversation.notice(Level::Info, &said),
                None => drop(app.review.reviewed.take_if(|(tab, _)| *tab == id)),
            }
            app.with_layer(ReviewScreen::read_marks);
        });
    });
}
