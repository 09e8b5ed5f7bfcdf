//! A process that is killed in the middle of a rewind, or of an undo.

use std::process::Stdio;

use quire::workspace::*;

use crate::fixture::*;

const FILES: usize = 150;

/// A project after one turn, with its files from before and after it.
fn after_a_turn() -> (Project, Files, Files) {
    let project = Project::folder();
    let write_all =
        |text| (0..FILES).for_each(|number| project.write(format!("{number:03}"), format!("{text} {number}")));
    write_all("old");
    let before = project.files();
    project.turn("1", || write_all("new"));
    let after = project.files();
    (project, before, after)
}

/// Runs the test's other half, and kills it once it has written the first file. It may get to the end first.
fn kill_while_writing(project: &Project) {
    let first = project.read("000");
    let mut child = project.run_again().stdout(Stdio::null()).spawn().unwrap();
    while project.read("000") == first && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

/// Repeats `attempt` until a kill has landed at `stage`.
fn killed_at(stage: RewindStage, attempt: impl Fn() -> (Project, Files, Files)) -> (Project, Files, Files) {
    let mut attempts = std::iter::repeat_with(attempt).take(50).inspect(|(project, ..)| kill_while_writing(project));
    let (project, before, after) =
        attempts.find(|(project, ..)| project.stage() == Some(stage)).expect("no kill landed");
    let now = project.files();
    assert!(before.keys().all(|path| now[path] == before[path] || now[path] == after[path]));
    (project, before, after)
}

#[test]
fn a_killed_rewind_can_be_finished_or_undone() {
    if let Some(project) = Project::of_parent() {
        project.rewind(&["1"]);
        return;
    }
    let (project, before, _) = killed_at(RewindStage::Restoring, after_a_turn);
    let another = project.checkpoints.apply_rewind(THREAD, &RewindPlan::default(), &());
    assert!(matches!(another, Err(CheckpointError::UnfinishedRewind)));
    assert_eq!(project.checkpoints.finish_rewind(THREAD).unwrap().left_alone, []);
    assert_eq!((project.files(), project.stage()), (before, Some(RewindStage::FilesRestored)));

    let (project, _, after) = killed_at(RewindStage::Restoring, after_a_turn);
    assert_eq!(project.undo().left_alone, []);
    assert_eq!((project.files(), project.stage()), (after, None));
}

#[test]
fn a_killed_undo_can_be_finished_without_losing_an_edit_made_since() {
    if let Some(project) = Project::of_parent() {
        project.undo();
        return;
    }
    let (project, _, mut after) = killed_at(RewindStage::Undoing, || {
        let turn = after_a_turn();
        turn.0.rewind(&["1"]);
        turn
    });
    project.write("100", "mine");
    after.insert("100".into(), Content::new(FileKind::Regular, "mine"));
    let outcome = project.checkpoints.finish_rewind(THREAD).unwrap();
    assert_eq!(left_alone(&outcome), [("100", Conflict::ChangedMeanwhile)]);
    assert_eq!((project.files(), project.stage()), (after, Some(RewindStage::FilesUndone)));
}
