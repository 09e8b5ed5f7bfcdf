//! Quire's own folders fail, and the work goes on.

use std::fs;
use std::path::PathBuf;

use quire::scripted::*;

use crate::support::*;

fn scene_with_state() -> (Scene, PathBuf) {
    let mut scene = Scene::new();
    let state = scene.home.join("state");
    scene.set_env("XDG_STATE_HOME", &state);
    fs::create_dir_all(state.join("quire")).unwrap();
    (scene, state.join("quire"))
}

/// A turn that edits a file and has another queued behind it.
fn work(scene: &Scene, terminal: &Terminal) -> Screen {
    let gate = Gate::new();
    scene.model.on("edit", [hold(&gate).and(patch("*** Add File: made.txt\n+made")), say("Made.")]);
    terminal.expect("% left");
    terminal.submit("edit").expect("▌ edit");
    terminal.type_text("then this").press(Key::TAB).expect("↳ then this");
    gate.open();
    let screen = terminal.expect_idle("Okay.");
    assert_eq!(scene.read("made.txt"), "made\n");
    screen
}

#[test]
fn with_a_full_disk_it_says_what_is_not_being_kept() {
    let (scene, _) = scene_with_state();
    // A limit on file size fails every write as a full disk does, and Codex is freed of it again.
    let codex = scene
        .install_script("unlimited", &format!("ulimit -S -f unlimited; exec {} \"$@\"", tested_codex().path.display()));
    let line = format!("trap '' XFSZ; ulimit -S -f 0; exec {QUIRE} --codex {}", codex.display());
    let terminal = Terminal::start(&scene.program("sh", &["-c", &line]), TerminalOptions::sized(120, 50));
    let screen = work(&scene, &terminal);
    assert_eq!(
        (screen.count("Drafts and picks will not outlast this run"), screen.count("cannot be reviewed or rewound")),
        (1, 1)
    );
}

#[test]
fn a_turn_whose_checkpoint_cannot_be_put_on_record_says_so() {
    let (scene, state) = scene_with_state();
    let mut terminal = scene.open(&["hello"]);
    terminal.expect_idle("Okay.");
    terminal.quit();
    let mut stores = fs::read_dir(state.join("checkpoints")).unwrap().flatten().map(|entry| entry.path());
    let turns = stores.find(|path| path.is_dir()).unwrap().join("turns");
    fs::remove_dir_all(&turns).unwrap();
    fs::write(&turns, "").unwrap();
    scene.open(&["hello"]).expect("cannot be reviewed or rewound");
}

#[test]
fn with_a_state_folder_that_takes_no_writes_it_says_so() {
    let (mut scene, state) = scene_with_state();
    // Unlike a folder's mode, a file in its place stops root too.
    fs::remove_dir(&state).unwrap();
    fs::write(&state, "").unwrap();
    scene.set_env("XDG_RUNTIME_DIR", "");
    assert!(work(&scene, &scene.quire_sized(&[], 120, 50)).contains("Drafts and picks will not outlast this run"));
}

#[test]
fn a_damaged_store_is_set_aside_and_never_deleted() {
    let (scene, state) = scene_with_state();
    scene.open(&[]).quit();
    let damage = "not a database ".repeat(500);
    fs::write(state.join("store.sqlite"), &damage).unwrap();
    assert!(work(&scene, &scene.quire_sized(&[], 120, 50)).contains("store was damaged"));
    assert!(
        fs::read_dir(&state)
            .unwrap()
            .flatten()
            .any(|file| fs::read(file.path()).is_ok_and(|it| it == damage.as_bytes()))
    );
}

#[test]
fn a_store_from_a_newer_quire_is_left_untouched() {
    let (scene, state) = scene_with_state();
    scene.open(&[]).quit();
    let store = state.join("store.sqlite");
    rusqlite::Connection::open(&store).unwrap().pragma_update(None, "user_version", 999).unwrap();
    let before = fs::read(&store).unwrap();
    assert!(work(&scene, &scene.quire_sized(&[], 120, 50)).contains("newer"));
    assert!(fs::read(&store).unwrap() == before);
}

#[test]
fn all_that_quire_writes_is_private_to_the_user() {
    use std::os::unix::fs::PermissionsExt;
    let (scene, state) = scene_with_state();
    fs::remove_dir(&state).unwrap();
    work(&scene, &scene.quire_sized(&[], 120, 50));
    for path in fs::read_dir(&state).unwrap().flatten().map(|file| file.path()).chain([state.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn a_terminal_that_vanishes_costs_neither_the_turn_nor_the_draft() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [say("First half, second half.").held_after("First half,", &gate)]);
    let mut terminal = scene.quire(&["go"]);
    terminal.expect("First half,");
    terminal.type_text("my draft").expect("my draft");
    terminal.hang_up();
    terminal.wait_exit();
    gate.open();
    scene.expect_no_processes();
    let terminal = scene.quire(&["resume", "--last"]);
    assert!(terminal.expect("› my draft").contains("second half."));
}
