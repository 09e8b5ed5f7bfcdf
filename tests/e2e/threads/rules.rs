//! `/rules`.

use super::*;

#[track_caller]
fn grant(terminal: &Terminal, choice: &str) {
    terminal.choose(choice);
    terminal.expect_gone("No, and stop");
    terminal.expect_question("unasked");
    terminal.press(Key::ENTER);
}

#[track_caller]
fn revoke(terminal: &Terminal, words: &str) {
    narrow(terminal, words).press(Key::ENTER);
    confirm(terminal, "Revoke it");
    terminal.expect_regex("Revoked|own grants go");
}

#[test]
fn a_revoked_rule_leaves_the_file_as_it_was_and_asks_again_in_every_tab() {
    let scene = Scene::new();
    let file = scene.codex_home.join("rules/default.rules");
    let own = "# Mine.\r\nprefix_rule(\n  pattern = ['git', ['push', 'pull']],\n)\nprefix_rule(pattern=['rm'], decision='forbidden')\n";
    scene.write(&file, own);
    scene.model.on("go", [run_escalated("touch made"), say("Made.")]);
    let terminal = scene.open(&["go"]);
    grant(&terminal, "Always…");
    terminal.expect_idle("Made.");
    terminal.submit("/new go").expect("2 go ✓");
    terminal.submit("/rules").expect("From ").snapshot("rules");
    revoke(&terminal, "touch made");
    assert_eq!(scene.read(&file), own);
    terminal.submit("go").choose("No, and stop");
    terminal.expect_idle("rejected by you");
    terminal.press(Key::alt('l')).expect_gone("rejected by you");
    terminal.submit("go").choose("No, and stop");
    terminal.expect_idle("rejected by you");
    leave(&scene, terminal);
}

#[test]
fn a_grant_for_one_thread_is_revoked_once_its_turn_has_ended() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [run_escalated("touch made"), say("Made it.").held_after("Made", &gate)]);
    // The keeper follows this turn too, and Codex reloads the thread only once that has left.
    let terminal = scene.open(&["attach", &start(&scene, &["go"])]);
    grant(&terminal, "Yes, for this thread…");
    terminal.expect("Made");
    revoke(terminal.submit("/rules"), "touch made");
    terminal.expect("until the running work ends");
    gate.open();
    terminal.expect_idle("Made it.");
    terminal.submit("go").choose("No, and stop");
    terminal.expect_idle("rejected by you");
    terminal.submit("/rules").expect("There is no such grant.");
    kill(terminal);
    scene.expect_no_processes();
}

#[test]
fn it_says_so_when_another_terminal_keeps_a_grant_alive() {
    let scene = Scene::new();
    scene.model.on("go", [run_escalated("touch made"), say("Made it.")]);
    let terminal = scene.open(&["go"]);
    grant(&terminal, "Yes, for this thread…");
    terminal.expect_idle("Made it.");
    let other = scene.open(&["attach", &id_of(&listed_as(&scene, "done"))]);
    revoke(terminal.submit("/rules"), "touch made");
    terminal.expect("still holds in this thread");
    terminal.submit("/rules").expect("❯ touch made");
    kill(terminal);
    leave(&scene, other);
}

#[test]
fn a_tool_that_was_approved_for_always_is_revoked() {
    let scene = Scene::builder().model(DIRECT_TOOLS_MODEL).codex_config(&mcp_shop()).build();
    scene.model.on("go", [call_in("mcp__shop", "order", json!({ "item": "tea" })), say("Over.")]);
    let terminal = scene.open(&["go"]);
    grant(&terminal, "Always…");
    let config = || scene.read(scene.codex_home.join("config.toml"));
    eventually("Codex has noted it", || config().contains("approval_mode"));
    terminal.expect_question("The MCP server shop asks");
    assert_eq!(listed(&scene, &[])[0]["why"], "question");
    terminal.press(Key::ESC).expect_idle("shop.order");
    revoke(terminal.submit("/rules"), "shop.order");
    assert!(!config().contains("approval_mode"));
    terminal.submit("go").expect_question("Run a tool of shop?");
    terminal.choose("No, and stop");
    terminal.expect_idle("rejected by you");
    leave(&scene, terminal);
}
