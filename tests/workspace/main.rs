//! Checkpoints, review, rewind and worktrees, on real folders with the real git.

use quire::workspace::Checkpoints;

#[test]
fn a_snapshot_changes_only_with_the_files() {
    let (state, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let checkpoints = Checkpoints::new(state.path(), folder.path());
    let empty = checkpoints.snapshot().unwrap();
    std::fs::write(folder.path().join("a"), "one").unwrap();
    let first = checkpoints.snapshot().unwrap();
    assert!(!first.has_same_files(&empty));
    assert!(first.has_same_files(&checkpoints.snapshot().unwrap()));
    checkpoints.begin_turn("thread", "turn", &first).unwrap();
    std::fs::remove_file(folder.path().join("a")).unwrap();
    assert!(checkpoints.end_turn("thread", "turn").unwrap().has_same_files(&empty));
}
