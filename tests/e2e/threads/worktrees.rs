//! `--worktree` and `/worktree`.

use std::path::PathBuf;

use super::*;

fn with_edits() -> Scene {
    let scene = Scene::new();
    scene.commit(&[("a.txt", "committed\n")]);
    scene.write("a.txt", "edited\n");
    scene.model.on("work", [run("cp a.txt b.txt"), say("Copied.")]);
    scene
}

fn worktrees(scene: &Scene) -> Vec<PathBuf> {
    let folders = std::fs::read_dir(scene.root.join("data/quire/worktrees")).into_iter().flatten();
    folders.map(|folder| folder.unwrap().path()).collect()
}

#[test]
fn a_thread_moves_to_a_worktree_and_brings_its_work_back() {
    let scene = with_edits();
    scene.model.on("trespass", [run(format!("touch {}/c.txt 2>&-; true", scene.project.display())), say("Tried.")]);
    let terminal = scene.open(&["hello"]);
    terminal.expect_idle("Okay.");
    terminal.submit("/worktree").expect_question("Carry your uncommitted edits along?").snapshot("worktree_offer");
    confirm(&terminal, "Carry them along");
    terminal.expect_regex("left · quire/");
    terminal.submit("work").expect_idle("Copied.");
    terminal.submit("trespass").expect_idle("Tried.");
    let folder = worktrees(&scene).pop().unwrap();
    assert_eq!(scene.read(folder.join("b.txt")), "edited\n");
    assert!(!scene.exists("b.txt") && !scene.exists("c.txt"));
    let thread = listed_as(&scene, "done");
    assert_eq!(thread["cwd"], folder.to_str().unwrap());
    leave(&scene, terminal);

    let terminal = scene.open(&["resume", &id_of(&thread)]);
    terminal.submit("/worktree").choose("Bring it back and remove");
    terminal.expect("Removed the worktree.");
    terminal.expect("left · main");
    assert_eq!((scene.read("a.txt"), scene.read("b.txt")), ("edited\n".into(), "edited\n".into()));
    assert!(worktrees(&scene).is_empty() && scene.git(&["branch"]) == "* main\n");
    terminal.submit("trespass");
    eventually("it works in the project again", || scene.exists("c.txt"));
    terminal.expect_that(|screen| screen.contains("/ commands"));
    leave(&scene, terminal);
}

#[test]
fn unmerged_work_goes_only_when_the_user_says_so() {
    let scene = with_edits();
    let terminal = scene.quire(&["--worktree", "work"]);
    terminal.expect("Copy your uncommitted edits");
    terminal.submit("n").expect_idle("Copied.");
    let copy = worktrees(&scene)[0].join("b.txt");
    assert_eq!(scene.read(&copy), "committed\n");
    scene.write("b.txt", "in the way\n");
    terminal.submit("/worktree").choose("Bring it back and remove");
    assert!(terminal.expect_question("Delete work that exists only here?").contains("Not brought back: b.txt"));
    confirm(&terminal, "Keep the worktree");
    terminal.expect_gone("Delete work");
    assert!(copy.exists());
    terminal.submit("/worktree").choose("Remove");
    terminal.choose("Delete it");
    terminal.expect("left · main");
    assert!(!copy.exists() && scene.read("b.txt") == "in the way\n");
    leave(&scene, terminal);
}

#[test]
fn in_the_background_edits_are_carried_only_when_asked_and_ending_keeps_the_worktree() {
    for (flag, copied) in [("--worktree", "committed\n"), ("--worktree=carry", "edited\n")] {
        let scene = with_edits();
        let started = scene.run(&["start", flag, "work"]);
        assert_eq!(started.stderr.contains("stay behind"), flag == "--worktree", "{started:?}");
        let id = started.success();
        scene.run(&["wait", id.trim()]).success();
        assert!(scene.run(&["end", id.trim()]).stderr.contains("worktree is kept"));
        assert_eq!(scene.read(worktrees(&scene)[0].join("b.txt")), copied);
        scene.expect_no_processes();
    }
}

#[test]
fn a_mistake_leaves_no_worktree() {
    let scene = with_edits();
    assert_eq!(scene.run(&["start", "--worktree", "--profile", "none", "work"]).code, 2);
    assert!(worktrees(&scene).is_empty());
    let refused = Scene::builder().without_git().build().run(&["start", "--worktree", "work"]);
    assert!(refused.code == 1 && refused.stderr.contains("git repository"), "{refused:?}");
}
