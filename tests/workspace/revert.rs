//! Reverting a file or a hunk, and undoing that.

use std::path::Path;

use quire::workspace::*;

use crate::fixture::*;

#[test]
fn each_kind_of_change_is_reverted_and_undone() {
    let project = Project::folder();
    project.write("deleted", "gone");
    project.write("modified", "old");
    project.write("old-name", lines(&[]));
    let before = project.files();
    project.turn("1", || {
        project.write("added", "new");
        project.remove("deleted");
        project.write("modified", "new");
        project.rename("old-name", "renamed");
    });
    let (after, review) = (project.files(), project.review(&["1"]));
    review.files.iter().for_each(|file| project.checkpoints.revert_file(THREAD, &review, file).unwrap());
    assert_eq!(project.files(), before);
    review.files.iter().for_each(|_| assert_eq!(project.checkpoints.undo_revert(THREAD).unwrap().left_alone, []));
    assert_eq!(project.files(), after);
    assert!(matches!(project.checkpoints.undo_revert(THREAD), Err(CheckpointError::NothingToUndo)));
}

#[test]
fn a_file_that_is_not_what_was_shown_is_left_alone() {
    let project = Project::folder();
    project.write("modified", "old");
    project.write("old-name", lines(&[]));
    project.turn("1", || {
        project.write("modified", "new");
        project.rename("old-name", "renamed");
    });
    let review = project.review(&["1"]);
    project.write("modified", "mine");
    project.write("old-name/mine", "mine");
    let before = project.files();
    let revert = |index: usize| project.checkpoints.revert_file(THREAD, &review, &review.files[index]);
    assert!(matches!(revert(0), Err(CheckpointError::ChangedSinceShown(_))));
    assert!(matches!(revert(1), Err(CheckpointError::NotWritable { .. })));
    assert_eq!(project.files(), before);
}

#[test]
fn an_undo_that_conflicts_can_be_tried_again() {
    let project = Project::folder();
    project.write("file", lines(&[(1, "hunk")]));
    let shown = Content::new(FileKind::Regular, project.read("file"));
    let reverted = shown.with_bytes(lines(&[]));
    project.checkpoints.revert_change(THREAD, Path::new("file"), Some(reverted), Some(shown)).unwrap();
    project.write("file", lines(&[(1, "clash"), (9, "mine")]));
    assert_eq!(left_alone(&project.checkpoints.undo_revert(THREAD).unwrap()), [("file", Conflict::Edited)]);
    project.write("file", lines(&[(9, "mine")]));
    project.checkpoints.undo_revert(THREAD).unwrap();
    assert_eq!(project.read("file"), lines(&[(1, "hunk"), (9, "mine")]));
}

#[test]
fn nothing_outside_the_projects_files_is_written() {
    let project = Project::repository();
    project.link("link", &project.scratch);
    let content = Content::new(FileKind::Regular, "text");
    for path in [Path::new("../out"), &project.scratch.join("out"), Path::new("link/out"), Path::new(".git/out")] {
        let result = project.checkpoints.revert_change(THREAD, path, Some(content.clone()), None);
        assert!(matches!(result, Err(CheckpointError::NotWritable { .. })), "{path:?}");
    }
    assert!(!project.has("../out") && !project.has(".git/out"));
}
