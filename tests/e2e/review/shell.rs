//! `quire diff` and `quire rewind`.

use serde_json::json;

use super::*;

#[test]
fn git_applies_the_patch_of_a_thread_and_of_a_turn() {
    let scene = Scene::new();
    let thread = two_turns(&scene);
    for (arguments, expected, has_b) in [
        (&["diff", &thread][..], numbered(&[(5, "five"), (30, "thirty")]), true),
        (&["diff", &thread[..20], "--turn", "1"], numbered(&[(5, "five")]), false),
    ] {
        let patch = scene.home.join("changes.patch");
        scene.write(&patch, scene.run(arguments).success());
        scene.git(&["stash", "--include-untracked"]);
        scene.git(&["apply", patch.to_str().unwrap()]);
        assert_eq!((scene.read("a.txt"), scene.exists("b.txt")), (expected, has_b));
    }
    for (arguments, code, said) in [
        (&["diff", &thread, "--turn", "3"][..], 1, "there is no turn 3: the thread has 2 turns"),
        (&["diff", "nothing"], 1, "there is no thread nothing"),
        (&["rewind", &thread, "--turns", "3"], 1, "cannot go back 3 turns: the thread has 2"),
        (&["rewind", &thread, "--undo"], 1, "no rewind to undo"),
        (&["rewind", &thread, "--files", "--chat"], 2, "cannot be used with"),
    ] {
        let finished = scene.run(arguments);
        assert!(finished.code == code && finished.stderr.contains(said), "{finished:?}");
    }
    scene.expect_no_processes();
}

#[test]
fn rewinds_are_previewed_made_and_undone_one_by_one_on_the_same_id() {
    let scene = Scene::new();
    let thread = two_turns(&scene);
    scene.app_server().request("thread/name/set", json!({ "threadId": thread, "name": "cart" }));
    let rewind = |arguments: &[&str]| scene.run(&[&["rewind", "cart"], arguments].concat()).success();
    let expected = "Rewind the files and the conversation to before:\n  turn 2  beta\n\nFiles:\n  \
        restore  a.txt  (patched by the agent)\n  delete   b.txt  (changed by a command, or by you meanwhile)\n\n\
        Nothing was changed. Add --yes to rewind.\n";
    assert_eq!(rewind(&[]), expected);
    assert!(scene.exists("b.txt"));
    assert!(rewind(&["--yes"]).contains("Rewound 1 turn of the conversation and 2 files."));
    assert!(rewind(&["--yes"]).contains("turn 1  alpha"));
    assert_eq!(scene.read("a.txt"), numbered(&[]));
    rewind(&["--undo"]);
    assert_eq!(scene.read("a.txt"), numbered(&[(5, "five")]));
    rewind(&["--undo"]);
    assert!(scene.run(&["diff", &thread, "--turn", "2"]).success().contains("+thirty"));

    rewind(&["--files", "--yes"]);
    assert!(!scene.exists("b.txt"));
    rewind(&["--undo"]);
    rewind(&["--chat", "--turns", "2", "--yes"]);
    assert!(scene.exists("b.txt"));
    rewind(&["--undo"]);
    scene.expect_no_processes();
    assert_eq!(remembered(&scene, &scene.open(&["resume", &thread])), ["alpha", "beta"]);
}

#[test]
fn the_picked_policy_and_the_model_outlast_a_rewind() {
    let scene = Scene::builder().codex_config("sandbox_mode = 'read-only'").build();
    let mut terminal = scene.open(&["--policy", "auto", "--model", DIRECT_TOOLS_MODEL, "--effort", "high"]);
    take_turn(&scene, &terminal, "alpha", []);
    take_turn(&scene, &terminal, "beta", []);
    let thread = terminal.quit();
    for step in ["--yes", "--undo"] {
        scene.run(&["rewind", &thread, step]).success();
        let mut terminal = scene.open(&["resume", &thread]);
        terminal.expect("GPT-5.5 high · Sandboxed auto");
        terminal.quit();
    }
}

