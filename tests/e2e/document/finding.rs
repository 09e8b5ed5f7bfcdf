use quire::scripted::{Gate, run, say};

use super::*;

#[test]
fn find_counts_through_folds_and_unloaded_history_in_any_case() {
    let scene = Scene::new();
    scene.model.on("prompt 01", [run("printf 'Ne%sle\\n' ed; seq 50"), say("A **need**le too.")]);
    scene.model.on("prompt 12", [say("The last NEEDLE.")]);
    let terminal = opened(&scene, &["resume", &long_thread(&scene)]);
    terminal.press(Key::function(3)).type_text("Needle").expect("1 of 3 ");
    terminal.press(Key::ENTER).expect("A needle too.");
    let screen = terminal.press(Key::ctrl('p')).expect("3 of 3 ");
    screen.snapshot("find_in_a_fold");
    assert!(screen.style("Needle").underline);
    assert!(terminal.press(Key::ctrl('n')).expect("2 of 3 ").contains("earlier lines"), "the fold closes again");
    terminal.type_text("s").expect("no match");
}

#[test]
fn find_counts_what_arrives_while_it_is_open() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [say("One needle, and a second needle.").held_after("One needle,", &gate)]);
    let terminal = opened(&scene, &[]);
    terminal.submit("go").expect("One needle");
    terminal.press(Key::ctrl('f')).type_text("needle").expect("1 of 1 ");
    gate.open();
    terminal.expect("2 of 2 ");
}

#[test]
fn a_giant_answer_in_history_opens_and_is_searched() {
    let scene = Scene::new();
    let answer = format!("The start.\n\n{}The end.", "Some *words* in a paragraph of no interest.\n\n".repeat(25_000));
    scene.model.on("go", [say(answer).paced(1 << 20, std::time::Duration::ZERO)]);
    let terminal = opened(&scene, &["resume", &earlier_thread(&scene, ["go".into()])]);
    terminal.expect("The end.");
    terminal.submit("/find the start").expect("The start.");
}
