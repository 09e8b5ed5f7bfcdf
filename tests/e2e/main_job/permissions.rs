use quire::scripted::*;

use super::codex_config;
use crate::support::*;

/// Tries to write inside and outside the project, in a way that Codex shows whatever happens.
fn probe(scene: &Scene, terminal: &Terminal, name: &str) -> (bool, bool) {
    let command = format!("touch {name} 2>&-; touch ../{name} 2>&-; true");
    scene.model.on(name, [run(command), say(format!("Tried {name}."))]);
    terminal.submit(name).expect_idle(&format!("Tried {name}."));
    (scene.exists(name), scene.home.join(name).exists())
}

#[test]
fn with_no_pick_the_users_own_config_holds() {
    let scene = Scene::builder().codex_config("sandbox_mode = 'read-only'\napproval_policy = 'never'").build();
    let terminal = scene.open(&[]);
    terminal.expect("Read only, never asks");
    assert_eq!(probe(&scene, &terminal, "one"), (false, false));
}

#[test]
fn each_pick_applies_exactly_and_full_access_needs_a_confirmation() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    terminal.expect("GPT-6-Sol medium · Sandboxed auto · context 100% left · main");
    assert_eq!(probe(&scene, &terminal, "one"), (true, false));
    terminal.submit("/permissions read-only").expect("· Read only ·");
    assert_eq!(probe(&scene, &terminal, "two"), (false, false));
    terminal.submit("/permissions").expect("❯ Read only ✓");
    terminal.submit("full").expect("❯ Cancel");
    terminal.choose("Yes, full access");
    terminal.expect("· Full access ·");
    assert_eq!(probe(&scene, &terminal, "three"), (true, true));
    assert!(!terminal.submit("/permissions").expect("Full access ✓").contains("❯ Full access"));
}

#[test]
fn the_picker_and_the_confirmation() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    terminal.expect("GPT-6-Sol");
    terminal.submit("/permissions").expect("Sandboxed auto ✓").snapshot("permissions_picker");
    terminal.submit("full").expect("❯ Cancel").snapshot("full_access");
    assert!(terminal.type_text("y").press(Key::ENTER).expect_gone("Cancel").contains("Sandboxed auto"));
}

#[test]
fn full_access_named_on_the_command_line_holds_the_prompt_until_it_is_confirmed() {
    let scene = Scene::new();
    let terminal = scene.quire(&["--policy", "full-access", "hello"]);
    terminal.choose("Cancel");
    assert!(terminal.expect("› hello").contains("Sandboxed auto"));
    assert!(scene.model.requests().is_empty());
    let terminal = scene.quire(&["--policy", "full-access", "hello"]);
    terminal.choose("Yes, full access");
    assert!(terminal.expect("Okay.").contains("· Full access ·"));
}

#[test]
fn a_pick_keeps_the_network_and_the_writable_roots_and_survives_a_resume_and_a_fork() {
    let scene = Scene::new();
    let shared = scene.home.join("shared");
    std::fs::create_dir(&shared).unwrap();
    let config = format!(
        "sandbox_mode = 'danger-full-access'\n{}\n[sandbox_workspace_write]\nnetwork_access = true\nwritable_roots = [{shared:?}]\n",
        codex_config(&scene)
    );
    std::fs::write(scene.codex_home.join("config.toml"), config).unwrap();
    let sandbox = "writes in this folder, ~/shared; network on";
    let check = |terminal: &Terminal, name| {
        terminal.expect("· Sandboxed auto ·");
        assert_eq!(probe(&scene, terminal, name), (true, false));
        terminal.submit("/status").expect(sandbox);
        terminal.press(Key::ESC).expect_gone(sandbox);
    };
    let mut terminal = scene.open(&[]);
    terminal.submit("/permissions auto");
    check(&terminal, "one");
    let thread = terminal.quit();
    let terminal = scene.open(&["resume", &thread]);
    check(&terminal, "two");
    terminal.submit("/fork");
    check(&terminal, "three");
}

