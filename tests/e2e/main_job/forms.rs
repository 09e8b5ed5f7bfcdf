//! The requests that are more than a yes or a no: permissions, questions and MCP forms.

use quire::scripted::*;
use serde_json::json;

use crate::support::*;

fn last_output(scene: &Scene) -> String {
    scene.model.requests().last().unwrap().tool_outputs().pop().unwrap()
}

#[test]
fn more_permissions_are_named_and_granted_or_refused() {
    let scene =
        Scene::builder().model(DIRECT_TOOLS_MODEL).codex_config("[features]\nrequest_permissions_tool = true").build();
    let wanted = json!({ "network": { "enabled": true }, "file_system": { "write": [scene.home] } });
    let ask = || call("request_permissions", json!({ "reason": "To publish.", "permissions": wanted }));
    scene.model.on("first", [ask(), run("touch ../one 2>&-; true"), say("One.")]);
    scene.model.on("second", [ask(), run("touch ../two"), say("Two.")]);
    let terminal = scene.quire(&["first"]);
    let screen = terminal.expect_question("Grant more permissions?");
    assert!(screen.contains("Use the network") && screen.contains(&format!("Write {}", scene.home.display())));
    terminal.choose("No, go on without it");
    terminal.expect_idle("One.");
    terminal.submit("second").choose("Yes, for this turn");
    terminal.expect_idle("Two.");
    assert!(!scene.home.join("one").exists() && scene.home.join("two").exists());
}

#[test]
fn questions_take_an_option_or_typed_words() {
    let scene = Scene::builder()
        .model(DIRECT_TOOLS_MODEL)
        .codex_config("[features]\ndefault_mode_request_user_input = true")
        .build();
    let options =
        json!([{ "label": "Postgres", "description": "A server" }, { "label": "SQLite", "description": "A file" }]);
    let question = |id, text| json!({ "id": id, "header": id, "question": text, "options": options });
    let questions =
        json!({ "questions": [question("store", "Which database?"), question("cache", "And for the cache?")] });
    scene.model.on("go", [call("request_user_input", questions), say("Noted.")]);
    let terminal = scene.quire(&["go"]);
    terminal.expect_question("Which database?").snapshot("question");
    terminal.choose("SQLite");
    terminal.expect_question("And for the cache?");
    let screen = terminal.submit("none at all").expect_idle("Noted.");
    assert!(screen.contains("Which database? SQLite"));
    let answers: serde_json::Value = serde_json::from_str(&last_output(&scene)).unwrap();
    assert_eq!(
        answers["answers"],
        json!({ "store": { "answers": ["SQLite"] }, "cache": { "answers": ["none at all"] } })
    );
}

fn shop() -> (Scene, Terminal) {
    let server = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/mcp_shop.sh");
    let config = format!("[mcp_servers.shop]\ncommand = 'sh'\nargs = [{server:?}]\nrequired = true");
    let scene = Scene::builder().model(DIRECT_TOOLS_MODEL).codex_config(&config).build();
    scene.model.on("go", [call_in("mcp__shop", "order", json!({ "item": "tea" })), say("Over.")]);
    let terminal = scene.quire(&["go"]);
    (scene, terminal)
}

#[test]
fn an_mcp_tool_is_approved_and_its_form_is_checked_and_filled_in() {
    let (scene, terminal) = shop();
    assert!(terminal.expect_question("Run a tool of shop?").contains(r#""item": "tea""#));
    terminal.choose("Yes, once");
    terminal.expect_question("How many?").snapshot("mcp_form");
    terminal.submit("lots").expect("This must be a number.");
    terminal.press(Key::ctrl('u')).submit("0").expect("minimum");
    terminal.press(Key::ctrl('u')).submit("3").expect("Wrap it?");
    terminal.choose("Leave it out");
    terminal.expect("Which size?");
    terminal.choose("large");
    assert!(terminal.expect_idle("Over.").contains("✓ shop.order"));
    assert!(last_output(&scene).contains("action:accept,content:count:3,size:large"), "{}", last_output(&scene));
}

#[test]
fn a_rejected_mcp_tool_reads_as_rejected() {
    let (_scene, terminal) = shop();
    terminal.choose("No, go on without it");
    assert!(terminal.expect_idle("Over.").row_with("⊘ shop.order").contains("rejected by you"));
}
