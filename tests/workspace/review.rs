//! The files, sides and patch of each scope.

use quire::workspace::*;

use crate::fixture::*;

fn texts(review: &Review, index: usize) -> [String; 2] {
    let Sides { old, new } = review.sides(&review.files[index]).unwrap();
    [old, new].map(|side| String::from_utf8(side.unwrap().bytes).unwrap())
}

fn with_every_kind_of_file() -> Project {
    let project = Project::repository();
    project.write("binary", b"\0old");
    project.write("deleted", "gone\nfor good\n");
    project.write("mode", "#!/bin/sh\n");
    project.write("modified", "one\r\ntwo");
    project.write("old-name", lines(&[]));
    project.commit("first");
    project
}

fn change_every_kind_of_file(project: &Project) {
    project.write("added", "new\n");
    project.write("binary", b"\0new\xff");
    project.remove("deleted");
    project.chmod("mode", 0o755);
    project.write("modified", "one\r\n2\r\n3");
    project.remove("old-name");
    project.write("renamed", lines(&[(3, "edited")]));
}

#[test]
fn each_kind_of_change_has_its_status_and_totals() {
    let project = with_every_kind_of_file();
    project.turn("1", || {
        change_every_kind_of_file(&project);
        project.note("1", "added", PatchChange::Added("new\n".into()));
    });
    let (turn, uncommitted) = (project.review(&["1"]), project.checkpoints.review(&Scope::Uncommitted).unwrap());
    for review in [&turn, &uncommitted] {
        let summary = |file: &ChangedFile| (file.status.clone(), file.lines.map(|lines| (lines.added, lines.removed)));
        let expected = [
            (FileStatus::Added, Some((1, 0))),
            (FileStatus::Modified, None),
            (FileStatus::Deleted, Some((0, 2))),
            (FileStatus::ModeChanged, Some((0, 0))),
            (FileStatus::Modified, Some((2, 1))),
            (FileStatus::Renamed { from: "old-name".into() }, Some((1, 1))),
        ];
        assert_eq!(review.files.iter().map(summary).collect::<Vec<_>>(), expected);
        assert_eq!(review.totals(), LineTotals { added: 4, removed: 4 });
        assert!(review.files[1].is_binary());
        assert_eq!(review.files[3].kinds(), (Some(FileKind::Regular), Some(FileKind::Executable)));
        assert_eq!(texts(review, 4), ["one\r\ntwo", "one\r\n2\r\n3"]);
        assert_eq!(review.contents(&review.files).unwrap()[2].new, None);
    }
    assert_eq!(turn.files.iter().filter(|file| file.by_patch).collect::<Vec<_>>(), [&turn.files[0]]);
    assert_eq!(turn.files[4].fingerprint(), uncommitted.files[4].fingerprint());
}

#[test]
fn git_apply_accepts_the_patch() {
    let (project, copy) = (with_every_kind_of_file(), with_every_kind_of_file());
    project.turn("1", || change_every_kind_of_file(&project));
    project.turn("2", || {
        project.link("link", "added");
        project.write("empty", "");
        odd_names().into_iter().filter(|name| *name != "git~1").for_each(|name| project.write(name, "odd\n"));
    });
    std::fs::write(copy.scratch.join("patch"), project.review(&["1", "2"]).patch().unwrap()).unwrap();
    copy.git("apply ../patch");
    assert_eq!(copy.files(), project.files());
}

#[test]
fn a_running_turn_is_compared_with_the_present() {
    let project = Project::folder();
    project.begin("1");
    assert_eq!(project.review(&["1"]).patch().unwrap(), b"");
    project.write("a", "a");
    assert_eq!(project.review(&["1"]).files.len(), 1);
    project.write("b", "b");
    assert_eq!(project.review(&["1"]).files.len(), 2);

    // Once a later turn has begun, this one must have been cut short.
    project.turn("2", || project.write("c", "c"));
    let review = project.review(&["unknown", "1"]);
    assert_eq!((review.files.len(), review.unrecorded_turns), (2, vec!["unknown".to_owned()]));
}

