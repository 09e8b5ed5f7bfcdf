use quire::scripted::*;
use serde_json::json;

use super::request_for;
use crate::support::*;

#[test]
fn a_thread_opens_by_id_by_name_and_as_the_last_and_goes_on() {
    let scene = Scene::new();
    let mut server = scene.app_server();
    let thread = server.start_thread();
    server.turn(&thread, "the first words");
    server.request("thread/name/set", json!({ "threadId": thread, "name": "Fix Cart" }));
    drop(server);
    for wanted in [thread.as_str(), "fix cart", "--last"] {
        let mut terminal = scene.open(&["resume", wanted]);
        terminal.expect("▌ the first words");
        assert_eq!(terminal.quit(), thread);
    }
    let _terminal = scene.open(&["resume", "--last", "and more"]);
    assert_eq!(request_for(&scene, "and more").user_texts(), ["the first words", "and more"]);
}

#[test]
fn the_picker_lists_threads_of_quire_the_stock_ui_and_exec() {
    let scene = Scene::new();
    scene.codex(&["exec", "from exec"]).success();
    let mut stock = scene.launch(scene.bin.join("codex"), &["--no-daemon", "from the stock UI"]);
    stock.expect("Okay.");
    stock.signal(Signal::TERM);
    stock.wait_exit();
    let mut terminal = scene.open(&["from Quire"]);
    terminal.expect_idle("Okay.");
    terminal.quit();
    let terminal = scene.quire(&["resume"]);
    let screen = terminal.expect("from exec");
    assert!(screen.contains("from the stock UI") && screen.contains("from Quire"));
    terminal.type_text("stock").expect_gone("from exec");
    terminal.press(Key::ENTER).expect("▌ from the stock UI");
}

#[test]
fn quires_threads_show_in_codex_resume() {
    let scene = Scene::new();
    let mut terminal = scene.open(&["made in Quire"]);
    terminal.expect_idle("Okay.");
    terminal.quit();
    scene.launch(scene.bin.join("codex"), &["resume", "--no-daemon"]).expect("made in Quire");
}

#[test]
fn the_newest_turns_come_first_and_the_rest_on_demand() {
    let scene = Scene::new();
    scene.model.on("", [computed(|request| say(format!("Answer to {}", request.prompt())))]);
    let mut server = scene.app_server();
    let thread = server.start_thread();
    (1..=32).for_each(|n| _ = server.turn(&thread, &format!("turn {n:02}")));
    drop(server);
    let terminal = scene.open(&["resume", &thread]);
    terminal.expect("Answer to turn 32");
    let is_further_back = |screen: Screen| screen.contains("Answer to turn 1") || screen.contains("Answer to turn 0");
    eventually("paging up has loaded earlier turns", || is_further_back(terminal.press(Key::PAGE_UP).screen()));
    terminal.press(Key::CTRL_HOME).expect("Answer to turn 01");
}

#[test]
fn a_thread_that_another_program_holds_opens_read_only_with_retry_and_fork() {
    let scene = Scene::new();
    let mut server = scene.app_server();
    let thread = server.start_thread();
    server.turn(&thread, "held here");
    let forking = scene.quire(&["resume", &thread]);
    forking.expect_question("open elsewhere").snapshot("held_elsewhere");
    forking.choose("Fork");
    forking.expect("% left");
    forking.submit("in the copy");
    assert_eq!(request_for(&scene, "in the copy").user_texts(), ["held here", "in the copy"]);

    let terminal = scene.quire(&["resume", &thread]);
    terminal.choose("Just read");
    terminal.submit("too soon").expect("Another program has this thread");
    drop(server);
    terminal.press(Key::function(5)).expect("% left");
    terminal.press(Key::ENTER);
    assert_eq!(request_for(&scene, "too soon").user_texts(), ["held here", "too soon"]);
}
