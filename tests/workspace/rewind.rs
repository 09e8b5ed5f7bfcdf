//! Planning, applying and undoing a rewind.

use std::fs;

use quire::workspace::*;

use crate::fixture::*;

#[test]
fn only_what_the_turns_changed_is_touched() {
    let project = Project::repository();
    project.write("edited", "old");
    project.write("deleted", "old");
    fs::create_dir(project.root.join("empty")).unwrap();
    project.turn("1", || project.write("earlier", "stays"));
    project.turn("2", || {
        project.patch("2", "edited", "new");
        project.remove("deleted");
        project.write("made/deep/file", "new");
        project.write("empty/file", "new");
    });
    project.write("mine", "stays");

    let plan = project.rewind(&["2"]);
    let expected = [
        ("deleted", Action::Restore),
        ("edited", Action::Restore),
        ("empty/file", Action::Delete),
        ("made/deep/file", Action::Delete),
    ];
    assert_eq!(actions(&plan), expected);
    assert_eq!(plan.files.iter().map(|file| file.by_patch).collect::<Vec<_>>(), [false, true, false, false]);
    assert_eq!(
        ["deleted", "edited", "earlier", "mine"].map(|path| project.read(path)),
        ["old", "old", "stays", "stays"]
    );
    assert!(project.has("empty") && !project.has("made"));
}

#[test]
fn edits_between_and_after_the_turns_are_kept() {
    let project = Project::folder();
    project.write("file", lines(&[]));
    project.turn("1", || project.write("file", lines(&[(1, "agent")])));
    project.write("file", lines(&[(1, "agent"), (4, "between\r")]));
    project.turn("2", || project.write("file", lines(&[(1, "agent"), (4, "between\r"), (8, "agent")])));
    project.write("file", lines(&[(1, "agent"), (4, "between\r"), (8, "agent")]) + "after");
    project.chmod("file", 0o750);

    assert_eq!(actions(&project.rewind(&["1", "2"])), [("file", Action::Merge)]);
    assert_eq!(project.read("file"), lines(&[(4, "between\r")]) + "after");
    assert_eq!(project.mode("file"), 0o750);
}

#[test]
fn an_edit_of_the_users_that_a_later_turn_overwrote_comes_back() {
    let project = Project::folder();
    project.write("file", lines(&[]));
    project.turn("1", || project.write("file", lines(&[(1, "agent")])));
    project.write("file", lines(&[(1, "agent"), (9, "mine")]));
    project.turn("2", || project.write("file", lines(&[])));
    project.rewind(&["1", "2"]);
    assert_eq!(project.read("file"), lines(&[(9, "mine")]));
}

#[test]
fn a_conflict_is_left_alone_even_when_included() {
    let project = Project::folder();
    project.write("text", "old\n");
    project.write("binary", lines(&[(6, "\0")]));
    project.turn("1", || {
        project.write("text", "agent\n");
        project.write("added", "agent\n");
        project.write("binary", lines(&[(1, "agent"), (6, "\0")]));
    });
    project.write("text", "mine\n");
    project.write("added", "agent\nmine\n");
    project.write("binary", lines(&[(1, "agent"), (6, "\0"), (12, "mine")]));
    let before = project.files();

    let mut plan = project.plan(&["1"]);
    assert_eq!(actions(&plan), ["added", "binary", "text"].map(|path| (path, Action::Conflict(Conflict::Edited))));
    plan.files.iter_mut().for_each(|file| file.included = true);
    project.apply(&plan);
    assert_eq!(project.files(), before);
}

#[test]
fn files_left_out_or_changed_since_the_preview_stay() {
    let project = Project::folder();
    project.turn("1", || ["a", "b", "c"].iter().for_each(|path| project.write(path, "agent")));
    let mut plan = project.plan(&["1"]);
    plan.files[0].included = false;
    project.write("b", "mine");
    assert_eq!(left_alone(&project.apply(&plan)), [("b", Conflict::ChangedMeanwhile)]);
    assert_eq!(["a", "b", "c"].map(|path| project.has(path)), [true, true, false]);
    assert_eq!(project.undo(), Outcome { changed: vec!["c".into()], left_alone: vec![] });
}

