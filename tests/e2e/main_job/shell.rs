use super::{request_for, said};
use crate::support::*;

#[test]
fn a_shell_line_runs_outside_the_policy_and_the_model_sees_it() {
    let scene = Scene::new();
    let terminal = scene.open(&["--policy", "read-only"]);
    terminal.expect("GPT-6-Sol");
    terminal.type_text("$ echo $((6 * 7))").expect("7))").styled_snapshot("shell_mode");
    terminal.press(Key::ENTER).expect_idle("│ 42");
    terminal.submit("$touch ../one").expect_idle("✓ $ touch ../one");
    assert!(terminal.submit("!exit 3").expect_idle("✗ $ exit 3").contains("exit 3 ·"));
    assert!(scene.home.join("one").exists() && scene.model.requests().is_empty());
    terminal.submit("what came out?");
    assert!(request_for(&scene, "what came out?").mentions("echo $((6 * 7))"));
}

#[test]
fn escape_stops_it_and_its_output_stays() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    terminal.submit("$echo begun; sleep 600 | cat; echo never").expect("│ begun");
    eventually("it sleeps", || scene.processes().iter().any(|it| it.command_line == "sleep 600"));
    let screen = terminal.press(Key::ESC).expect_idle("interrupted");
    assert!(screen.contains("│ begun"));
    eventually("the command has ended", || !scene.processes().iter().any(|it| it.command_line.contains("sleep 600")));
}

#[test]
fn a_message_sent_meanwhile_is_answered_afterwards() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    terminal.submit("$until [ -e stop ]; do sleep 0.05; done; echo waited").expect("running");
    terminal.submit("and then?").expect("after this");
    scene.write("stop", "");
    terminal.expect_idle("Okay.");
    assert_eq!(said(&scene), ["and then?"]);
    assert!(request_for(&scene, "and then?").mentions("waited"));
}

#[test]
fn the_name_of_a_skill_stays_a_skill() {
    let scene = Scene::new();
    scene.write(
        ".agents/skills/tidy/SKILL.md",
        "---\nname: tidy\ndescription: Tidies up.\n---\nSweep the floor first.\n",
    );
    let terminal = scene.open(&[]);
    terminal.submit("$tidy the cart").expect_idle("Okay.");
    assert!(scene.model.requests()[0].mentions("Sweep the floor first."));
    terminal.submit("$ tidy").expect("exit 127");
}

#[test]
fn neither_a_paste_nor_a_prompt_on_the_command_line_runs_as_shell() {
    let scene = Scene::new();
    let terminal = scene.open(&["$ touch one"]);
    terminal.expect_idle("Okay.");
    terminal.paste("!touch two").press(Key::ENTER);
    request_for(&scene, "!touch two");
    assert_eq!(said(&scene), ["$ touch one", "!touch two"]);
    assert!(!scene.exists("one") && !scene.exists("two"));
}
