use super::request_for;
use crate::support::*;

#[test]
fn the_palette_is_one_fuzzy_list_of_commands_and_skills() {
    let scene = Scene::new();
    scene.write(
        ".agents/skills/tidy/SKILL.md",
        "---\nname: tidy\ndescription: Tidies up.\n---\nSweep the floor first.\n",
    );
    let terminal = scene.open(&[]);
    terminal.expect("GPT-6-Sol");
    terminal.type_text("/").expect("❯ /model").mask(r"1 of (\d+)").snapshot("palette");
    for name in ["compact", "model", "effort", "permissions", "new", "resume", "status", "help", "quit"] {
        terminal.press(Key::ctrl('u')).type_text(&format!("/{name}")).expect(&format!("❯ /{name}"));
    }
    assert!(terminal.screen().row_with("❯ /quit").contains("Ctrl+D"));
    terminal.press(Key::ctrl('u')).type_text("/prmsn").expect("❯ /permissions");
    terminal.press(Key::ctrl('u')).type_text("/tidy").expect("Tidies up.");
    terminal.press(Key::ENTER).submit("the cart");
    assert!(request_for(&scene, "$tidy the cart").mentions("Sweep the floor first."));
}

#[test]
fn status_shows_the_thread_and_new_starts_another() {
    let scene = Scene::new();
    let terminal = scene.open(&["hello"]);
    terminal.expect_idle("Okay.");
    terminal.submit("/status").expect("network off").snapshot("status");
    terminal.press(Key::ESC).expect_gone("network off");
    terminal.submit("/new").expect_gone("Okay.");
    terminal.submit("fresh");
    assert_eq!(request_for(&scene, "fresh").user_texts(), ["fresh"]);
}