#[test]
fn what_another_thread_patched_meanwhile_is_left_out_by_default() {
    let project = Project::folder();
    let other_turn = |turn: &str, path: &str| {
        project.checkpoints.begin_turn("other", turn, &project.checkpoints.snapshot().unwrap()).unwrap();
        project.write(path, "theirs");
        let patch = [PatchedFile { path: path.into(), moved_to: None, change: PatchChange::Added("theirs".into()) }];
        project.checkpoints.note_patch("other", turn, &patch).unwrap();
    };
    other_turn("earlier", "ours");
    project.turn("1", || {
        project.write("ours", "agent");
        other_turn("meanwhile", "theirs");
    });
    let plan = project.rewind(&["1"]);
    let cautions: Vec<_> = plan.files.into_iter().map(|file| file.caution).collect();
    assert_eq!(cautions, [None, Some(Caution::OtherThread("other".into()))]);
    assert_eq!([project.read("ours"), project.read("theirs")], ["theirs", "theirs"]);
}

#[test]
fn a_turn_with_no_end_gives_up_only_its_patches_by_default() {
    let project = Project::folder();
    project.write("patched", lines(&[]));
    project.begin("1");
    project.patch("1", "patched", &lines(&[(1, "agent")]));
    project.write("patched", lines(&[(1, "agent"), (9, "mine")]));
    project.write("mine", "written after the kill");
    project.turn("2", || project.write("later", "agent"));

    let plan = project.rewind(&["outside", "1", "2"]);
    assert_eq!(plan.unrecorded_turns, ["outside"]);
    assert_eq!(plan.files[1].caution, Some(Caution::NoEnd));
    assert_eq!(project.read("patched"), lines(&[(9, "mine")]));
    assert!(project.has("mine") && !project.has("later"));
}

#[test]
fn files_folders_and_symlinks_swap_back() {
    let project = Project::repository();
    project.write("was-file", "file");
    project.write("was-folder/deep/file", "inner");
    project.link("was-link", "was-file");
    project.commit("first");
    let before = project.files();
    project.turn("1", || {
        ["was-file", "was-folder", "was-link"].iter().for_each(|path| project.remove(path));
        project.write("was-file/deep/file", "new");
        fs::create_dir(project.root.join("was-file/empty")).unwrap();
        project.write("was-folder", "new");
        project.write("was-link", "new");
    });
    let after = project.files();
    project.rewind(&["1"]);
    assert_eq!(project.files(), before);
    assert_eq!(left_alone(&project.undo()), []);
    assert_eq!(project.files(), after);
}

#[test]
fn a_folder_with_a_file_of_the_users_is_not_replaced() {
    let project = Project::folder();
    project.write("name", "file");
    project.turn("1", || {
        project.remove("name");
        project.write("name/agent", "new");
    });
    project.write("name/mine", "mine");
    assert_eq!(actions(&project.rewind(&["1"]))[0], ("name", Action::Conflict(Conflict::InTheWay)));
    assert_eq!(project.read("name/mine"), "mine");
}

#[test]
fn a_restore_never_writes_through_a_symlink() {
    for is_planned_first in [false, true] {
        let (project, outside) = (Project::folder(), Project::folder());
        ["folder/edited", "folder/deleted", "file"].iter().for_each(|path| project.write(path, "old"));
        project.turn("1", || {
            ["folder/edited", "folder/added", "file"].iter().for_each(|path| project.write(path, "new"));
            project.remove("folder/deleted");
        });
        ["edited", "added"].iter().for_each(|path| outside.write(path, "new"));
        let (early_plan, before) = (project.plan(&["1"]), outside.files());
        project.remove("folder");
        project.link("folder", &outside.root);
        project.remove("file");
        project.link("file", outside.root.join("edited"));
        let links = project.files();

        project.apply(&if is_planned_first { early_plan } else { project.plan(&["1"]) });
        assert_eq!((outside.files(), project.files()), (before, links));
    }
}

