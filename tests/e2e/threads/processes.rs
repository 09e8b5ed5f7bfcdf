//! `/ps`, and the commands that outlive an interrupt.

use super::*;

#[test]
fn running_commands_show_their_output_and_stop_one_or_all() {
    let scene = Scene::new();
    let follower = "until [ -e go ]; do sleep 0.05; done; echo late$((1+1)); sleep 4711";
    scene.model.on("serve", [run_on(follower), run_on("sleep 4712"), run_on("sleep 4713"), say("Serving.")]);
    let terminal = scene.open(&["serve"]);
    terminal.expect_idle("Serving.");
    terminal.submit("/ps").expect("No output yet.");
    scene.write("go", "");
    terminal.expect_regex("│ late2 +│").snapshot("running_commands");
    terminal.press(Key::DOWN).press(Key::ENTER).expect("2 of 2");
    eventually("only that one has ended", || !is_running(&scene, "sleep 4712"));
    assert!(is_running(&scene, "sleep 4711") && is_running(&scene, "sleep 4713"));
    terminal.press(Key::ctrl('x')).expect_gone("Still running");
    eventually("all have ended", || !is_running(&scene, "sleep 4711") && !is_running(&scene, "sleep 4713"));
    leave(&scene, terminal);
}

#[test]
fn after_an_interrupt_it_says_what_goes_on_and_one_key_stops_that() {
    let scene = Scene::new();
    scene.model.on("go", [run("sleep 4711")]);
    let terminal = scene.open(&["go"]);
    terminal.expect("sleep 4711");
    eventually("it runs", || is_running(&scene, "sleep 4711"));
    assert!(terminal.press(Key::ESC).expect("Still running: sleep 4711").row_with("Still running").contains("Ctrl+X"));
    terminal.press(Key::ctrl('x')).expect_gone("Still running");
    eventually("it has ended", || !is_running(&scene, "sleep 4711"));
    terminal.submit("$sleep 4712");
    eventually("the user's own runs", || is_running(&scene, "sleep 4712"));
    terminal.expect_regex("● .*sleep 4712");
    terminal.press(Key::ctrl('x')).expect_idle("sleep 4712");
    eventually("that has ended too", || !is_running(&scene, "sleep 4712"));
    leave(&scene, terminal);
}

#[test]
fn a_terminal_that_comes_later_can_stop_a_command_of_an_earlier_turn() {
    let scene = Scene::new();
    scene.model.on("serve", [run_on("sleep 4711"), say("Serving.")]);
    let first = scene.open(&["serve"]);
    first.expect_idle("Serving.");
    let second = scene.open(&["attach", &id_of(&listed_as(&scene, "done"))]);
    second.submit("/ps").expect("❯ sleep 4711");
    narrow(&second, "4711").press(Key::ENTER).expect("No command is running.");
    eventually("it has ended", || !is_running(&scene, "sleep 4711"));
    kill(second);
    leave(&scene, first);
}
