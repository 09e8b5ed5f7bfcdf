//! What pruning forgets, and what it must keep.

use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use quire::workspace::limits::KEEP_TIME;
use quire::workspace::*;

use crate::fixture::*;

fn make_old(path: &Path) {
    File::open(path).unwrap().set_modified(SystemTime::now() - 2 * KEEP_TIME).unwrap();
}

/// Makes pruning due, with no object spared for being recent.
fn let_a_day_pass(project: &Project) {
    make_old(&project.store().join("format"));
    fs::write(project.store().join("recent"), "").unwrap();
}

fn stored_text(project: &Project) -> String {
    git(&project.store(), "--git-dir=. cat-file --batch-all-objects --batch")
}

#[test]
fn old_turns_go_and_everything_newer_still_works() {
    let project = Project::folder();
    project.write(".gitignore", ".env\n");
    project.write(".env", "ignored");
    project.write("file", "ancient");
    project.turn("old", || project.write("file", "recent"));
    let turns = project.store().join("turns");
    files(&turns).keys().for_each(|name| make_old(&turns.join(name)));
    let before = project.files();
    project.turn("1", || project.patch("1", ".env", "patched"));
    project.turn("2", || project.write("file", "newest"));
    project.rewind(&["2"]);

    project.checkpoints.prune().unwrap();
    assert!(stored_text(&project).contains("ancient"), "it is not due yet");
    let_a_day_pass(&project);
    project.checkpoints.prune().unwrap();
    assert!(!stored_text(&project).contains("ancient"));

    project.undo();
    assert_eq!(project.read("file"), "newest");
    assert_eq!(project.rewind(&["old", "1", "2"]).unrecorded_turns, ["old"]);
    assert_eq!(project.files(), before);
}

#[test]
fn many_packs_become_one_and_a_held_snapshot_survives() {
    let project = Project::folder();
    project.write("file", "held");
    let held = project.checkpoints.snapshot().unwrap();
    for number in 0..101 {
        project.write("file", number.to_string());
        project.checkpoints.snapshot().unwrap();
    }
    project.checkpoints.prune().unwrap();
    assert_eq!(files(&project.store().join("objects/pack")).len(), 2);

    project.checkpoints.begin_turn(THREAD, "1", &held).unwrap();
    project.checkpoints.end_turn(THREAD, "1").unwrap();
    project.rewind(&["1"]);
    assert_eq!(project.read("file"), "held");
}

#[test]
fn the_stores_of_unused_folders_go() {
    let (project, other) = (Project::folder(), Project::folder());
    project.turn("1", || project.write("file", "text"));
    let unused = project.store();
    make_old(&unused);
    let checkpoints = Checkpoints::new(&project.scratch.join("state"), &other.root);
    checkpoints.snapshot().unwrap();
    let stores = fs::read_dir(unused.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path());
    stores.filter(|path| path.is_dir()).for_each(|store| make_old(&store.join("format")));

    checkpoints.prune().unwrap();
    assert!(!unused.exists());
    assert_eq!(project.plan(&["1"]).unrecorded_turns, ["1"]);
}
