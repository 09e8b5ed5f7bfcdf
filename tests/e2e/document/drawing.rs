//! Text that tends to garble a terminal.

use std::num::NonZeroU16;
use std::time::Duration;

use quire::scripted::{patch, run, run_escalated, say};

use super::*;

/// Draws the screen afresh, and gives it.
fn redrawn(terminal: &Terminal) -> Screen {
    let written = terminal.raw().len();
    terminal.press(Key::ctrl('l'));
    eventually("the screen is drawn afresh", || {
        let since = String::from_utf8_lossy(&terminal.raw()[written..]).into_owned();
        since.contains("\x1b[2J") && since.ends_with("\x1b[?2026l")
    });
    terminal.screen()
}

#[test]
fn output_keeps_its_colour_and_changes_nothing_else() {
    let scene = Scene::new();
    scene.write("out", "A\x1b[?1049h\x1b[?1003h\x1b]0;t\x07\x1b[31mB");
    scene.model.on("go", [run("cat out; exit 1"), say("Cee")]);
    let terminal = opened(&scene, &[]);
    let modes = terminal.modes();
    let screen = terminal.submit("go").expect("Done");
    let [a, b] = screen.styles("AB")[..] else { panic!("two cells") };
    assert_ne!(a.foreground, b.foreground);
    assert_ne!(screen.style("Cee").foreground, b.foreground);
    assert_eq!(terminal.modes(), modes);
    assert!(!terminal.has_written("?1003h") && !terminal.has_written("]0;t\x07"));
}

#[test]
fn tabs_and_carriage_returns_leave_no_debris_in_a_diff() {
    let scene = Scene::new();
    scene.commit(&[("a.go", "\tx := 1\r\n")]);
    let filler: String = (0..30).map(|line| format!("\n+\t// {line}")).collect();
    scene.model.on("go", [patch(format!("*** Update File: a.go\n@@\n-\tx := 1\n+\t\tx := 2{filler}")), say("Edited.")]);
    let terminal = opened(&scene, &[]);
    terminal.submit("go").expect("Done");
    let at = Position { row: 5, column: 5 };
    terminal.press(Key::CTRL_HOME).expect("▌ go");
    terminal.press(Key::wheel_down(at)).expect_gone("Edited a.go");
    let screen = terminal.press(Key::wheel_up(at)).expect("Edited a.go");
    assert_eq!(screen.position("x := 2").column, screen.position("x := 1").column + 4);
    assert_eq!(screen.rows(), redrawn(&terminal).rows());
    assert!(!terminal.has_written("\t") && !terminal.has_written("\r"));
}

#[test]
fn an_emoji_selector_shifts_nothing_whatever_width_the_terminal_gives_it() {
    const EMOJI: &str = "\u{26a0}\u{fe0f}";
    let scene = Scene::new();
    scene.model.on("go", [say(format!("abcdefgh\n{EMOJI} x y\n").repeat(20))]);
    let terminal = opened(&scene, &[]);
    terminal.submit("go").expect("Done");
    terminal.press(Key::UP.with_ctrl()).expect_gone("Done");
    let as_emulated = |glyph: &str| {
        let mut parser = vt100::Parser::new(NonZeroU16::new(24).unwrap(), NonZeroU16::new(80).unwrap(), 0);
        parser.process(String::from_utf8_lossy(&terminal.raw()).replace(EMOJI, glyph).as_bytes());
        parser.screen().rows(0, 80).map(|row| row.trim_end().to_owned()).collect::<Vec<_>>()
    };
    let scrolled = ["!", "名"].map(as_emulated);
    redrawn(&terminal);
    assert_eq!(scrolled, ["!", "名"].map(as_emulated));
    assert!(scrolled[0].contains(&"   !  x y".to_owned()) && scrolled[1].contains(&"   名 x y".to_owned()));
}

