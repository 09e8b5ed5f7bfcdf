//! Work goes on without its terminal, and nothing stays once it is done.

use super::*;

#[test]
fn a_killed_ui_leaves_the_turn_to_the_next_one() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene
        .model
        .on("go", [say("Half way there.").held_after("Half", &gate).and(run_escalated("touch ../made")), say("Made.")]);
    let terminal = scene.open(&["go"]);
    terminal.expect("Half");
    kill(terminal);
    let id = id_of(&listed_as(&scene, "working"));
    let (first, second) = (scene.open(&["attach", &id]), scene.open(&["attach", &id]));
    gate.open();
    first.expect_question("Half way there.");
    second.choose("No, go on without it");
    for terminal in [&first, &second] {
        assert!(!terminal.expect_idle("Made.").contains("Yes, once"));
    }
    assert!(!scene.home.join("made").exists());
    kill(first);
    leave(&scene, second);
}

#[test]
fn a_closed_terminal_still_sends_its_queue() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [say("Slow start.").held_after("Slow", &gate)]).on("third", [say("All three.")]);
    let mut terminal = scene.open(&["go"]);
    terminal.expect("Slow");
    terminal.type_text("second").press(Key::TAB).type_text("third").press(Key::TAB).expect("Steer, or queue");
    terminal.hang_up();
    terminal.wait_exit();
    let id = id_of(&listed_as(&scene, "working"));
    gate.open();
    scene.expect_no_processes();
    assert_eq!(scene.model.requests().last().unwrap().user_texts(), ["go", "second", "third"]);
    assert_eq!(scene.run(&["wait", &id]).success(), "All three.\n");
    assert_eq!(listed(&scene, &[])[0]["state"], "done");
}

#[test]
fn a_ui_killed_between_two_turns_still_sends_its_queue_under_the_same_policy() {
    for is_launcher in [true, false] {
        let (scene, gate) = (Scene::builder().codex_config("sandbox_mode = 'danger-full-access'").build(), Gate::new());
        scene.model.on("go", [hold(&gate).and(say("First over."))]).on("second", [run("touch ../out 2>&-; true")]);
        let launch = ["go", "--policy", "auto"];
        let terminal = if is_launcher { scene.open(&launch) } else { scene.open(&["attach", &start(&scene, &launch)]) };
        terminal.expect("Steer, or queue");
        terminal.type_text("second").press(Key::TAB).expect("queued");
        // Editing holds the queue, so the first turn ends and the second does not begin.
        terminal.press(Key::UP.with_alt()).expect("Editing a queued message");
        gate.open();
        terminal.expect("Done");
        assert_eq!(listed(&scene, &[])[0]["state"], "working");
        kill(terminal);
        scene.expect_no_processes();
        assert_eq!(scene.model.requests().last().unwrap().user_texts(), ["go", "second"]);
        assert!(scene.model.requests().len() == 3 && !scene.home.join("out").exists());
    }
}

#[test]
fn quitting_during_a_turn_asks() {
    for (choice, state, code) in [("Leave it running", "done", 0), ("Stop it", "stopped", 1)] {
        let (scene, gate) = (Scene::new(), Gate::new());
        scene.model.on("go", [say("Slow start.").held_after("Slow", &gate)]);
        let mut terminal = scene.open(&["go"]);
        terminal.expect("Slow");
        confirm(terminal.submit("/quit"), choice);
        assert_eq!(terminal.wait_exit(), 0);
        gate.open();
        scene.expect_no_processes();
        let thread = &listed(&scene, &["--all"])[0];
        assert_eq!((thread["state"].as_str().unwrap(), scene.run(&["wait", &id_of(thread)]).code), (state, code));
    }
}

#[test]
fn each_launch_keeps_its_own_environment() {
    let (mut scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [hold(&gate).and(run("echo colour=$COLOUR")), computed(|it| say(it.tool_outputs().concat()))]);
    scene.set_env("COLOUR", "red");
    let red = start(&scene, &["go"]);
    scene.set_env("COLOUR", "blue");
    let blue = start(&scene, &["go"]);
    scene.set_env("COLOUR", "green");
    let terminal = scene.open(&["attach", &red]);
    gate.open();
    terminal.expect_idle("colour=red");
    assert!(scene.run(&["wait", &blue]).success().contains("colour=blue"));
    terminal.submit("/new go").expect_idle("colour=green");
    leave(&scene, terminal);
}

#[test]
fn a_killed_server_is_cleared_away_and_a_killed_keeper_replaced() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [hold(&gate).and(say("Over."))]);
    let servers = scene.root.join("run/quire/servers");
    start(&scene, &["go"]);
    scene.keeper().kill();
    scene.server().kill();
    assert_eq!(std::fs::read_dir(&servers).unwrap().count(), 1);
    assert_eq!(listed(&scene, &[])[0]["state"], "stopped");
    assert_eq!(std::fs::read_dir(&servers).unwrap().count(), 0);

    start(&scene, &["go"]);
    scene.keeper().kill();
    listed_as(&scene, "working");
    gate.open();
    scene.expect_no_processes();
}

#[test]
fn the_stock_ui_attaches_to_the_same_server() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("live one", [hold(&gate).and(say("Seen by both."))]);
    let id = start(&scene, &["live one"]);
    let server = scene.server();
    let mut stock = scene.quire(&["attach", &id, "--stock"]);
    stock.expect("live one");
    gate.open();
    stock.expect("Seen by both.");
    assert_eq!(scene.server().pid, server.pid);
    assert_eq!(scene.run(&["wait", &id]).success(), "Seen by both.\n");
    stock.press(Key::ctrl('d'));
    assert_eq!(stock.wait_exit(), 0);
    scene.expect_no_processes();
}

#[test]
fn a_server_that_is_shutting_down_loses_nothing_that_is_sent() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("slow", [say("Slow start.").held_after("Slow", &gate)]);
    let terminal = scene.open(&["slow"]);
    terminal.expect("Slow");
    terminal.submit("/new quick").expect("2 quick ✓");
    // Codex finishes the first tab's turn before it exits.
    let server = scene.server();
    begin_shutdown(&server);
    terminal.submit("$echo ra''n").expect("is shutting down");
    terminal.expect("$ echo ra''n");
    gate.open();
    server.wait_until_dead();
    terminal.press(Key::function(5)).expect_gone("Closed");
    terminal.press(Key::ENTER).expect_idle("ran");
    leave(&scene, terminal);
}
