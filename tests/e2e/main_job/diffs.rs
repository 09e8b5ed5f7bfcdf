use quire::scripted::*;

use crate::support::*;

#[test]
fn an_add_a_delete_an_update_and_a_move_show_with_colours_numbers_and_totals() {
    let scene = Scene::new();
    scene.commit(&[
        ("cart.rs", "fn total() -> u32 {\n    items.reduce(add)\n}\n"),
        ("old.py", "print(1)\n"),
        ("a.txt", "one\n"),
    ]);
    let edits = "*** Add File: new.rs\n+const ZERO: u32 = 0;\n*** Delete File: old.py\n\
        *** Update File: cart.rs\n@@\n-    items.reduce(add)\n+    items.sum(add)\n\
        *** Update File: a.txt\n*** Move to: b.txt\n@@\n-one\n+two";
    scene.model.on("go", [patch(edits), say("Edited.")]);
    let terminal = scene.quire_sized(&["go"], 80, 30);
    terminal.expect_idle("4 files +3 −3");
    let is_coloured = |screen: &Screen, word| screen.style(word).foreground != screen.style("items").foreground;
    let screen =
        terminal.expect_that(|screen| ["const", "fn total", "print"].iter().all(|word| is_coloured(screen, word)));
    let (stressed, tinted) = (screen.style("sum"), screen.style("const"));
    assert!(tinted.background != Color::Default && stressed.background != tinted.background);
    screen.styled_snapshot("diffs");
}

#[test]
fn an_add_that_overwrites_a_file_shows_what_it_replaces_also_after_a_resume() {
    let scene = Scene::new();
    scene.commit(&[("notes.txt", "precious\n")]);
    scene.model.on("go", [patch("*** Add File: notes.txt\n+fresh"), say("Written.")]);
    let mut terminal = scene.quire(&["go"]);
    assert!(terminal.expect_idle("Overwrote notes.txt").row_with("precious").contains('-'));
    let thread = terminal.quit();
    assert!(scene.quire(&["resume", &thread]).expect("Overwrote notes.txt").contains("precious"));
}

#[test]
fn the_approval_of_an_overwrite_shows_what_would_be_lost() {
    let scene = Scene::new();
    scene.commit(&[("notes.txt", "precious\n")]);
    scene.model.on("go", [patch("*** Add File: notes.txt\n+fresh")]);
    let screen = scene.quire(&["--policy", "ask", "go"]).expect_question("│ Overwrite notes.txt");
    assert!(screen.row_with("precious").contains('-'));
    screen.snapshot("approval_of_a_patch");
}
