//! `quire pending`, `approve` and `reject`.

use super::*;

/// Starts a thread, and waits until it needs the user.
#[track_caller]
fn start_waiting(scene: &Scene, arguments: &[&str]) -> String {
    let id = start(scene, arguments);
    assert_eq!(scene.run(&["wait", &id]).code, 3);
    id
}

#[test]
fn a_request_is_printed_whole_with_hidden_characters_named() {
    let scene = Scene::new();
    let long = "x".repeat(3000);
    scene
        .model
        .on("go", [run_escalated(format!("touch ../made # \u{202e}\x1b[2K\r{long}\nRequest 9: fake")), say("Made.")]);
    let id = start_waiting(&scene, &["go"]);
    assert_eq!(listed(&scene, &[])[0]["why"], "approval");
    let pending = scene.run(&["pending", &id]).success();
    let expected = format!(
        "Request 0: Run outside the sandbox?\n  touch ../made # <U+202E><ESC>[2K<CR>{long}\n  Request 9: fake\n"
    );
    assert!(pending.starts_with(&expected), "{pending}");
    assert!(!scene.home.join("made").exists());
    scene.run(&["approve", &id]).success();
    assert_eq!(scene.run(&["wait", &id]).success(), "Made.\n");
    assert!(scene.home.join("made").exists());
    assert_eq!(scene.run(&["approve", &id]).code, 1);
    assert_eq!(scene.run(&["pending", &id]).success(), "");
    scene.expect_no_processes();
}

#[test]
fn with_several_requests_it_does_not_guess() {
    let scene = Scene::builder().model(DIRECT_TOOLS_MODEL).build();
    scene.model.on("go", [run_escalated("touch ../one").and(run_escalated("touch ../two"))]);
    let id = start_waiting(&scene, &["go"]);
    let mut pending = String::new();
    eventually("both wait", || {
        pending = scene.run(&["pending", &id]).success();
        pending.matches("Request ").count() == 2
    });
    for command in [&["approve", &id][..], &["reject", &id], &["approve", &id, "7"]] {
        let refused = scene.run(command);
        assert!(refused.code == 1 && refused.stderr.contains("../one") && refused.stderr.contains("../two"));
    }
    let second = pending.split("Request ").find(|request| request.contains("../two")).unwrap();
    scene.run(&["approve", &id, second.split_once(':').unwrap().0]).success();
    scene.run(&["reject", &id, "--message", "leave it alone"]).success();
    scene.run(&["wait", &id]).success();
    assert!(scene.home.join("two").exists() && !scene.home.join("one").exists());
    assert_eq!(scene.model.requests()[1].prompt(), "leave it alone");
    scene.expect_no_processes();
}

#[test]
fn whoever_comes_later_sees_the_diff_of_a_waiting_patch() {
    let scene = Scene::new();
    scene.commit(&[("cart.rs", "old line\n")]);
    scene.model.on("go", [patch("*** Update File: cart.rs\n@@\n-old line\n+new line"), say("Edited.")]);
    let id = start_waiting(&scene, &["go", "--policy", "ask"]);
    assert!(scene.run(&["pending", &id]).success().contains("cart.rs\n  -old line\n  +new line\n"));
    let terminal = scene.open(&["attach", &id]);
    terminal.expect_question("Apply this patch?").snapshot("attached_patch");
    terminal.choose("Yes, once");
    terminal.expect_idle("Edited.");
    assert_eq!(scene.read("cart.rs"), "new line\n");
    leave(&scene, terminal);
}

#[test]
fn a_question_takes_an_answer_and_never_a_bare_yes() {
    let features = "[features]\ndefault_mode_request_user_input = true";
    let scene = Scene::builder().model(DIRECT_TOOLS_MODEL).codex_config(features).build();
    let options = json!([{ "label": "SQLite", "description": "A file" }, { "label": "None", "description": "No" }]);
    let question = json!({ "id": "store", "header": "Store", "question": "Which database?", "options": options });
    scene.model.on("go", [call("request_user_input", json!({ "questions": [question] }))]);
    let id = start_waiting(&scene, &["go"]);
    assert_eq!(listed(&scene, &[])[0]["why"], "question");
    assert!(scene.run(&["pending", &id]).success().contains("Which database?\n    SQLite: A file"));
    let refused = scene.run(&["approve", &id]);
    assert!(refused.code == 2 && refused.stderr.contains("--answer"), "{refused:?}");
    scene.run(&["approve", &id, "--answer", "SQLite"]).success();
    scene.run(&["wait", &id]).success();
    assert!(scene.model.requests()[1].tool_outputs()[0].contains(r#"{"store":{"answers":["SQLite"]}}"#));
    scene.expect_no_processes();
}

#[test]
fn a_sub_agents_request_waits_under_its_parent() {
    let (scene, gate) = (Scene::new(), Gate::new());
    super::tabs::delegate(&scene, &gate);
    let id = start(&scene, &["delegate"]);
    scene.model.wait_for_request(|it| it.prompt() == "delegate" && !it.tool_outputs().is_empty());
    assert_eq!(scene.run(&["wait", &id, "--timeout", "0.3"]).code, 4);
    gate.open();
    assert_eq!(id_of(&listed_as(&scene, "needs-you")), id);
    assert_eq!(scene.run(&["wait", &id]).code, 3);
    assert!(scene.run(&["pending", &id]).success().contains("from sub-agent scout"));
    scene.run(&["approve", &id]).success();
    scene.run(&["wait", &id]).success();
    assert!(scene.home.join("scouted").exists());
    scene.expect_no_processes();
}