#[test]
fn a_symlink_that_a_turn_put_in_place_of_a_folder_is_replaced() {
    let (project, outside) = (Project::repository(), Project::folder());
    project.write("folder/file", "ours");
    project.commit("first");
    outside.write("file", "outside");
    project.turn("1", || {
        project.remove("folder");
        project.link("folder", &outside.root);
    });
    project.rewind(&["1"]);
    assert_eq!([project.read("folder/file"), outside.read("file")], ["ours", "outside"]);
}

#[test]
fn a_renamed_file_is_kept_where_its_old_name_is_taken() {
    let project = Project::folder();
    project.write("old", "my work");
    project.turn("1", || project.rename("old", "new"));
    project.write("old", "something else");
    assert_eq!(project.rewind(&["1"]).files[0].caution, Some(Caution::OnlyCopy));
    assert_eq!(project.read("new"), "my work");
}

#[test]
fn an_undo_keeps_text_that_cannot_be_moved_back() {
    let project = Project::folder();
    project.write("source", "my work\n");
    project.write("target", "old\n");
    project.turn("1", || project.rename("source", "target"));
    project.rewind(&["1"]);
    project.write("target", "edited\n");
    assert_eq!(left_alone(&project.undo()), [("source", Conflict::OnlyCopy), ("target", Conflict::Edited)]);
    assert_eq!(project.read("source"), "my work\n");
}

#[test]
fn private_files_come_back_private() {
    let project = Project::folder();
    for path in ["deleted", "edited"] {
        project.write(path, "secret");
        project.chmod(path, 0o600);
    }
    project.turn("1", || {
        project.remove("deleted");
        project.write("edited", "new");
    });
    project.rewind(&["1"]);
    assert_eq!([project.mode("deleted"), project.mode("edited")], [0o600; 2]);
}

#[test]
fn turns_whose_files_were_rewound_can_be_rewound_again() {
    let project = Project::folder();
    project.write("file", "0\n");
    ["1", "2", "3"].iter().for_each(|turn| project.turn(turn, || project.write("file", format!("{turn}\n"))));
    project.rewind(&["2", "3"]);
    assert_eq!(actions(&project.plan(&["2", "3"])), []);
    project.rewind(&["1", "2", "3"]);
    assert_eq!(project.read("file"), "0\n");
}

#[test]
fn undo_keeps_later_edits_and_goes_back_one_rewind_at_a_time() {
    let project = Project::folder();
    project.write("file", lines(&[]));
    project.turn("1", || project.write("file", lines(&[(1, "one")])));
    project.turn("2", || project.write("file", lines(&[(1, "one"), (5, "two")])));
    project.rewind(&["2"]);
    project.rewind(&["1"]);
    project.write("file", lines(&[(9, "mine")]));

    assert_eq!(actions(&project.checkpoints.plan_undo(THREAD).unwrap()), [("file", Action::Merge)]);
    project.undo();
    assert_eq!(project.read("file"), lines(&[(1, "one"), (9, "mine")]));
    project.write("file", lines(&[(1, "one"), (5, "clash"), (9, "mine")]));
    assert_eq!(left_alone(&project.undo()), [("file", Conflict::Edited)]);
    assert_eq!(project.read("file"), lines(&[(1, "one"), (5, "clash"), (9, "mine")]));
    assert!(matches!(project.checkpoints.undo_rewind(THREAD), Err(CheckpointError::NothingToUndo)));
}

#[test]
fn the_journal_carries_the_conversations_part() {
    let project = Project::folder();
    let checkpoints = &project.checkpoints;
    checkpoints.apply_rewind(THREAD, &RewindPlan::default(), &"planned").unwrap();
    assert_eq!(project.stage(), Some(RewindStage::FilesRestored));
    checkpoints.set_rewind_payload(THREAD, &"done").unwrap();
    checkpoints.complete_rewind(THREAD).unwrap();
    assert_eq!(project.stage(), Some(RewindStage::Complete));
    assert!(checkpoints.last_rewind::<String>("other").unwrap().is_none());

    checkpoints.undo_rewind(THREAD).unwrap();
    let last = checkpoints.last_rewind::<String>(THREAD).unwrap().unwrap();
    assert_eq!((last.stage, last.payload.as_str()), (RewindStage::FilesUndone, "done"));
    checkpoints.complete_rewind(THREAD).unwrap();
    assert_eq!(project.stage(), None);
}