#[test]
fn a_thread_that_is_open_in_another_terminal_follows() {
    let scene = Scene::new();
    let thread = two_turns(&scene);
    let terminal = scene.open(&["resume", &thread, "--policy", "ask"]);
    terminal.expect("Ask permissions");
    scene.run(&["rewind", &thread, "--yes"]).success();
    terminal.expect_that(|screen| screen.contains("did alpha") && !screen.contains("did beta"));
    scene.run(&["rewind", &thread, "--undo"]).success();
    terminal.expect_idle("did beta");
    assert_eq!(remembered(&scene, &terminal), ["alpha", "beta"]);
    terminal.expect("Ask permissions");
}

#[test]
fn a_turn_made_outside_quire_is_named_and_a_thread_held_elsewhere_is_left_alone() {
    let scene = Scene::new();
    let thread = two_turns(&scene);
    plan_turn(&scene, "gamma", [run("echo theirs > c.txt")]);
    let mut other = scene.app_server();
    other.request("thread/resume", json!({ "threadId": thread, "excludeTurns": true }));
    other.turn(&thread, "gamma");
    assert!(
        scene.run(&["diff", &thread]).stderr.contains("Not in the patch: turn 3: no checkpoint (made outside Quire")
    );
    let refused = scene.run(&["rewind", &thread, "--turns", "2", "--yes"]);
    assert!(refused.stdout.contains("Cannot be restored: turn 3: no checkpoint"), "{refused:?}");
    assert!(refused.code == 1 && refused.stderr.contains("another program has the thread open"), "{refused:?}");
    assert!(scene.exists("b.txt"));
}

/// Kills `quire rewind` once it has restored the files, while it waits for a Codex that is stopped.
fn kill_midway(scene: &Scene, thread: &str) {
    let pause = r#"case "$*" in *fast-import*) touch "$0.paused"; until [ -e "$0.go" ]; do sleep 0.01; done;; esac"#;
    scene.install_script("git", &format!("{pause}\nPATH=${{PATH#*:}} exec git \"$@\""));
    let mut rewind = scene.command(&["rewind", thread, "--yes"]).spawn().unwrap();
    eventually("the rewind saves the files", || scene.bin.join("git.paused").exists());
    let codex = scene.server();
    codex.signal(Signal::STOP);
    scene.write(scene.bin.join("git.go"), "");
    eventually("a file is restored", || !scene.exists("b.txt"));
    rewind.kill().unwrap();
    rewind.wait().unwrap();
    codex.signal(Signal::CONT);
    scene.expect_no_processes();
}

#[test]
fn a_killed_rewind_is_undone_from_the_shell() {
    let scene = Scene::new();
    let thread = two_turns(&scene);
    kill_midway(&scene, &thread);
    assert!(scene.run(&["rewind", &thread]).success().contains("was cut short"));
    scene.run(&["rewind", &thread, "--undo"]).success();
    assert_eq!((scene.read("a.txt"), scene.read("b.txt")), (numbered(&[(5, "five"), (30, "thirty")]), "made\n".into()));
    assert_eq!(remembered(&scene, &scene.open(&["resume", &thread])), ["alpha", "beta"]);
}

#[test]
fn a_killed_rewind_is_told_of_on_the_screen_and_finished_there() {
    let scene = Scene::new();
    let thread = two_turns(&scene);
    kill_midway(&scene, &thread);
    let terminal = scene.open(&["resume", &thread]);
    terminal.expect("A rewind of this thread was cut short");
    terminal.submit("/rewind").expect("❯ Finish the rewind");
    confirm(&terminal).expect("› beta");
    assert_eq!(scene.read("a.txt"), numbered(&[(5, "five")]));
    assert_eq!(remembered(&scene, terminal.press(Key::ctrl('u'))), ["alpha"]);
}