#[test]
fn the_whole_thread_leaves_out_edits_made_between_turns() {
    let project = Project::folder();
    project.write("apart", lines(&[]));
    project.write("tangled", "old\n");
    project.turn("1", || {
        project.write("apart", lines(&[(1, "agent")]));
        project.write("tangled", "agent\n");
        project.write("temporary", "agent\n");
    });
    project.write("apart", lines(&[(1, "agent"), (5, "mine")]));
    project.write("tangled", "mine\n");
    project.write("mine", "mine\n");
    project.turn("2", || {
        project.write("apart", lines(&[(1, "agent"), (5, "mine"), (9, "agent")]));
        project.write("tangled", "mine\nagent\n");
        project.remove("temporary");
    });

    let review = project.review(&["1", "2"]);
    assert_eq!(statuses(&review), [("apart", FileStatus::Modified), ("tangled", FileStatus::Modified)]);
    assert_eq!(texts(&review, 0), [lines(&[(5, "mine")]), project.read("apart")]);
    assert_eq!([review.files[0].includes_other_edits, review.files[1].includes_other_edits], [false, true]);
}

#[test]
fn uncommitted_changes_need_a_repository_but_no_commit() {
    let folder = Project::folder();
    assert!(matches!(folder.checkpoints.review(&Scope::Uncommitted), Err(CheckpointError::NotARepository(_))));
    let project = Project::repository();
    project.write("staged", "a");
    project.git("add staged");
    project.write("untracked", "b");
    project.write("nested/file", "c");
    git(&project.root.join("nested"), "init");
    let review = project.checkpoints.review(&Scope::Uncommitted).unwrap();
    assert_eq!(statuses(&review), [("staged", FileStatus::Added), ("untracked", FileStatus::Added)]);
    assert_eq!(reasons(&review.not_covered), [("nested", NotCovered::NestedRepository)]);
}

#[test]
fn line_endings_that_git_converts_are_no_change() {
    let project = Project::repository();
    project.write(".gitattributes", "*.bat text eol=crlf\n");
    ["edited.bat", "same.bat"].iter().for_each(|path| project.write(path, "one\r\ntwo\r\n"));
    project.write("plain", "one\n");
    project.commit("first");
    project.remove("same.bat");
    project.write("same.bat", "one\r\ntwo\r\n");
    project.write("edited.bat", "one\r\n2\r\n");
    project.write("plain", "one\r\n");
    let review = project.checkpoints.review(&Scope::Uncommitted).unwrap();
    assert_eq!(statuses(&review), [("edited.bat", FileStatus::Modified), ("plain", FileStatus::Modified)]);
    assert_eq!(texts(&review, 0), ["one\r\ntwo\r\n", "one\r\n2\r\n"]);
}

#[test]
fn a_branch_is_compared_with_where_it_left_its_nearest_base() {
    let project = Project::repository();
    let commit = |name: &str| {
        project.write(name, name);
        project.commit(name);
    };
    let review = |base: Option<&str>| project.checkpoints.review(&Scope::Branch { base: base.map(str::to_owned) });
    commit("first");
    assert!(matches!(review(None), Err(CheckpointError::NoBase)));
    project.git("checkout -b develop");
    commit("developed");
    project.git("branch feature");
    commit("later");
    project.git("checkout feature");
    commit("committed");
    project.write("uncommitted", "text");

    let found = review(None).unwrap();
    assert_eq!(found.base.as_deref(), Some("develop"));
    assert_eq!(statuses(&found), [("committed", FileStatus::Added), ("uncommitted", FileStatus::Added)]);
    assert_eq!(review(Some("main")).unwrap().files.len(), 3);
    assert!(matches!(review(Some("--all")), Err(CheckpointError::UnknownBase(_))));
}
