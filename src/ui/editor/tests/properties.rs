use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use ratatui::buffer::Cell;

use super::*;

const KEYS: &str = "<left> <right> <up> <down> <home> <end> <bs> <del> <esc> <esc> <esc> <S-left> <S-up> <S-end> <A-b> \
                    <A-f> <A-d> <C-w> <C-u> <C-k> <C-y> <A-z> <A-Z> <C-r> dd dw cw de dge d} d{ d% dap ci( da\" daw yy";
const TEXT: &str = "([ab (){}\"\t\r\n\u{1b}\u{202e}\u{301}\u{200d}\u{600}\u{e17}\u{e35}名👨🇳\u{108000}]|\n\n){0,12}";

#[derive(Clone, Debug)]
enum Input {
    Keys(String),
    Paste(String),
    SetText(String),
    OpenChip,
    Draw(u16, u16),
    Click(u16, u16),
}

fn input() -> impl Strategy<Value = Input> {
    prop_oneof![
        6 => select(KEYS.split(' ').collect::<Vec<_>>()).prop_map(|keys| Input::Keys(keys.into())),
        6 => "[23]?[hjklwbeWBE0^$GfFtT;,xXrpPJ~oOaAiIsSDCdcyu.%{}(\"名\u{301}]{1,2}".prop_map(Input::Keys),
        2 => TEXT.prop_map(Input::Paste),
        1 => TEXT.prop_map(Input::SetText),
        1 => Just(Input::Paste("line\n".repeat(13))),
        1 => Just(Input::OpenChip),
        2 => (0..14u16, 0..5u16).prop_map(|(width, height)| Input::Draw(width, height)),
        1 => (0..14u16, 0..5u16).prop_map(|(column, row)| Input::Click(column, row)),
    ]
}

fn draw_within_bounds(editor: &mut Editor, width: u16, height: u16) {
    let area = Rect::new(1, 1, width, editor.height(width, height));
    let mut buffer = Buffer::filled(Rect::new(0, 0, width + 2, height + 2), Cell::new("#"));
    let cursor = editor.draw(area, &mut buffer, &Look::default());
    assert_eq!(cursor.is_some_and(|cursor| area.contains(cursor)), !area.is_empty());
    for position in buffer.area.positions() {
        let symbol = buffer[position].symbol();
        assert_eq!(symbol == "#", !area.contains(position));
        assert!(!symbol.contains(|c: char| c.is_control() || c == '\u{202e}'), "{symbol:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_input_draws_cleanly_and_can_be_undone(vim: bool, inputs in prop::collection::vec(input(), 0..50)) {
        let mut editor = Editor::new();
        editor.set_vim(vim);
        for input in &inputs {
            match input {
                Input::Keys(keys) => _ = press(&mut editor, keys),
                Input::Paste(text) => editor.paste(text),
                Input::SetText(text) => editor.set_text(text),
                Input::OpenChip => _ = editor.open_chip(),
                Input::Draw(width, height) => draw_within_bounds(&mut editor, *width, *height),
                Input::Click(column, row) => editor.click(*column, *row),
            }
        }
        let text = editor.text();
        let mut steps = 0;
        while {
            let revision = editor.revision();
            editor.undo();
            editor.revision() != revision
        } {
            steps += 1;
        }
        prop_assert!(editor.is_empty());
        (0..steps).for_each(|_| editor.redo());
        prop_assert_eq!(editor.text(), text);
    }

    #[test]
    fn pasted_text_is_sent_unchanged(pastes in prop::collection::vec(TEXT, 0..6)) {
        let mut editor = Editor::new();
        pastes.iter().for_each(|text| editor.paste(text));
        let expected: String = pastes.iter().map(|text| text.replace("\r\n", "\n").replace('\r', "\n")).collect();
        prop_assert_eq!(editor.text(), expected);
    }
}
