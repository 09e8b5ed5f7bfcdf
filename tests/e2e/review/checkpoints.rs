use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::*;

/// The mode and the bytes of each file below a folder, or its target if it is a symlink.
fn tree(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let mode = path.symlink_metadata().unwrap().permissions().mode();
        match fs::read_link(&path) {
            Ok(target) => drop(files.insert(path, (mode, target.into_os_string().into_encoded_bytes()))),
            Err(_) if path.is_dir() => files.extend(tree(&path)),
            Err(_) => drop(files.insert(path.clone(), (mode, fs::read(path).unwrap()))),
        }
    }
    files
}

#[test]
fn every_byte_comes_back_and_the_repository_is_never_touched() {
    let scene = Scene::new();
    scene.commit(&[(".gitattributes", "* text eol=lf\n"), (".gitignore", ".env\n"), ("tool", "#!/bin/sh\n")]);
    scene.git(&["init", "nested"]);
    for (path, bytes) in [
        ("dos.txt", "a\r\nb\r\n"),
        ("bin", "\0\u{1}"),
        ("-odd \"name\"\n", "x"),
        (".env", "KEY=1\n"),
        ("nested/in", "1"),
    ] {
        scene.write(path, bytes);
    }
    symlink("dos.txt", scene.project.join("link")).unwrap();
    scene.git(&["add", "bin"]);
    let before = tree(&scene.project);
    let commands =
        "echo c > dos.txt; echo 2 > nested/in; rm bin ./-odd*; chmod +x tool; ln -sf tool link; mkdir d; echo > d/new";
    plan_turn(&scene, "go", [run(commands), patch("*** Update File: .env\n@@\n-KEY=1\n+KEY=2")]);
    // With the prompt on the command line, the first edit comes as early as it can.
    let mut terminal = scene.quire(&["go"]);
    terminal.expect_idle("did go");
    let (thread, after) = (terminal.quit(), tree(&scene.project));
    assert_eq!((scene.read("dos.txt"), scene.read(".env")), ("c\n".into(), "KEY=2\n".into()));
    scene.run(&["rewind", &thread, "--yes"]).success();
    assert_eq!(tree(&scene.project), before);
    scene.run(&["rewind", &thread, "--undo"]).success();
    assert_eq!(tree(&scene.project), after);
}

#[test]
fn a_plain_folder_is_covered_and_no_restore_follows_a_symlink() {
    let scene = Scene::builder().without_git().build();
    scene.write("dir/file", "old\n");
    scene.write("other", "old\n");
    let thread = run_turn(&scene, None, "go", [run("echo new | tee dir/file other")]);
    fs::rename(scene.project.join("dir"), scene.home.join("elsewhere")).unwrap();
    symlink(scene.home.join("elsewhere"), scene.project.join("dir")).unwrap();
    assert!(scene.run(&["rewind", &thread, "--files", "--yes"]).success().contains("Left alone: dir/file"));
    assert_eq!((scene.read("other"), scene.read("dir/file")), ("old\n".into(), "new\n".into()));
    assert!(!scene.exists(".git"));
}

#[test]
fn a_users_own_command_is_no_turn_and_its_edits_stay() {
    let scene = Scene::new();
    let thread = two_turns(&scene);
    let mut terminal = scene.open(&["resume", &thread]);
    terminal.submit("$ echo mine > c.txt; echo wr''itten").expect_idle("written");
    terminal.quit();
    let said = scene.run(&["rewind", &thread, "--yes"]).success();
    assert!(said.contains("turn 2  beta") && !said.contains("Cannot"), "{said}");
    assert!(scene.exists("c.txt") && !scene.exists("b.txt"));
}

#[test]
fn a_home_folder_gets_no_checkpoints_and_its_conversation_still_rewinds() {
    let scene = Scene::new();
    plan_turn(&scene, "go", []);
    let mut terminal = scene.quire(&["--cd", scene.home.to_str().unwrap(), "go"]);
    terminal.choose("Not now");
    assert!(terminal.expect_idle("did go").contains("Files cannot be reviewed or rewound here"));
    let said = scene.run(&["rewind", &terminal.quit(), "--yes"]).success();
    assert!(said.contains("turn 1: no checkpoint") && said.contains("Rewound 1 turn"), "{said}");
}

#[test]
fn what_a_hook_writes_after_the_last_answer_belongs_to_the_turn() {
    let scene = Scene::new();
    let hook = serde_json::json!({ "hooks": [{ "type": "command", "command": "sleep 0.02; echo tidy > hooked.txt" }] });
    scene.write(".codex/hooks.json", serde_json::json!({ "hooks": { "Stop": [hook] } }).to_string());
    let mut terminal = scene.open(&[]);
    terminal.submit("/hooks").expect("not trusted");
    confirm(&terminal).choose("Trust it");
    terminal.expect("● on");
    terminal.press(Key::ESC).expect_gone("● on");
    take_turn(&scene, &terminal, "go", [run("echo made > made.txt")]);
    let diff = scene.run(&["diff", &terminal.quit()]).success();
    assert!(diff.contains("+made") && diff.contains("+tidy"), "{diff}");
}
