//! Several threads in one terminal.

use super::*;

#[test]
fn each_tab_has_its_own_draft_queue_model_and_policy() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("first", [say("One is slow.").held_after("One", &gate)]);
    let terminal = scene.open(&["first"]);
    terminal.expect("One");
    terminal.type_text("queued here").press(Key::TAB).expect("queued here");
    terminal.type_text("draft here").press(Key::alt('t')).expect("2 new thread");
    let screen = terminal.expect("% left");
    assert!(!screen.contains("draft here") && !screen.contains("queued here"));
    terminal.submit("/permissions read-only").expect("Permissions: Read only");
    terminal.expect("GPT-6-Sol");
    terminal.submit(&format!("/model {DIRECT_TOOLS_MODEL}")).expect("Model: GPT-5.5");
    terminal.submit("second").expect_idle("Okay.");
    assert_eq!(scene.model.wait_for_request(|it| it.prompt() == "second").model(), DIRECT_TOOLS_MODEL);
    let screen = terminal.press(Key::alt('h')).expect("draft here");
    assert!(screen.contains("queued here") && screen.contains("GPT-6-Sol") && !screen.contains("Read only"));
    gate.open();
    assert_eq!(scene.model.wait_for_request(|it| it.prompt() == "queued here").model(), CODE_MODE_MODEL);
    terminal.expect("1 first ✓");
    terminal.press(Key::alt('l')).expect("Read only");
    leave(&scene, terminal);
}

#[test]
fn what_happens_out_of_sight_shows_on_the_tab_and_in_the_title_and_rings() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("deploy", [hold(&gate).and(run_escalated("touch ../deployed")), say("Deployed.")]);
    scene.model.on("docs", [hold(&gate).and(say("Written."))]);
    scene.model.on("bench", [hold(&gate).and(fail("invalid_prompt", "No."))]);
    let terminal = scene.open(&["docs"]);
    for (prompt, tab) in [("deploy", "2 deploy ●"), ("bench", "3 bench ●"), ("chat", "4 chat ✓")] {
        terminal.submit(&format!("/new {prompt}")).expect(tab);
    }
    let bells = terminal.press(Key::FOCUS_GAINED).bells();
    gate.open();
    terminal.expect("1 docs ✓*  2 deploy ?  3 bench ✗*  4 chat ✓").styled_snapshot("tabs");
    eventually("it has rung for each", || terminal.bells() == bells + 3);
    eventually("the title tells", || terminal.title() == "? 1 needs you · 1 failed · 1 done · chat · Quire");
    assert!(terminal.has_written("\x1b]9;Quire: deploy needs an approval"));
    let states: Vec<_> = listed(&scene, &[]).iter().map(|thread| thread["state"].clone()).collect();
    assert_eq!(states, ["done", "needs-you", "failed", "done"]);

    terminal.press(Key::alt('a')).choose("Yes, once");
    terminal.expect_idle("Deployed.");
    terminal.press(Key::alt('a')).expect("3 bench ✗ ");
    terminal.press(Key::alt('a')).expect("Written.");
    terminal.press(Key::alt('a')).expect("No other tab needs you.");
    assert_eq!((terminal.title().as_str(), terminal.bells()), ("docs · Quire", bells + 3));
    leave(&scene, terminal);
}

#[test]
fn an_unfocused_terminal_is_notified_through_tmux() {
    let (scene, gate) = (Scene::builder().env("TMUX", "/none,1,0").build(), Gate::new());
    scene.model.on("go", [hold(&gate).and(say("Over."))]);
    let terminal = scene.open(&["go"]);
    terminal.press(Key::FOCUS_LOST);
    gate.open();
    eventually("it is notified", || terminal.has_written("\x1bPtmux;\x1b\x1b]9;Quire: go is done"));
    eventually("the title tells", || terminal.title() == "1 done · go · Quire");
    terminal.press(Key::FOCUS_GAINED);
    eventually("the title is plain again", || terminal.title() == "go · Quire");
    leave(&scene, terminal);
}

#[test]
fn twenty_threads_stream_at_once() {
    let (scene, gate) = (Scene::new(), Gate::new());
    let terminal = scene.open(&[]);
    for number in 1..=20 {
        let answer = format!("Start {number}. {} End {number}.", "word ".repeat(50));
        scene.model.on(&format!("job {number}."), [say(answer).held_after(&format!("Start {number}."), &gate)]);
        terminal.submit(&format!("/new job {number}.")).expect(&format!("Start {number}."));
    }
    terminal.type_text("/tab 10").expect("/tab 10");
    terminal.press(Key::ENTER).expect("Start 10.").snapshot("twenty_tabs");
    assert_eq!(listed(&scene, &[]).iter().filter(|thread| thread["state"] == "working").count(), 20);
    gate.open();
    for number in (11..=20).chain(1..=10) {
        let screen = terminal.press(Key::alt('l')).expect_idle(&format!("End {number}."));
        assert_eq!((screen.count("Start"), screen.count("word")), (1, 50));
    }
    leave(&scene, terminal);
}

#[test]
fn closing_a_working_tab_stops_it_or_leaves_it_to_the_keeper() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("left", [hold(&gate).and(run("ls")), say("Went on.")]);
    scene.model.on("halted", [say("Never ends.").held_after("Never", &Gate::new())]);
    let terminal = scene.open(&["--policy", "ask", "left"]);
    scene.model.wait_for_request(|it| it.prompt() == "left");
    terminal.type_text("afterwards").press(Key::TAB).expect("afterwards");
    terminal.submit("/new halted").expect("Never");
    terminal.press(Key::alt('w')).choose("Stop it");
    terminal.expect_gone("halted");
    terminal.press(Key::alt('w')).choose("Leave it running");
    terminal.expect_gone("afterwards");
    gate.open();
    assert!(scene.model.wait_for_request(|it| it.prompt() == "afterwards").mentions("Went on."));
    assert!(listed(&scene, &["--all"]).iter().any(|it| it["prompt"] == "halted" && it["state"] == "stopped"));
    leave(&scene, terminal);
}