#[test]
fn a_streamed_table_of_wide_characters_equals_one_that_came_whole() {
    let (scene, table) = (Scene::new(), "| k | v |\n|---|---|\n| 名前 | a |\n| id | 値 |");
    scene.model.on("slow", [say(table).paced(1, Duration::from_millis(5))]).on("fast", [say(table)]);
    for columns in [80, 16] {
        let [slow, fast] = ["slow", "fast"].map(|prompt| scene.quire_sized(&[prompt], columns, 24).expect("Done"));
        let rows = slow.position("▌ slow").row + 1..slow.position("Done").row;
        assert_eq!(slow.rows()[rows.clone()], fast.rows()[rows]);
        let a = slow.row_with("名前").replace("名前", "....").chars().position(|letter| letter == 'a');
        assert_eq!(a, Some(slow.position("値").column));
    }
}

#[test]
fn every_list_and_an_approval_survive_extreme_sizes() {
    let scene = Scene::new();
    scene.model.on("go", [say("| a | 名 |\n|---|---|\n| b | c |").and(run_escalated("touch made"))]);
    let terminal = opened(&scene, &[]);
    terminal.submit("go").expect("Yes, once");
    let survives = |title: &str| {
        let before = terminal.expect(title);
        for (columns, rows) in [(7, 2), (1, 1), (681, 180), (80, 24)] {
            let written = terminal.raw().len();
            terminal.resize(columns, rows);
            eventually("a frame is drawn", || terminal.raw()[written..].ends_with(b"\x1b[?2026l"));
        }
        // The keys in the rule change by themselves, once an approval has been in view long enough to be answered.
        let picture = |screen: &Screen| screen.clone().mask("^ ─ .*").rows();
        terminal.expect_that(|screen| picture(screen) == picture(&before));
    };
    for (command, title) in
        [("/model", "GPT-5.5"), ("/copy", "╭ Copy"), ("/queue", "╭ Queue"), ("/status", "c copy"), ("/quit", "Stay")]
    {
        terminal.submit(command).expect_gone("Yes, once");
        survives(title);
        terminal.press(Key::ESC).expect("Yes, once");
    }
    expect_composer(terminal.type_text("/outl"), "› /outl");
    survives("Commands");
    expect_composer(terminal.press(Key::ctrl('u')).type_text("my 名 draft"), "› my 名 draft");
    survives("Yes, once");
    for (key, title) in [(Key::function(1), "Keys"), (Key::function(2), "Your prompts"), (Key::function(3), "Find")] {
        terminal.press(key);
        survives(title);
        terminal.press(Key::ESC).expect("Yes, once");
    }
    assert!(!scene.exists("made"));
}

#[test]
fn what_was_scrolled_into_place_is_what_a_repaint_gives() {
    let scene = Scene::new();
    let part = |number| {
        format!("## Part {number}\n\nSome **wide** 名前 ⚠\u{fe0f} https://example.com/{number}\n\n- a\n- a\n\n")
    };
    let text: String = (0..20).map(part).collect();
    scene.model.on("go", [say(text + "The end.").paced(30, std::time::Duration::from_millis(5))]);
    let terminal = scene.open(&["go"]);
    let mut shown = terminal.expect_idle("The end.");
    for key in ["\x1b[5~", "\x1b[1;5A", "\x1b[<64;9;9M", "\x1b[1;5B", "\x1b[<65;9;9M"] {
        let (clearings, before) = (|| terminal.raw().windows(4).filter(|it| it == b"\x1b[2J").count(), shown.text());
        terminal.send_bytes(key).expect_that(|it| it.text() != before && it.contains("Ctrl+End"));
        let (scrolled, so_far) = (terminal.screen(), clearings());
        terminal.press(Key::ctrl('l'));
        eventually("it is repainted", || clearings() > so_far);
        shown = terminal.expect_that(|repainted| *repainted == scrolled);
    }
    assert!(terminal.has_written("H\x1b[1L\x1b[r") && terminal.has_written("H\x1b[3M\x1b[r"));
}
