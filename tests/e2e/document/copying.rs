use quire::scripted::{run, say};

use super::*;

#[track_caller]
fn expect_copied(terminal: &Terminal, text: &str) {
    eventually("something is copied", || terminal.clipboard().is_some());
    eventually(&format!("{text:?} is copied"), || terminal.clipboard().as_deref() == Some(text));
}

fn drag(terminal: &Terminal, from: Position, to: Position) {
    terminal.press(Key::mouse_down(from)).press(Key::mouse_drag(to)).press(Key::mouse_up(to));
}

fn showing_code() -> (Scene, Terminal, String) {
    let (scene, code) = (Scene::new(), format!("cat <<E\n你好 {}\n\tE", "x".repeat(60)));
    scene.model.on("go", [say(format!("Run **this**:\n\n```sh\n{code}\n```"))]);
    let terminal = scene.quire_sized(&[], 40, 24);
    terminal.expect("Ask Codex");
    terminal.submit("go").expect("Done");
    (scene, terminal, code)
}

#[test]
fn a_mouse_selection_copies_the_source_without_its_layout() {
    let (_scene, terminal, code) = showing_code();
    let screen = terminal.screen();
    let end = Position { row: screen.position("Done").row - 2, column: 38 };
    drag(&terminal, Position { column: 0, ..screen.position("cat") }, end);
    expect_copied(&terminal, &code);
    let selected = terminal.expect("Copied 3 lines");
    selected.snapshot("selection");
    assert_ne!(selected.style("你好").background, screen.style("你好").background);
    drag(&terminal, screen.position("Run"), end);
    expect_copied(&terminal, &format!("Run **this**:\n\n```sh\n{code}\n```"));
}

#[test]
fn a_keyboard_selection_copies_the_same() {
    let (_scene, terminal, code) = showing_code();
    let screen = terminal.screen();
    terminal.send_bytes("\0").expect("Space mark");
    terminal.press(Key::END).type_text(" ");
    for _ in screen.position("cat").row..screen.position("Done").row - 2 {
        terminal.press(Key::UP);
    }
    terminal.press(Key::HOME).press(Key::ENTER);
    expect_copied(&terminal, &code);
}

#[test]
fn copy_offers_answers_code_and_output() {
    let (scene, answer) = (Scene::new(), "Try:\n\n- this\n  ```rust\n  let a =\t1;\n  ```");
    scene.model.on("go", [run("printf 'a\\tb\\n\\033[31mc\\n'"), say(answer)]);
    let terminal = opened(&scene, &[]);
    terminal.submit("go").expect("Done");
    terminal.submit("/copy").expect("╭ Copy").snapshot("copy_picker");
    terminal.press(Key::DOWN).press(Key::ENTER);
    expect_copied(&terminal, "let a =\t1;");
    terminal.submit("/copy").type_text("output").press(Key::ENTER);
    expect_copied(&terminal, "a\tb\nc");
    terminal.press(Key::ctrl('o'));
    expect_copied(&terminal, answer);
}

#[test]
fn one_key_hands_the_mouse_to_the_terminal_and_takes_it_back() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.press(Key::function(6)).expect("The terminal has the mouse");
    assert!(!terminal.modes().mouse);
    terminal.press(Key::alt('r')).expect("Quire has the mouse");
    assert!(terminal.modes().mouse);
}

#[test]
fn every_row_of_a_wrapped_link_leads_to_the_whole_address() {
    let (scene, address) = (Scene::new(), format!("https://example.invalid/{}/Z", "q".repeat(90)));
    scene.model.on("go", [run("echo at lib/b.rs:$((70 + 7)):"), say(format!("See {address} and `src/cart.rs:4`."))]);
    let terminal = opened(&scene, &[]);
    let screen = terminal.submit("go").expect("Done");
    assert!(screen.position("https").row < screen.position("/Z").row);
    assert!(terminal.has_written("/lib/b.rs\x1b\\7"));
    for (target, cell) in
        [(&address, "h"), (&address, "Z"), (&format!("file://{}/src/cart.rs", scene.project.display()), "4")]
    {
        assert!(terminal.has_written(&format!(";{target}\x1b\\{cell}\x1b]8;;")), "{cell} of {target}");
    }
}
