use crate::support::*;

#[test]
fn a_warning_of_codexs_about_its_configuration_is_told_once() {
    let scene = Scene::builder().codex_config("features.no_such_feature = true").build();
    let screen = scene.open(&["hello"]).expect_idle("Okay.");
    assert_eq!(screen.count("no_such_feature"), 1, "{screen}");
}

#[test]
fn the_first_screen_and_nothing_left_after_quitting() {
    let scene = Scene::new();
    let mut terminal = scene.open(&[]);
    terminal.expect("GPT-6-Sol medium").snapshot("welcome");
    terminal.submit("hello").expect_idle("Okay.");
    assert!(scene.server().command_line.contains("app-server --listen unix://"));
    terminal.quit();
    terminal.expect_restored();
    scene.expect_no_processes();
}

#[test]
fn the_demo_needs_no_account_and_leaves_nothing_behind() {
    let mut scene = Scene::new();
    scene.set_env("XDG_CACHE_HOME", scene.home.join("cache"));
    std::fs::remove_file(scene.codex_home.join("config.toml")).unwrap();
    let mut terminal = scene.quire_sized(&["demo"], 100, 120);
    terminal.expect("the model is scripted");
    terminal.choose("Yes, once");
    let screen = terminal.expect_idle("Done ·");
    for sight in ["✗", "Edited", "approved by you", "context compacted"] {
        assert!(screen.contains(sight), "{sight}");
    }
    terminal.quit();
    assert_eq!(std::fs::read_dir(scene.home.join("cache/quire/demo")).unwrap().count(), 0);
    assert_eq!(std::fs::read_dir(&scene.codex_home).unwrap().count(), 0);
}

#[test]
fn a_codex_can_be_named_by_flag_or_variable() {
    let mut scene = Scene::builder().without_codex().build();
    let codex = tested_codex().path.to_str().unwrap();
    scene.open(&["--codex", codex]).quit();
    scene.set_env("QUIRE_CODEX", "/nowhere/codex");
    let mut terminal = scene.quire(&[]);
    assert_eq!(terminal.wait_exit(), 1);
    terminal.expect("cannot use /nowhere/codex");
}

#[test]
fn with_no_codex_or_an_old_one_the_download_is_offered() {
    let scene = Scene::builder().without_codex().build();
    scene.install_script("npm", "echo 'npm error the mirror is down' >&2; exit 1");
    let mut terminal = scene.quire_sized(&[], 200, 24);
    terminal.expect("Codex is not installed. Download Codex");
    assert_eq!(terminal.submit("n").expect("`quire install` downloads").count("mirror"), 0);
    assert_eq!(terminal.wait_exit(), 1);
    scene.install_script("codex", "echo codex-cli 0.140.0");
    let terminal = scene.quire_sized(&[], 200, 24);
    terminal.expect("is Codex 0.140.0, and Quire needs 0.151.0");
    terminal.press(Key::ENTER).expect("the mirror is down");
}

#[test]
fn install_without_npm_says_how_else_to_get_codex() {
    let mut scene = Scene::builder().without_codex().build();
    scene.set_env("PATH", scene.bin.clone());
    let finished = scene.run(&["install"]);
    assert_eq!(finished.code, 1);
    assert!(finished.stderr.contains("npm") && finished.stderr.contains("; or install"), "{}", finished.stderr);
}