#[test]
fn a_thread_that_was_narrowed_in_codex_is_not_widened_again() {
    let scene = Scene::new();
    let mut terminal = scene.open(&["--yolo", "hello"]);
    terminal.expect_idle("Okay.");
    let thread = terminal.quit();
    scene.codex(&["exec", "-s", "read-only", "resume", &thread, "more"]).success();
    for name in ["one", "two"] {
        let mut terminal = scene.open(&["resume", &thread]);
        assert_eq!(probe(&scene, &terminal, name), (false, false));
        terminal.quit();
    }
}

#[test]
fn the_reviewers_verdicts_show_also_after_a_resume() {
    let scene = Scene::new();
    let verdicts = [say(r#"{"outcome":"allow"}"#), say(r#"{"outcome":"deny","rationale":"It is too risky."}"#)];
    scene.model.on(APPROVAL_REVIEW, [attempts(verdicts)]);
    scene.model.on("tidy", [run_escalated("touch ../yes"), run_escalated("touch ../no"), say("Over.")]);
    let mut terminal = scene.open(&["--approve-for-me", "tidy"]);
    let check = |screen: Screen| {
        assert!(screen.row_with("touch ../yes").contains("approved by the reviewer"));
        assert!(
            screen.row_with("touch ../no").contains("denied by the reviewer") && screen.contains("It is too risky.")
        );
    };
    check(terminal.expect_idle("Over."));
    assert!(scene.home.join("yes").exists() && !scene.home.join("no").exists());
    let thread = terminal.quit();
    check(scene.quire(&["resume", &thread]).expect("Over."));
}

#[test]
fn not_now_works_read_only_and_writes_no_trust() {
    let scene = Scene::builder().untrusted().codex_config("sandbox_mode = 'workspace-write'").build();
    let config = codex_config(&scene);
    let terminal = scene.quire(&[]);
    terminal.expect_question("Trust this folder?").snapshot("trust");
    terminal.choose("Not now");
    terminal.expect("· Read only ·");
    assert_eq!(probe(&scene, &terminal, "one"), (false, false));
    terminal.submit("/permissions auto").expect("· Sandboxed auto ·");
    assert_eq!(probe(&scene, &terminal, "two"), (true, false));
    assert_eq!(codex_config(&scene), config);
}

#[test]
fn typing_does_not_trust_a_folder_and_trusting_is_remembered() {
    let scene = Scene::builder().untrusted().build();
    let mut terminal = scene.quire(&[]);
    terminal.expect_question("Trust this folder?");
    terminal.submit("yes 1").expect("↳ yes 1");
    assert!(!codex_config(&scene).contains("trust_level"));
    terminal.choose("Not now");
    terminal.expect_idle("Okay.");
    terminal.quit();
    let mut terminal = scene.quire(&["hello"]);
    terminal.choose("Trust it");
    terminal.expect_idle("Okay.");
    terminal.quit();
    scene.quire(&[]).expect("· Sandboxed auto ·");
}

#[test]
fn a_held_enter_does_not_trust_a_folder() {
    let scene = Scene::builder().untrusted().build();
    let terminal = scene.quire(&[]);
    terminal.expect_question("Trust this folder?");
    assert!(terminal.send_bytes("\r\r\r").expect("Not answered").contains("Trust this folder?"));
    assert!(!codex_config(&scene).contains("trust_level"));
}

#[test]
fn a_terminal_that_joins_a_turn_shows_what_that_turn_may_do() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [say("Begun, ended.").held_after("Begun,", &gate)]);
    let first = scene.open(&["--yolo", "go"]);
    first.expect("Begun,");
    first.submit("/permissions read-only").expect("Full access → Read only");
    scene.quire(&["resume", "--last"]).expect("Full access → Read only");
}

#[test]
fn looking_at_another_thread_does_not_give_it_this_launchs_flags() {
    let scene = Scene::new();
    let mut terminal = scene.open(&["--policy", "read-only", "careful"]);
    terminal.expect_idle("Okay.");
    terminal.quit();
    let terminal = scene.open(&["--yolo"]);
    terminal.submit("/resume").expect("❯ careful");
    terminal.type_text("c").press(Key::ENTER).expect("· Read only ·");
}
