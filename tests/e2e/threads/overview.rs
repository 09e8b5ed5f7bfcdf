//! `/threads`.

use super::*;

#[test]
fn it_shows_every_launch_and_opens_answers_and_ends_its_threads() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("publish", [run_escalated("touch ../published"), say("Published.")]);
    scene.model.on("index", [hold(&Gate::new())]).on("report", [hold(&gate).and(say("Reported."))]);
    for name in ["publish", "index", "report"] {
        start(&scene, &[name, "--name", name]);
    }
    assert_eq!(scene.run(&["wait", "publish"]).code, 3);
    let terminal = scene.open(&["hello"]);
    terminal.expect_idle("Okay.");
    terminal.press(Key::LEFT).expect("1 of 4");
    terminal.press(Key::DOWN).expect("touch ../published").snapshot("overview");
    gate.open();
    terminal.expect_regex("report .* ✓ done");

    narrow(&terminal, "index").press(Key::ctrl('e')).choose("End it");
    terminal.expect_that(|screen| screen.contains("Nothing matches.") && screen.contains("Archived."));
    let ended = listed(&scene, &["--all"]).into_iter().find(|it| it["name"] == "index").unwrap();
    assert_eq!((&ended["state"], &ended["archived"]), (&json!("stopped"), &json!(true)));
    terminal.press(Key::ESC).expect_gone("Nothing matches.");

    terminal.submit("/agents").expect("publish");
    narrow(&terminal, "publish").press(Key::ENTER).choose("Yes, once");
    terminal.expect_idle("Published.");
    assert!(scene.home.join("published").exists());
    leave(&scene, terminal);
}

#[test]
fn opening_another_launchs_thread_leaves_its_model_and_policy_alone() {
    let scene = Scene::new();
    scene.model.on("careful", [run("touch made")]);
    let id = start(&scene, &["careful", "--policy", "ask"]);
    let terminal = scene.open(&["--yolo", "--model", DIRECT_TOOLS_MODEL]);
    terminal.press(Key::LEFT).expect("needs-you");
    narrow(&terminal, "careful").press(Key::ENTER).choose("No, go on without it");
    assert!(terminal.expect_idle("Okay.").contains("GPT-6-Sol medium · Ask permissions ·"));
    scene.run(&["wait", &id]).success();
    leave(&scene, terminal);
}