#[test]
fn a_thread_is_renamed_forked_archived_and_deleted() {
    let scene = Scene::new();
    let terminal = scene.open(&["hello"]);
    terminal.expect_idle("Okay.");
    terminal.submit("/rename cart").expect_regex("project +cart");
    terminal.submit("/fork").expect("2 cart (fork)");
    terminal.submit("in the copy");
    assert!(scene.model.wait_for_request(|it| it.prompt() == "in the copy").mentions("hello"));
    terminal.expect("2 cart (fork) ✓");

    terminal.submit("/tab 1").expect_gone("in the copy");
    terminal.submit("/delete").choose("Delete it");
    terminal.expect("cannot be deleted while a fork");
    terminal.submit("still here").expect_that(|screen| screen.count("Okay.") == 2 && screen.contains("1 cart ✓"));
    terminal.submit("/archive").expect("Archived.");
    terminal.submit("/delete").choose("Delete it");
    terminal.expect("Deleted.");
    let left = listed(&scene, &["--all"]);
    assert_eq!(
        left.iter().map(|it| (&it["name"], &it["archived"])).collect::<Vec<_>>(),
        [(&json!("cart"), &json!(true))]
    );
    leave(&scene, terminal);
}

#[test]
fn deleting_a_fork_removes_its_notes_and_leaves_those_of_the_original() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    let cut_short = |words: &str| {
        scene.model.on(words, [say(format!("Half of {words} and more")).held_after(words, &Gate::new())]);
        terminal.submit(words).expect(&format!("Half of {words}"));
        terminal.press(Key::ESC).expect_idle("cut short here");
    };
    let is_stored = |words: &str| {
        let store = rusqlite::Connection::open(scene.root.join("state/quire/store.sqlite")).unwrap();
        store.prepare("SELECT 1 FROM records WHERE instr(value, ?1)").unwrap().exists([words]).unwrap()
    };
    cut_short("alpha");
    terminal.submit("/fork").expect_regex("■ +2 .* ■");
    cut_short("beta");
    assert!(is_stored("Half of beta"));
    terminal.submit("/delete").choose("Delete it");
    terminal.expect("Deleted.");
    assert!(is_stored("Half of alpha") && !is_stored("Half of beta"));
}

#[test]
fn a_side_question_knows_the_thread_and_leaves_no_trace() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("main", [say("Slow work.").held_after("Slow", &gate)]);
    scene.model.on("why", [say("Because.")]);
    let terminal = scene.open(&["main"]);
    terminal.expect("Slow");
    terminal.submit("/btw why").expect_idle("Because.").snapshot("side_question");
    assert!(scene.model.wait_for_request(|it| it.prompt() == "why").mentions("main"));
    terminal.press(Key::alt('w')).expect("Slow");
    gate.open();
    terminal.expect_idle("Slow work.");
    terminal.submit("next");
    assert!(!scene.model.wait_for_request(|it| it.prompt() == "next").mentions("Because."));
    terminal.expect_idle("Okay.");
    leave(&scene, terminal);
    assert_eq!(listed(&scene, &["--all"]).len(), 1);
}

#[test]
fn a_side_question_that_waits_does_not_keep_the_server() {
    let scene = Scene::new();
    scene.model.on("why", [run_escalated("true")]);
    let terminal = scene.open(&["main"]);
    terminal.expect_idle("Okay.");
    terminal.submit("/side why").expect("Run outside the sandbox?");
    kill(terminal);
    scene.expect_no_processes();
}

/// The sub-agent has no message of a user's, so it plays the script that matches any.
pub fn delegate(scene: &Scene, gate: &Gate) {
    let spawn = json!({ "task_name": "scout", "message": "look around", "fork_turns": "none" });
    scene.model.on("delegate", [call_in("collaboration", "spawn_agent", spawn), say("Sent.")]);
    let ask = say("Scouting now.").and(hold(gate)).and(run_escalated("touch ../scouted"));
    scene.model.on("", [ask, say("Scouted.")]);
}

#[test]
fn a_sub_agent_can_be_read_and_asks_in_its_own_name() {
    let (scene, gate) = (Scene::new(), Gate::new());
    delegate(&scene, &gate);
    let terminal = scene.open(&["delegate"]);
    terminal.expect("Sent.");
    narrow(terminal.submit("/subagents"), "scout").press(Key::ENTER);
    terminal.expect_that(|screen| screen.contains("2 ↳ scout ●") && screen.contains("Scouting now."));
    terminal.press(Key::alt('w')).expect("Sent.");
    gate.open();
    assert!(terminal.expect_question("touch ../scouted").row_with("Run outside the sandbox?").contains("scout"));
    terminal.choose("Yes, once");
    terminal.expect_idle("approved by you");
    assert!(scene.home.join("scouted").exists());
    let mut terminal = terminal;
    let id = terminal.quit();
    scene.expect_no_processes();

    let terminal = scene.open(&["resume", &id]);
    narrow(terminal.submit("/subagents"), "scout").press(Key::ENTER);
    terminal.expect_idle("Scouted.");
    leave(&scene, terminal);
}
