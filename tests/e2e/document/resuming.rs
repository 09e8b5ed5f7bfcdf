use std::time::Duration;

use quire::scripted::say;

use super::*;

#[test]
fn the_picker_searches_what_was_said_and_opens_at_the_match() {
    let scene = Scene::new();
    scene.model.on("prompt 02", [say("After a good many words of no interest at all, the Purple Heron flew off.")]);
    long_thread(&scene);
    earlier_thread(&scene, ["put up real plenty of other words, on and on".into()]);
    let terminal = scene.quire(&["resume"]);
    terminal.expect("1 of 2");
    terminal.expect(OPEN);
    terminal.type_text("pURPLE heron");
    let screen = terminal
        .expect_that(|it| it.contains("› pURPLE heron") && it.contains("Purple Heron") && it.contains("1 of 1"));
    screen.snapshot("resume_search");
    let screen = terminal.press(Key::ENTER).expect_that(|it| it.contains("Find") && it.contains("1 of 1 "));
    assert!(screen.style("Purple Heron").underline);
    expect_composer(terminal.press(Key::ESC), "› Ask Codex");
}

#[test]
fn the_picker_says_why_it_is_empty() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.submit("/resume").expect("There is none here. Tab shows every folder.");
    terminal.type_text("heron").expect("That was said in no thread.");
}

#[test]
fn a_flood_on_stderr_and_a_huge_reply_with_a_line_separator_stall_nothing() {
    let scene = Scene::new();
    let answer = format!("{}\n\nbefore\u{2028}after", "\u{2028}word ".repeat(262_144));
    scene.model.on("go", [say(&answer).paced(1 << 20, Duration::ZERO)]);
    let thread = earlier_thread(&scene, ["go".into()]);
    let flood = r#"[ "$1" = app-server ] && head -c 1048576 /dev/zero | tr '\0' x >&2"#;
    scene.install_script("codex", &format!("{flood}\nexec '{}' \"$@\"", tested_codex().path.display()));
    let terminal = opened(&scene, &["resume", &thread]);
    terminal.expect("after");
    terminal.press(Key::ctrl('o'));
    eventually("the whole answer is copied", || terminal.clipboard().as_ref() == Some(&answer));
}
