use quire::scripted::*;

use super::{request_for, said};
use crate::support::*;

fn asking_to(command: &str) -> (Scene, Terminal) {
    let scene = Scene::new();
    scene.model.on("go", [run_escalated(command), say("Over.")]);
    let terminal = scene.quire(&["go"]);
    (scene, terminal)
}

/// A round trip through Codex, after which any answer that was sent has had its effect.
fn settle(terminal: &Terminal) -> Screen {
    terminal.press(Key::ctrl('c')).submit("/effort high").expect("Effort: high")
}

#[test]
fn enter_on_an_empty_composer_says_yes_once() {
    let (scene, terminal) = asking_to("touch ../made");
    terminal.expect_question("❯ Yes, once").styled_snapshot("approval_of_a_command");
    assert!(terminal.press(Key::ENTER).expect_idle("Over.").row_with("touch").contains("approved by you"));
    assert!(scene.home.join("made").exists());
}

#[test]
fn escape_rejects_and_stops() {
    let (scene, terminal) = asking_to("touch ../made");
    terminal.expect_question("Yes, once");
    assert!(terminal.press(Key::ESC).expect_idle("Interrupted").row_with("touch").contains("rejected by you"));
    assert!(!scene.home.join("made").exists());
    assert_eq!(scene.model.requests().len(), 1);
}

#[test]
fn typing_and_pasting_never_answer_and_a_draft_begun_earlier_leaves_the_request_waiting() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [hold(&gate).and(run_escalated("touch ../made"))]);
    let terminal = scene.open(&["go"]);
    terminal.type_text("also tr").expect("› also tr");
    gate.open();
    terminal.expect("Yes, once");
    terminal.type_text("y 1 path").expect("the request waits");
    terminal.paste(" y\n").expect("also try 1 path y");
    let screen = terminal.press(Key::ENTER).expect("↳ also try 1 path y");
    assert!(screen.contains("Yes, once") && !scene.home.join("made").exists());
    terminal.choose("No, go on without it");
    assert!(request_for(&scene, "also try 1 path y").mentions("rejected"));
}

#[test]
fn a_key_in_the_first_half_second_does_not_answer() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [hold(&gate).and(run_escalated("touch ../made"))]);
    let terminal = scene.open(&["go"]);
    // The card comes into view only when the page over it closes, so these keys are surely early.
    terminal.submit("/status").expect("Sandbox");
    gate.open();
    terminal.expect("Waiting for you");
    terminal.send_bytes("q\r").expect_question("Yes, once");
    assert!(settle(&terminal).contains("Yes, once") && !scene.home.join("made").exists());
}

#[test]
fn a_held_enter_does_not_answer() {
    let (scene, terminal) = asking_to("touch ../made");
    terminal.expect_question("Yes, once");
    terminal.send_bytes("\r\r\r").expect("Not answered");
    assert!(settle(&terminal).contains("Yes, once") && !scene.home.join("made").exists());
}

#[test]
fn words_typed_after_the_request_reject_it_and_are_in_the_very_next_model_request() {
    let in_code = script(
        "text(await tools.exec_command({cmd: 'touch ../made', sandbox_permissions: 'require_escalated', justification: 'Please.'}))",
    );
    let outside = patch("*** Add File: ../made\n+x");
    for (model, step) in [
        (CODE_MODE_MODEL, in_code),
        (DIRECT_TOOLS_MODEL, run_escalated("touch ../made")),
        (DIRECT_TOOLS_MODEL, outside),
    ] {
        let scene = Scene::builder().model(model).build();
        scene.model.on("go", [step]);
        let terminal = scene.quire(&["go"]);
        terminal.expect_question("Yes, once");
        assert!(terminal.submit("use the cache").expect_idle("Okay.").contains("rejected by you"));
        let requests = scene.model.requests();
        assert_eq!((requests.len(), said(&scene)), (2, vec!["go".to_owned(), "use the cache".to_owned()]));
        assert!(requests[1].tool_outputs()[0].contains("rejected") && !scene.home.join("made").exists());
    }
}

#[test]
fn a_tall_change_can_be_read_to_both_ends_with_the_choices_in_view() {
    let scene = Scene::new();
    let lines: String = (1..=200).map(|n| format!("+L{n:03}\n")).collect();
    scene.model.on("go", [patch(format!("*** Add File: tall.txt\n{lines}"))]);
    let terminal = scene.quire(&["--policy", "ask", "go"]);
    assert!(terminal.expect_question("L001").contains("more below"));
    (0..25).for_each(|_| _ = terminal.press(Key::PAGE_DOWN));
    assert!(terminal.expect("L200").contains("No, and stop"));
    assert!(terminal.press(Key::HOME).expect("L001").contains("No, and stop"));
    assert!(!scene.exists("tall.txt"));
}

#[test]
fn a_long_command_is_all_there_and_hidden_characters_are_spelled_out() {
    let (_scene, terminal) =
        asking_to(&format!("echo a\u{202e}b\u{200b}c\x1b[2K {}; echo the-end", "word ".repeat(600)));
    assert!(terminal.expect_question("a<U+202E>b<U+200B>c<ESC>[2K").contains("No, and stop"));
    assert!(terminal.press(Key::END).expect("the-end").contains("No, and stop"));
}

#[test]
fn one_answer_settles_one_request_and_a_card_leaves_with_its_turn() {
    let scene = Scene::new();
    let ask = |file| {
        format!(
            "tools.exec_command({{cmd: 'touch ../{file}', sandbox_permissions: 'require_escalated', justification: 'Please.'}})"
        )
    };
    scene.model.on("go", [script(format!("await Promise.all([{}, {}])", ask("a"), ask("b")))]);
    let terminal = scene.quire(&["go"]);
    terminal.expect_question("1 of 2");
    terminal.press(Key::ENTER).expect("approved by you");
    eventually("the first has run", || ["a", "b"].iter().any(|file| scene.home.join(file).exists()));
    terminal.expect_question("Yes, once");
    terminal.press(Key::ESC).expect("Interrupted");
    terminal.press(Key::ENTER);
    assert!(!settle(&terminal).contains("Yes, once"));
    assert_eq!(["a", "b"].iter().filter(|file| scene.home.join(file).exists()).count(), 1);
}

#[test]
fn a_lasting_grant_says_what_it_covers_and_needs_a_second_confirmation() {
    let scene = Scene::new();
    let again = || run_escalated("touch ../made");
    scene.model.on("go", [again(), again(), say("Over.")]);
    let rules = scene.codex_home.join("rules/default.rules");
    let terminal = scene.quire(&["go"]);
    terminal.choose("Always");
    terminal.expect_question("until you revoke it").snapshot("lasting_grant");
    terminal.choose("Back");
    terminal.expect_gone("until you revoke it");
    terminal.choose("Yes, for this thread");
    terminal.expect_question("This exact command runs unasked");
    assert!(!scene.home.join("made").exists());
    terminal.choose("Yes, grant it");
    assert_eq!(terminal.expect_idle("Over.").count("✓ touch"), 2);
    assert!(!rules.exists());
    scene.model.on("more", [run_escalated("mkdir ../more"), say("Made.")]);
    terminal.submit("more").choose("Always");
    terminal.expect("until you revoke it");
    terminal.choose("Yes, grant it");
    terminal.expect_idle("Made.");
    assert!(std::fs::read_to_string(rules).unwrap().contains("mkdir"));
}
