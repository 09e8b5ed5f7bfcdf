use quire::scripted::*;
use serde_json::{Value, json};

use super::enter;
use crate::support::*;

fn seeded(scene: &Scene, messages: &[&str]) -> String {
    let mut other = scene.app_server();
    let thread = other.start_thread();
    messages.iter().for_each(|message| drop(other.turn(&thread, message)));
    thread
}

#[test]
fn an_export_tells_what_the_screen_does_and_the_command_line_agrees() {
    let scene = Scene::new();
    scene.commit(&[("cart.rs", "old\n")]);
    let steps = [
        run(r"printf '```\n\033[31mred\033[0m\n'; exit 3"),
        patch("*** Update File: cart.rs\n@@\n-old\n+new"),
        patch("*** Add File: ../outside\n+no"),
        say("Partly **done**."),
    ];
    scene.model.on("mend it", steps);
    let mut terminal = scene.open(&[]);
    terminal.submit("mend it").choose("No, go on");
    terminal.expect_idle("Partly done.");
    terminal.submit("/export").expect("Save as JSON").snapshot("export_picker");
    enter(&terminal).expect("Copied");
    terminal.submit("/export ~/thread.JSON").expect("Exported to ~/thread.JSON");
    terminal.submit("/export cart.rs").expect("exists already");
    let copied = terminal.clipboard().unwrap();
    let thread = terminal.quit();

    assert_eq!(scene.read("cart.rs"), "new\n");
    assert_eq!(scene.run(&["export", &thread]).success(), copied);
    assert_eq!(
        copied.replace(&thread, "ID").replace(scene.home.to_str().unwrap(), "~"),
        include_str!("../../fixtures/export.md")
    );
    let saved: Value = serde_json::from_str(&scene.read("../thread.JSON")).unwrap();
    let printed: Value = serde_json::from_str(&scene.run(&["export", &thread, "--json"]).success()).unwrap();
    assert_eq!(saved, printed);
    let items = saved["items"].as_array().unwrap().iter().map(|item| json!([item["type"], item["status"]]));
    assert_eq!(
        items.collect::<Value>(),
        json!([
            ["prompt", "done"],
            ["command", "failed"],
            ["patch", "done"],
            ["patch", "rejected"],
            ["answer", "done"],
            ["turn-end", "done"]
        ])
    );
    scene.expect_no_processes();
}

#[test]
fn an_export_holds_the_turns_that_were_not_loaded() {
    let scene = Scene::new();
    let messages: Vec<String> = (0..30).map(|number| format!("number {number}")).collect();
    let thread = seeded(&scene, &messages.iter().map(String::as_str).collect::<Vec<_>>());
    scene.open(&["resume", &thread]).submit("/export all.md").expect("Exported to");
    scene.run(&["export", &thread[..23], "-o", "again.md"]).success();
    let exported = scene.read("all.md");
    assert_eq!(exported.lines().filter_map(|line| line.strip_prefix("> ")).collect::<Vec<_>>(), messages);
    assert_eq!(scene.read("again.md"), exported);
    let missing = scene.run(&["export", "nothing"]);
    assert!(missing.code == 1 && missing.stderr.contains("there is no thread nothing"), "{missing:?}");
}

#[test]
fn a_running_turn_is_not_exported_as_interrupted() {
    let scene = Scene::new();
    scene.model.on("go", [run("true"), hold(&Gate::new())]);
    let terminal = scene.quire(&["go"]);
    terminal.expect("✓ true");
    let hits: Value = serde_json::from_str(&scene.run(&["search", "go", "--json"]).success()).unwrap();
    let exported = scene.run(&["export", hits[0]["id"].as_str().unwrap()]).success();
    assert!(exported.contains("> go") && !exported.contains("interrupted"), "{exported}");
}

#[test]
fn search_finds_answers_in_any_case_and_in_archived_threads() {
    let scene = Scene::new();
    scene.model.on("bake", [say("Try an Éclair with Chocolate, 100% (dark).")]);
    let (kept, archived) = (seeded(&scene, &["bake one"]), seeded(&scene, &["bake two"]));
    seeded(&scene, &["something else"]);
    scene.app_server().request("thread/archive", json!({ "threadId": archived }));
    for text in ["cHOCOLATE", "éclair", "100% (dark"] {
        let hits: Value = serde_json::from_str(&scene.run(&["search", text, "--json"]).success()).unwrap();
        let found = hits.as_array().unwrap().iter().map(|hit| json!([hit["id"], hit["archived"]]));
        assert_eq!(found.collect::<Value>(), json!([[kept, false], [archived, true]]), "{text}");
    }
    let listed = scene.run(&["search", "with", "chocolate"]).success();
    assert!(listed.starts_with(&format!("{kept}  bake one\n")) && listed.contains("Try an Éclair"), "{listed}");
    assert_eq!(scene.run(&["search", "liquorice", "--json"]).success(), "[]\n");
    assert_eq!(scene.run(&["search", " "]).code, 2);
    scene.expect_no_processes();
}
