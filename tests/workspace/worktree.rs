//! Making a worktree, bringing its work back, and removing it.

use std::fs;
use std::path::Path;

use quire::workspace::*;

use crate::fixture::*;

fn project() -> Project {
    let project = Project::repository();
    project.write(".gitignore", ".env\n");
    ["a", "b", "inner/c"].iter().for_each(|path| project.write(path, lines(&[])));
    project.commit("first");
    project
}

fn create(project: &Project, carry_edits: bool) -> Worktree {
    Worktree::create(&project.root, &project.scratch.join("trees/one"), "quire/one", carry_edits).unwrap().worktree
}

fn write(worktree: &Worktree, path: &str, text: &str) {
    fs::write(worktree.folder.join(path), text).unwrap();
}

#[test]
fn a_worktree_starts_clean_and_is_recognised() {
    let project = project();
    assert!(!has_uncommitted_edits(&project.root).unwrap());
    project.write("untracked", "text");
    project.write(".git/hooks/post-checkout", "#!/bin/sh\ntouch sprung\n");
    project.chmod(".git/hooks/post-checkout", 0o755);
    assert!(has_uncommitted_edits(&project.root).unwrap());

    let new = Worktree::create(&project.root.join("inner"), &project.scratch.join("tree"), "side", false).unwrap();
    assert_eq!(new.cwd, project.scratch.join("tree/inner"));
    assert_eq!((branch(&new.cwd).unwrap().as_str(), &new.worktree.origin), ("side", &project.root));
    assert!(!has_uncommitted_edits(&new.cwd).unwrap());
    assert_eq!((Worktree::find(&new.cwd), Worktree::find(&project.root)), (Some(new.worktree.clone()), None));

    assert!(!new.worktree.remove(false).unwrap());
    assert_eq!((new.cwd.exists(), local_branches(&project.root).unwrap().len()), (false, 1));
}

#[test]
fn a_failed_creation_leaves_nothing_behind() {
    let project = project();
    project.write("../taken/file", "mine");
    for (folder, branch) in [("taken", "new"), ("free", "main"), ("free", "--force")] {
        assert!(Worktree::create(&project.root, &project.scratch.join(folder), branch, false).is_err());
    }
    assert_eq!((project.has("../free"), local_branches(&project.root).unwrap().len()), (false, 1));
    let empty = Project::repository();
    let result = Worktree::create(&empty.root, &empty.scratch.join("tree"), "side", false);
    assert!(matches!(result, Err(CheckpointError::NoCommit)));
}

#[test]
fn edits_are_carried_along_and_the_original_stays() {
    let project = project();
    project.write("a", "staged");
    project.write("new", "staged");
    project.git("add a new");
    project.git("rm b");
    project.write("a", "staged, then edited");
    project.write("untracked/file", "text");
    project.link("link", "a");
    let (status, before) = (project.git("status --short"), project.files());
    let index = fs::read(project.root.join(".git/index")).unwrap();

    let worktree = create(&project, true);
    assert_eq!(fs::read(project.root.join(".git/index")).unwrap(), index);
    assert_eq!([files(&worktree.folder), project.files()], [before.clone(), before]);
    assert_eq!(git(&worktree.folder, "status --short"), status);
    assert_eq!(git(&worktree.folder, "show :a"), "staged");
    assert!(worktree.unmerged().unwrap().is_empty());
}

#[test]
fn work_comes_back_beside_the_edits_made_in_the_origin() {
    let project = project();
    project.write("a", lines(&[(1, "carried")]));
    let worktree = create(&project, true);
    write(&worktree, "a", &lines(&[(1, "carried, then reworked")]));
    write(&worktree, "b", &lines(&[(1, "agent")]));
    git(&worktree.folder, "commit -am work");
    write(&worktree, "new", "uncommitted");
    fs::remove_file(worktree.folder.join("inner/c")).unwrap();
    project.write("a", lines(&[(1, "carried"), (9, "mine")]));
    project.write("b", lines(&[(1, "mine")]));

    assert_eq!(left_alone(&worktree.bring_back().unwrap()), [("b", Conflict::Edited)]);
    assert_eq!(project.read("a"), lines(&[(1, "carried, then reworked"), (9, "mine")]));
    assert_eq!([project.read("b"), project.read("new")], [lines(&[(1, "mine")]), "uncommitted".into()]);
    assert!(!project.has("inner"));
    assert_eq!(worktree.unmerged().unwrap().files, [Path::new("b")]);

    project.write("b", lines(&[]));
    write(&worktree, "new", "more work");
    assert_eq!(worktree.bring_back().unwrap().changed, ["b", "new"].map(Path::new));
    assert!(worktree.remove(false).unwrap(), "the branch has a commit of its own");
    assert_eq!(project.git("log -1 --format=%s quire/one"), "work\n");
}

#[test]
fn carried_edits_that_the_origin_dropped_are_not_lost() {
    let project = project();
    project.write("a", lines(&[(1, "carried")]));
    project.write("b", lines(&[(1, "carried"), (9, "carried too")]));
    let worktree = create(&project, true);
    project.git("checkout a");
    project.write("b", lines(&[(1, "carried")]));
    assert_eq!(worktree.unmerged().unwrap().files, ["a", "b"].map(Path::new));
    worktree.bring_back().unwrap();
    assert_eq!([project.read("a"), project.read("b")], [lines(&[(1, "carried")]), lines(&[(1, "carried")])]);
}

#[test]
fn unmerged_work_is_removed_only_by_force() {
    let kinds: [fn(&Worktree); 4] = [
        |worktree| write(worktree, "untracked", "work"),
        |worktree| write(worktree, ".env", "ignored"),
        |worktree| {
            git(&worktree.folder, "checkout --detach");
            git(&worktree.folder, "commit --allow-empty -m loose");
        },
        |worktree| {
            write(worktree, "a", "only staged");
            git(&worktree.folder, "add a");
            write(worktree, "a", &lines(&[]));
        },
    ];
    for work in kinds {
        let project = project();
        let worktree = create(&project, false);
        work(&worktree);
        assert!(matches!(worktree.remove(false), Err(CheckpointError::UnmergedWork(_))));
        assert!(worktree.folder.exists());
        worktree.remove(true).unwrap();
        assert!(!worktree.folder.exists());
    }
}
