//! Commands and patches for which Codex sends no item.

use quire::scripted::{Step, patch, run, say, script};

use super::*;

/// The turn shows all of `wanted`, live and again after a resume. Gives the live screen.
fn shown_live_and_resumed(model: &str, steps: Vec<Step>, wanted: &[&str]) -> Screen {
    let scene = Scene::builder().model(model).build();
    scene.commit(&[("a.txt", "one\n")]);
    scene.model.on("go", steps.into_iter().chain([say("Finished.")]));
    let has_all = |screen: &Screen| wanted.iter().chain(&["Done"]).all(|text| screen.contains(text));
    let mut terminal = scene.quire_sized(&[], 100, 40);
    terminal.expect(OPEN);
    let live = terminal.submit("go").expect_that(has_all);
    terminal.press(Key::ctrl('d'));
    terminal.wait_exit();
    scene.quire_sized(&["resume", "--last"], 100, 40).expect_that(has_all);
    live
}

#[test]
fn a_denied_command_and_a_patch_that_does_not_match_are_shown() {
    let steps = vec![run("echo permission denied; exit 1"), patch("*** Update File: a.txt\n@@\n-two\n+three")];
    let wanted = ["✗ echo permission denied; exit 1", "│ permission denied", "✗ Patch not applied a.txt"];
    shown_live_and_resumed(DIRECT_TOOLS_MODEL, steps, &wanted);
}

#[test]
fn a_script_is_shown_when_one_of_its_commands_has_no_item() {
    let both = "await tools.exec_command({cmd: 'echo fine'});\n\
        text((await tools.exec_command({cmd: 'echo permission denied; exit 1'})).output)";
    shown_live_and_resumed(CODE_MODE_MODEL, vec![script(both)], &["✓ echo fine", "│ permission denied"]);
}

#[test]
fn a_script_that_throws_is_shown_and_one_that_hides_nothing_is_not() {
    let steps = vec![script("text(await tools.exec_command({cmd: 'echo fine'}))"), script("throw new Error('boom')")];
    let screen = shown_live_and_resumed(CODE_MODE_MODEL, steps, &["✓ echo fine", "✗ Script throw"]);
    assert!(!screen.contains("tools.exec_command"));
    screen.snapshot("hidden_script");
}

#[test]
fn a_slow_script_is_shown_when_the_wait_for_it_ends() {
    let slow = "yield_control(); await new Promise(done => setTimeout(done, 500)); throw new Error('late')";
    let wait = quire::scripted::computed(|request| {
        let cell =
            request.tool_outputs()[0].split("cell ID ").nth(1).unwrap().split_whitespace().next().unwrap().to_owned();
        quire::scripted::call("wait", serde_json::json!({"cell_id": cell}))
    });
    shown_live_and_resumed(CODE_MODE_MODEL, vec![script(slow), wait], &["✗ Script yield_control"]);
}
