use serde_json::json;

use super::{ask, close, enter, since_last_turn};
use crate::support::*;

fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Writes verse\n---\nTHE BODY OF {name}\n")
}

/// Presses Enter on the one row that the filter leaves, and waits for its new state.
#[track_caller]
fn switch(terminal: &Terminal, command: &str, row: &str, state: &str) {
    terminal.submit(command).type_text(row).expect(&format!("❯ {row}"));
    enter(terminal).expect_regex(&format!("❯ {row}.*{state}"));
    close(terminal);
}

#[test]
fn a_skill_is_switched_off_and_on_in_the_same_thread() {
    let scene = Scene::builder().codex_config("skills.bundled.enabled = false").build();
    scene.write(".agents/skills/haiku/SKILL.md", skill("haiku"));
    let terminal = scene.open(&["-s", "read-only"]);
    let is_used = |message| since_last_turn(&ask(&scene, &terminal, message)).contains("THE BODY OF haiku");
    assert!(is_used("one $haiku now"));
    switch(&terminal, "/skills", "haiku", "off");
    assert!(!is_used("two $haiku now"));
    switch(&terminal, "/skills", "haiku", "on");
    assert!(is_used("three $haiku now"));
    assert!(scene.model.requests()[2].mentions("Heard one"));
    assert!(terminal.screen().contains("· Read only ·"));
    terminal.submit("/skills").expect("❯ haiku").snapshot("skills");
    terminal.press(Key::TAB).expect("› $haiku");
}

#[test]
fn a_local_plugin_is_installed_and_switched_in_the_same_thread() {
    // With plugins on, Codex tries for its curated list. The scene's proxy refuses that on loopback.
    let scene = Scene::builder().codex_config("features.plugins = true").build();
    let plugins = json!([{ "name": "verse", "source": { "source": "local", "path": "./verse" } }]);
    scene.write("../.agents/plugins/marketplace.json", json!({ "name": "shelf", "plugins": plugins }).to_string());
    scene.write("../verse/.codex-plugin/plugin.json", json!({ "name": "verse" }).to_string());
    scene.write("../verse/skills/ode/SKILL.md", skill("ode"));
    let terminal = scene.open(&[]);
    let is_used = |message| since_last_turn(&ask(&scene, &terminal, message)).contains("THE BODY OF ode");
    assert!(!is_used("one $verse:ode now"));
    terminal.submit("/plugins").expect("not installed").snapshot("plugins");
    enter(&terminal).choose("Install it");
    terminal.expect("● on");
    close(&terminal);
    assert!(is_used("two $verse:ode now"));
    switch(&terminal, "/plugins", "verse", "off");
    assert!(!is_used("three $verse:ode now"));
    switch(&terminal, "/plugins", "verse", "on");
    assert!(is_used("four $verse:ode now"));
}

#[test]
fn a_hook_runs_only_while_it_is_trusted_and_on() {
    let scene = Scene::new();
    let hooks = |command: &str| {
        let hook = json!({ "hooks": [{ "type": "command", "command": command }] });
        scene.write(".codex/hooks.json", json!({ "hooks": { "UserPromptSubmit": [hook] } }).to_string());
    };
    hooks("echo FROM THE HOOK");
    let terminal = scene.open(&[]);
    let has_run = |message| since_last_turn(&ask(&scene, &terminal, message)).contains("FROM THE HOOK");
    assert!(!has_run("one"));
    terminal.submit("/hooks").expect("not trusted").snapshot("hooks");
    enter(&terminal).expect_question("Trust this hook?").snapshot("hook_trust");
    terminal.choose("Trust it");
    terminal.expect("● on");
    close(&terminal);
    assert!(has_run("two"));
    switch(&terminal, "/hooks", "userPromptSubmit", "off");
    assert!(!has_run("three"));
    hooks("echo \u{202e}other");
    assert!(terminal.submit("/hooks").expect("? changed").contains("echo <U+202E>other"));
}
