//! Ignored files: covered where a patch touches them, and otherwise named and left alone.

use quire::workspace::*;

use crate::fixture::*;

const HUNKS: &str = "@@ -1,2 +1,2 @@\n A=1\r\n-B=2\n\\ No newline at end of file\n+B=3\n";
const OLD: &str = "A=1\r\nB=2";
const NEW: &str = "A=1\r\nB=3\n";

fn project() -> Project {
    let project = Project::repository();
    project.write(".gitignore", ".env*\nbuild/\n");
    project.write(".env", OLD);
    (0..40).for_each(|number| project.write(format!("build/{number}"), OLD));
    project
}

#[test]
fn a_patched_file_comes_back_whether_or_not_codex_wrote_first() {
    for path in [".env", "build/7"] {
        for protected in ["before", "after", "never"] {
            let project = project();
            project.turn("1", || {
                (protected == "before").then(|| project.protect("1", path));
                project.write(path, NEW);
                (protected == "after").then(|| project.protect("1", path));
                // Two attached clients each report it.
                (0..2).for_each(|_| project.note("1", path, PatchChange::Updated(HUNKS.into())));
            });
            assert_eq!(statuses(&project.review(&["1"])), [(path, FileStatus::Modified)]);
            assert!(project.rewind(&["1"]).files[0].by_patch);
            assert_eq!(project.read(path), OLD, "{path}, protected {protected}");
        }
    }
}

#[test]
fn two_patches_that_are_both_noted_late_are_both_taken_back() {
    let project = project();
    project.write(".env", lines(&[]));
    project.turn("1", || {
        project.write(".env", lines(&[(1, "first"), (12, "second")]));
        for hunks in ["@@ -1,2 +1,2 @@\n-line 1\n+first\n line 2\n", "@@ -11,2 +11,2 @@\n line 11\n-line 12\n+second\n"]
        {
            project.protect("1", ".env");
            project.note("1", ".env", PatchChange::Updated(hunks.into()));
        }
    });
    project.rewind(&["1"]);
    assert_eq!(project.read(".env"), lines(&[]));
}

#[test]
fn added_deleted_and_moved_files_come_back() {
    let project = project();
    project.write(".env.gone", "gone\n");
    let before = project.files();
    project.turn("1", || {
        project.patch("1", ".env.new", "new\n");
        project.patch("1", "build/new", "new\n");
        project.patch("1", "build/3", "overwritten\n");
        project.remove(".env.gone");
        project.note("1", ".env.gone", PatchChange::Deleted("gone\n".into()));
        project.remove(".env");
        project.write(".env.moved", NEW);
        let change = PatchChange::Updated(format!("{HUNKS}\n\nMoved to: .env.moved"));
        let patch = [PatchedFile { path: ".env".into(), moved_to: Some(".env.moved".into()), change }];
        project.checkpoints.note_patch(THREAD, "1", &patch).unwrap();
    });
    project.rewind(&["1"]);
    assert_eq!(project.files(), before);
    assert_eq!(project.mode(".env.gone"), 0o600);
}

#[test]
fn a_file_overwritten_before_it_was_saved_is_named_and_not_deleted() {
    let project = project();
    project.turn("1", || {
        project.write(".env", NEW);
        project.patch("1", ".env", NEW);
    });
    assert_eq!(reasons(&project.rewind(&["1"]).not_restorable), [(".env", NotCovered::Ignored)]);
    assert_eq!(project.read(".env"), NEW);
}

#[test]
fn a_declined_patch_counts_only_where_it_was_written() {
    let project = project();
    project.turn("1", || {
        project.protect("1", ".env");
        project.protect("1", "build/1");
        project.protect("1", "build/2");
        project.write(".env", NEW);
        project.write("build/2", NEW);
    });
    let plan = project.rewind(&["1"]);
    assert_eq!(actions(&plan), [(".env", Action::Restore), ("build/2", Action::Restore)]);
    assert_eq!(reasons(&plan.not_restorable), []);
    assert_eq!(project.read(".env"), OLD);
}

#[test]
fn changes_by_command_and_outside_the_project_are_named() {
    let project = project();
    let outside = project.scratch.join("outside");
    project.turn("1", || {
        project.remove(".env");
        project.patch("1", "../outside", "text");
    });
    let expected = [(outside.to_str().unwrap(), NotCovered::Outside), (".env", NotCovered::Ignored)];
    assert_eq!(reasons(&project.rewind(&["1"]).not_restorable), expected);
    assert!(outside.exists());
}

#[test]
fn a_file_that_a_turn_stops_ignoring_is_not_deleted() {
    let project = project();
    let before = project.files();
    project.turn("1", || project.write(".gitignore", ""));
    assert_eq!(statuses(&project.review(&["1"])), [(".gitignore", FileStatus::Modified)]);
    project.rewind(&["1"]);
    assert_eq!(project.files(), before);
}

#[test]
fn a_file_that_a_turn_starts_ignoring_does_not_show_as_deleted() {
    let project = project();
    project.write("notes", "mine");
    project.turn("1", || project.write(".gitignore", ".env*\nbuild/\nnotes\n"));
    assert_eq!(statuses(&project.review(&["1"])), [(".gitignore", FileStatus::Modified)]);
    let plan = project.plan(&["1"]);
    assert_eq!((actions(&plan), reasons(&plan.not_restorable)), (vec![(".gitignore", Action::Restore)], vec![]));
}

#[test]
fn what_a_command_moved_out_of_an_ignored_place_is_not_deleted() {
    let project = project();
    project.turn("1", || {
        project.rename(".env", "settings");
        project.rename("build", "public");
    });
    assert_eq!(actions(&project.rewind(&["1"])), []);
    assert_eq!([project.read("settings"), project.read("public/1")], [OLD, OLD]);
}
