//! Facts about the user's repository.

use quire::workspace::*;

use crate::fixture::*;

#[test]
fn the_branch_and_root_are_found_in_subfolders_worktrees_and_detached_heads() {
    let project = Project::folder();
    std::fs::create_dir(project.root.join(".git")).unwrap();
    assert_eq!((branch(&project.root), repository_root(&project.root)), (None, None));
    project.git("init -b feature/x");
    project.write("inner/file", "text");
    let inner = project.root.join("inner");
    assert_eq!((branch(&inner), repository_root(&inner)), (Some("feature/x".into()), Some(project.root.clone())));

    project.commit("first");
    project.git("worktree add -b side ../side");
    assert_eq!(branch(&project.scratch.join("side/inner")).unwrap(), "side");
    project.git("checkout --detach");
    assert_eq!(branch(&inner).unwrap(), project.git("rev-parse HEAD")[..7]);
}

#[test]
fn branches_and_commits_are_listed() {
    let project = Project::repository();
    assert_eq!(recent_commits(&project.root, 5).unwrap(), []);
    for name in ["first", "second", "third"] {
        project.write(name, name);
        project.commit(name);
    }
    project.git("branch side HEAD~");
    let commits = recent_commits(&project.root, 2).unwrap();
    assert_eq!(commits.iter().map(|commit| commit.subject.as_str()).collect::<Vec<_>>(), ["third", "second"]);
    let branch = |name: &str, is_current, tip: &Commit| Branch { name: name.into(), is_current, tip: tip.clone() };
    let expected = [branch("main", true, &commits[0]), branch("side", false, &commits[1])];
    assert_eq!(local_branches(&project.root).unwrap(), expected);
}

#[test]
fn the_base_of_a_clone_is_the_default_branch_of_its_origin() {
    let project = Project::folder();
    project.git("init -b release");
    project.write("file", "text");
    project.commit("first");
    project.git("clone . ../clone");
    assert_eq!(base_branch(&project.scratch.join("clone")).unwrap(), "origin/release");
}
