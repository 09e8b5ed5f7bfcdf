use quire::scripted::{Gate, hold, plan, run, say};

use super::*;

fn top_is(terminal: &Terminal, text: &str) -> Screen {
    terminal.expect_that(|screen| {
        screen.rows()[2..4].iter().find(|row| !row.is_empty()).is_some_and(|row| row.contains(text))
    })
}

#[test]
fn the_reader_moves_by_line_page_and_prompt_under_a_pinned_prompt() {
    let scene = Scene::new();
    scene.model.on("first", [say(numbered_lines("alpha", 40))]).on("second", [say(numbered_lines("beta", 40))]);
    let terminal = opened(&scene, &[]);
    terminal.submit("first").expect("Done");
    terminal.submit("second").expect_regex("beta 40\n\n +Done");
    assert_eq!(top_is(&terminal, "beta 25").rows()[1].trim(), "▌ second");
    top_is(terminal.press(Key::UP.with_ctrl()), "beta 24");
    top_is(terminal.press(Key::wheel_up(Position { row: 5, column: 5 })), "beta 21");
    top_is(terminal.press(Key::PAGE_UP), "beta 05").snapshot("transcript_scrolled");
    top_is(terminal.press(Key::alt('p')), "▌ second");
    assert_eq!(top_is(terminal.press(Key::PAGE_UP), "alpha").rows()[1].trim(), "▌ first");
    top_is(terminal.press(Key::CTRL_HOME), "▌ first");
    top_is(terminal.press(Key::alt('n')), "▌ second");
    terminal.press(Key::alt('>')).expect("beta 40");
}

#[test]
fn new_output_is_hinted_at_and_does_not_move_the_reader() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [say(numbered_lines("line", 80)).held_after("line 50\n", &gate)]);
    let terminal = opened(&scene, &[]);
    terminal.submit("go").expect("line 50");
    let before = terminal.press(Key::PAGE_UP).expect("Ctrl+End latest");
    gate.open();
    assert_eq!(terminal.expect("new output").rows()[..20], before.rows()[..20]);
    assert!(!terminal.press(Key::CTRL_END).expect("line 80").contains("new output"));
}

#[test]
fn the_outline_lists_every_prompt_and_goes_to_one() {
    let scene = Scene::new();
    let terminal = opened(&scene, &["resume", &long_thread(&scene)]);
    terminal.press(Key::function(2)).expect("1 of 12").snapshot("outline");
    top_is(terminal.type_text("prompt 02").press(Key::ENTER), "▌ prompt 02");
}

#[test]
fn items_fold_and_open_one_by_one_or_all_together() {
    let scene = Scene::new();
    scene.model.on("go", [run("seq 101 107"), run("seq 201 207"), say("Ran.")]);
    let terminal = scene.quire_sized(&[], 80, 36);
    terminal.expect(OPEN);
    terminal.submit("go").expect("Done");
    let open =
        |wanted: [bool; 2]| terminal.expect_that(|it| ["│ 101", "│ 201"].map(|line| it.contains(line)) == wanted);
    open([false, false]);
    terminal.press(Key::ctrl('t'));
    open([true, true]);
    terminal.press(Key::ctrl('t')).press(Key::alt('o'));
    open([false, true]);
    terminal.press(Key::function(4)).press(Key::function(4)).press(Key::ENTER);
    open([false, false]);
    terminal.expect_gone("latest").snapshot("transcript_marked_item");
    terminal.press(Key::click(terminal.screen().position("earlier lines")));
    open([true, false]);
}

#[test]
fn the_plan_stays_in_view_while_the_agent_works() {
    let (scene, gate) = (Scene::builder().codex_config("tools.update_plan.enabled = true").build(), Gate::new());
    let steps = ["Read the code", "Mend the cart", "Run the tests"];
    scene.model.on("go", [plan(&steps, 1), say(numbered_lines("line", 60)).and(hold(&gate))]);
    let terminal = opened(&scene, &[]);
    terminal.submit("go").expect("line 60").snapshot("plan_in_view");
    assert!(terminal.press(Key::PAGE_UP).expect_gone("line 60").contains("▸ Mend the cart"));
    gate.open();
    terminal.expect_gone("Mend the cart");
}
