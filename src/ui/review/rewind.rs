//! `/rewind`: picking the prompt to go back to, and telling what came of it.

use super::preview::PreviewScreen;
use super::scopes::prompt_item;
use super::{told, with_subject};
use crate::conversation::{ConversationId, Level, Phase};
use crate::jobs::review::rewind::{FindLastRewind, ListWaysBack, PlanRewind, PlanUndo, Report, Rewind, Step, TakeStep};
use crate::jobs::review::{Prompt, Subject};
use crate::protocol::ListLoadedThreads;
use crate::ui::App;
use crate::ui::widgets::{Item, Picker};
use crate::workspace::LastRewind;

#[derive(Clone, Copy)]
enum Way {
    /// To before the prompt at this index.
    Before(usize),
    Undo,
    Finish,
}

pub fn rewind(app: &mut App, argument: &str) {
    match argument {
        "" => open_rewind(app),
        "undo" => list_ways(app, |app, subject, _, last| match last {
            Some(last) => preview_undo(app, subject, last),
            None => app.flash(Level::Info, "There is no rewind to undo."),
        }),
        _ => app.flash(Level::Warning, "/rewind takes nothing, or undo."),
    }
}

pub fn open_rewind(app: &mut App) {
    list_ways(app, |app, subject, prompts, last| {
        let newest = prompts.iter().enumerate().rev().map(|(index, prompt)| prompt_item(Way::Before(index), prompt));
        let is_cut_short = last.as_ref().is_some_and(LastRewind::was_cut_short);
        let of_last = |way, label| last.as_ref().map(|last| Item::new(way, label).tail(last.extent()));
        let finish = of_last(Way::Finish, "Finish the rewind that was cut short").filter(|_| is_cut_short);
        let items: Vec<_> =
            finish.into_iter().chain(of_last(Way::Undo, "Undo the last rewind")).chain(newest).collect();
        if items.is_empty() {
            return app.flash(Level::Info, "There is nothing to rewind yet.");
        }
        let first = usize::from(last.is_some() && !is_cut_short);
        let mut picker = Picker::new("Rewind to before which prompt?", items, move |app, way| match (way, &last) {
            (Way::Before(index), _) => preview(app, subject.clone(), prompts[index..].to_vec()),
            (Way::Undo, Some(last)) => preview_undo(app, subject.clone(), last.clone()),
            _ => take(app, subject.clone(), Step::Finish),
        });
        picker.list.choose(first);
        app.open(picker);
    });
}

fn list_ways(app: &mut App, then: impl FnOnce(&mut App, Subject, Vec<Prompt>, Option<LastRewind<Rewind>>) + 'static) {
    if !is_at_rest(app) {
        return;
    }
    let id = app.tab().id;
    with_subject(app, id, move |app, subject| {
        app.job(ListWaysBack(subject.clone()), move |app, ways| {
            if let Some((prompts, last)) = told(app, "read the thread", ways).filter(|_| app.tab().id == id) {
                then(app, subject, prompts, last);
            }
        });
    });
}

fn is_at_rest(app: &mut App) -> bool {
    let is_busy = app.tab().conversation.is_busy();
    if is_busy {
        app.flash(Level::Warning, "The thread is still working. Esc stops it, and then it can be rewound.");
    }
    !is_busy && app.require_open_thread()
}

fn preview(app: &mut App, subject: Subject, prompts: Vec<Prompt>) {
    app.job(PlanRewind(subject.clone(), prompts), |app, preview| {
        if let Some(preview) = told(app, "plan the rewind", preview) {
            PreviewScreen::of_rewind(subject, preview).open(app);
        }
    });
}

fn preview_undo(app: &mut App, subject: Subject, last: LastRewind<Rewind>) {
    app.job(PlanUndo(subject.clone()), move |app, plan| {
        if let Some(plan) = told(app, "plan the undo", plan) {
            PreviewScreen::of_undo(subject, &last, plan).open(app);
        }
    });
}

pub fn take(app: &mut App, subject: Subject, step: Step) {
    let Some(id) =
        app.tabs.iter().find(|tab| tab.conversation.thread_id() == subject.thread.as_deref()).map(|tab| tab.id)
    else {
        return app.close::<PreviewScreen>();
    };
    app.job(TakeStep(subject, step), move |app, report| {
        app.close::<PreviewScreen>();
        let Some(tab) = app.tab_by_id(id) else { return };
        match report {
            Err(error) => tab.conversation.notice(Level::Error, &format!("The rewind did not go through: {error:#}")),
            Ok(report) => {
                let prompt = &report.rewind.prompt;
                let holds_prompt = tab.composer.editor.text() == prompt.text;
                if report.is_undo && holds_prompt {
                    tab.composer.editor.clear();
                    tab.composer.images.retain(|image| !prompt.images.contains(image));
                } else if !report.is_undo && !holds_prompt {
                    tab.composer.take_back(std::slice::from_ref(prompt));
                }
                tell_when_loaded(app, id, report);
            }
        }
    });
}

/// The transcript is read afresh after the conversation's part, and what is said before that would be lost.
fn tell_when_loaded(app: &mut App, id: ConversationId, report: Report) {
    app.review.untold.push((id, report));
    // Its reply follows whatever Codex has announced of the rewind.
    app.call_for(id, ListLoadedThreads {}, move |app, _| tell(app, id));
}

pub fn tell(app: &mut App, id: ConversationId) {
    let Some(tab) = app.tabs.iter_mut().find(|tab| tab.id == id) else { return };
    if *tab.conversation.phase() != Phase::Ready {
        return;
    }
    for (_, report) in app.review.untold.extract_if(.., |(tab, _)| *tab == id) {
        let hint = if report.is_undo { "" } else { " /rewind undo takes it back." };
        tab.conversation.notice(Level::Info, &(report.summary() + hint));
        report.left_alone().for_each(|line| tab.conversation.notice(Level::Warning, &line));
        tab.view.pager.go_to_end();
    }
}

pub fn tell_if_cut_short(app: &mut App, id: ConversationId) {
    if !app.tab_by_id(id).is_some_and(|tab| tab.conversation.is_saved()) {
        return;
    }
    with_subject(app, id, move |app, subject| {
        app.job(FindLastRewind(subject), move |app, last| {
            let is_cut_short = last.ok().flatten().is_some_and(|last| last.was_cut_short());
            let is_under_way = app.is_open::<PreviewScreen>();
            if let Some(tab) = app.tab_by_id(id).filter(|_| is_cut_short && !is_under_way) {
                let said = "A rewind of this thread was cut short, and nothing is lost. /rewind finishes or undoes it.";
                tab.conversation.notice(Level::Warning, said);
            }
        });
    });
}
