use std::time::{Duration, Instant};

use quire::scripted::{Gate, hold, say};

use super::*;

/// Sends a sequence as a slow network would, with a gap after its escape byte. A busy machine can stretch the gap
/// until the escape is rightly taken for a key, so this says whether it stayed short.
fn send_split(terminal: &Terminal, rest: &str) -> bool {
    let began = Instant::now();
    terminal.send_bytes("\x1b");
    std::thread::sleep(Duration::from_millis(30));
    terminal.send_bytes(rest).wait_until_read();
    began.elapsed() < Duration::from_millis(70)
}

#[test]
fn over_ssh_a_split_sequence_stops_no_turn_but_a_lone_escape_does() {
    eventually("no gap is stretched", || {
        let (scene, gate) = (Scene::builder().env("SSH_TTY", "/dev/pts/0").build(), Gate::new());
        let lines: String = (1..=40).map(|line| format!("line {line:02}\n")).collect();
        scene.model.on("go", [say(lines).and(hold(&gate))]);
        let terminal = opened(&scene, &[]);
        terminal.submit("go").expect("line 40");
        expect_composer(terminal.type_text("a"), "› a");
        let were_short = [send_split(&terminal, "\r"), send_split(terminal.type_text("b"), "[<64;10;5M")];
        let screen = terminal.type_text("!").expect("!");
        let were_joined = screen.contains("Working") && screen.contains("› a") && !screen.contains("line 38");
        if !were_joined && were_short.contains(&false) {
            return false;
        }
        assert!(were_joined, "{screen}");
        expect_composer(terminal.press(Key::CTRL_END), "› a\nb!");
        terminal.press(Key::ESC).expect("Interrupted");
        true
    });
}

#[test]
fn two_escapes_in_one_read_stop_the_turn_and_type_nothing() {
    for escapes in ["\x1b\x1b", "\x1b[27u\x1b[27u", "\x1b[27;3u"] {
        let scene = Scene::new();
        let (terminal, _gate) = working(&scene);
        terminal.send_bytes(escapes).expect("Interrupted");
        expect_composer(terminal.type_text("[A"), "› [A");
    }
}

#[test]
fn a_late_colour_reply_is_applied_and_not_typed() {
    let scene = Scene::new();
    let terminal = scene.quire_in(&[], TerminalOptions::default().light().silent());
    let dark = terminal.style("Quire");
    expect_composer(terminal.type_text("h"), "› h");
    let screen = expect_composer(terminal.answer_queries().type_text("i"), "› hi");
    assert_ne!(screen.style("Quire"), dark);
    let screen = expect_composer(terminal.send_bytes("\x1b]11;rgb:0000/0000/0000\x07!"), "› hi!");
    assert_eq!(screen.style("Quire"), dark);
}

#[test]
fn shortcuts_work_on_other_layouts() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    for control_c in ["\x1b[1089::99;5u", "\x1b[968;5u", "\x1b[1489;5u"] {
        expect_composer(terminal.type_text("мир"), "› мир");
        expect_composer(terminal.send_bytes(control_c), "› Ask Codex");
    }
    expect_composer(terminal.type_text("a b").send_bytes("\x1b[1080;3u").type_text("x"), "› a xb");
}

#[test]
fn symbols_typed_with_alt_gr_are_typed() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    expect_composer(terminal.send_bytes("\x1b[64;7u\x1b[123;7u\x1b[124;7u\x1b[8364;7u"), "› @{|€");
    expect_composer(terminal.press(Key::ctrl('u')).send_bytes("\x1b[36;7uls"), "$ ls");
}

#[test]
fn no_form_of_shift_enter_sends() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    expect_composer(terminal.send_bytes("a\x1b[13;2ub\x1b\rc\nd"), "› a\nb\nc\nd");
    // crossterm drops xterm's form of the key.
    assert!(terminal.send_bytes("\x1b[27;2;13~e").expect("de").contains("Ctrl+J new line"));
    terminal.press(Key::ENTER);
    expect_said(&scene, &["a\nb\nc\nde"]);
}
