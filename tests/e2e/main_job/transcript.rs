use quire::scripted::*;
use serde_json::json;

use crate::support::*;

const ANSWER: &str = "## Result\n\nThe **cart** sums to `0`.\n\n- one\n  - nested\n- two\n\n> A quote.\n\n\
    | name | note |\n|---|---|\n| total | adds up the price of every item in the cart, and is zero for an empty one, as it should be |\n\n\
    ```rust\nfn total() -> u32 { 0 }\n```\n";

#[test]
fn markdown_shows_while_it_streams_and_code_gets_its_colours() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [say(ANSWER).held_after("- two", &gate)]);
    let terminal = scene.quire_sized(&["go"], 80, 30);
    assert!(!terminal.expect("• two").contains("A quote"));
    gate.open();
    terminal.expect_idle("Done ·");
    terminal
        .expect_that(|screen| {
            screen.style("fn") != screen.style("{ 0") && screen.style("fn").foreground != Color::Default
        })
        .styled_snapshot("answer");
}

#[test]
fn every_kind_of_work_has_its_row_and_a_failure_is_in_view() {
    for model in [CODE_MODE_MODEL, DIRECT_TOOLS_MODEL] {
        let scene = Scene::builder().model(model).codex_config("[tools.update_plan]\nenabled = true").build();
        scene.commit(&[("cart.rs", "fn total() {}\n")]);
        let look = think("Looking at the cart.").and(web_search("empty sum")).and(run("cat cart.rs"));
        scene.model.on("go", [look, plan(&["Look", "Test"], 1), run("seq 30; echo boom; exit 101"), say("It fails.")]);
        let screen = scene.quire_sized(&["go"], 80, 36).expect_idle("Done ·");
        assert!(screen.row_with("seq 30").contains("✗") && screen.row_with("seq 30").contains("exit 101"));
        screen.snapshot(&format!("work_{model}"));
    }
}

#[test]
fn a_running_command_shows_its_output() {
    let scene = Scene::new();
    let command = "until [ -e stop ]; do echo tick; sleep 0.1; done; echo finished";
    scene.model.on("go", [call("exec_command", json!({ "cmd": command, "yield_time_ms": 30000 })), say("Over.")]);
    let terminal = scene.quire(&["go"]);
    assert!(terminal.expect("│ tick").contains("running"));
    scene.write("stop", "");
    assert!(terminal.expect_idle("Over.").contains("│ finished"));
}

#[test]
fn each_state_looks_different_and_the_same_after_a_resume() {
    let (scene, gate) = (Scene::new(), Gate::new());
    let steps = [
        run("true"),
        run("false"),
        run_escalated("touch refused"),
        say("Half an ans|wer").held_after("Half an ans", &gate),
    ];
    scene.model.on("go", steps);
    scene.model.on("edit", [patch("*** Add File: ../outside.txt\n+x")]);
    let mut terminal = scene.quire_sized(&["go"], 80, 30);
    assert!(terminal.expect_question("touch refused").row_with("? touch refused").contains("proposed"));
    terminal.choose("No, go on without it");
    terminal.expect("Half an ans");
    terminal.press(Key::ESC).expect_idle("Interrupted");
    terminal.submit("edit").expect_question("Apply this patch?");
    let live = terminal
        .press(Key::ESC)
        .expect_that(|screen| screen.count("Interrupted") == 2 && screen.contains("/ commands"));
    live.snapshot("states");
    let thread = terminal.quit();
    let resumed = scene.quire_sized(&["resume", &thread], 80, 30);
    resumed.expect_that(|screen| screen.stable().text() == live.stable().text());
}

#[test]
fn an_unknown_kind_of_item_gets_a_plain_row() {
    let scene = Scene::new();
    scene.model.on("go", [call_in("clock", "sleep", json!({ "duration_ms": 10 })), say("Awake.")]);
    assert!(scene.quire(&["go"]).expect_idle("Awake.").contains("✓ Sleep"));
}

#[test]
fn a_sub_agent_has_a_row() {
    let scene = Scene::new();
    let spawn = call_in("collaboration", "spawn_agent", json!({ "task_name": "scout", "message": "look around" }));
    scene.model.on("go", [spawn, say("Sent.")]);
    assert!(scene.quire(&["go"]).expect("Sent.").contains("✓ Sub-agent scout started"));
}

#[test]
fn scrolling_and_resizing_keep_the_readers_place() {
    let (scene, gate) = (Scene::new(), Gate::new());
    let lines: String = (1..=90).map(|n| format!("Paragraph {n:02} {}\n\n", "word ".repeat(20))).collect();
    scene.model.on("go", [say(format!("{lines}The end.")).held_after("Paragraph 60", &gate)]);
    let terminal = scene.quire(&["go"]);
    terminal.expect("Paragraph 60");
    let screen = terminal
        .press(Key::PAGE_UP)
        .press(Key::PAGE_UP)
        .expect_that(|screen| screen.contains("Paragraph 45") && !screen.contains("Paragraph 52"));
    let top = screen.rows()[2..].iter().find(|row| row.contains("Paragraph")).unwrap().trim()[..12].to_owned();
    gate.open();
    terminal.expect_that(|screen| screen.contains("new output") && !screen.contains("Working"));
    for (columns, rows) in [(50, 20), (140, 40), (80, 24)] {
        terminal.resize(columns, rows).expect_that(|screen| {
            screen.find(&top).is_some_and(|at| at.row <= 6)
                && screen.rows().last().is_some_and(|row| row.contains("GPT-6-Sol"))
        });
    }
    terminal.press(Key::CTRL_END).expect("The end.");
}

#[test]
fn no_byte_from_the_model_a_command_or_a_file_name_is_a_control_sequence() {
    let scene = Scene::new();
    let attack = "\x1b]0;owned\x07\x1b[?1003h\u{9b}5m";
    let steps = [
        run(r"printf 'A\033]0;owned\007\033[?1003hB'"),
        patch(format!("*** Add File: f{attack}.txt\n+{attack}")),
        say(format!("C{attack}D")),
    ];
    scene.model.on("go", steps);
    let terminal = scene.quire(&[&format!("go {attack}")]);
    assert!(terminal.expect_idle("Done ·").contains("│ AB"));
    for sequence in ["\x1b]0;owned", "\x1b[?1003h", "\u{9b}"] {
        assert!(!terminal.has_written(sequence), "{sequence:?}");
    }
}
