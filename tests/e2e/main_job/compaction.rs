use quire::scripted::*;

use crate::support::*;

#[test]
fn a_manual_compaction_shows_its_progress_and_its_tokens_also_after_a_resume() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [say("An early answer.").tokens(212_000)]);
    scene.model.on(COMPACTION, [hold(&gate).and(say("A summary."))]);
    let mut terminal = scene.quire(&["go"]);
    terminal.expect_idle("context 18% left");
    terminal.submit("/compact").expect("compacting the context…");
    terminal.submit("next").expect("after this");
    gate.open();
    let marker = r"context compacted · 212k → [\d.]+k? tokens";
    terminal.expect_regex(marker);
    assert!(terminal.expect_idle("Okay.").contains("An early answer."));
    let thread = terminal.quit();
    assert!(scene.quire(&["resume", &thread]).expect_regex(marker).contains("An early answer."));
}

#[test]
fn an_automatic_compaction_gets_a_marker() {
    let scene = Scene::new();
    scene.model.on("go", [run("true").tokens(260_000), say("Went on.")]);
    let screen = scene.quire(&["go"]).expect_idle("Went on.");
    assert!(screen.position("context compacted · 260k").row < screen.position("Went on.").row);
}

#[test]
fn a_compaction_waits_for_the_running_turn_and_a_failed_one_says_so() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [say("First, second.").held_after("First,", &gate)]);
    scene.model.on(COMPACTION, [http_error(400, "no")]);
    let terminal = scene.quire(&["go"]);
    terminal.expect("First,");
    terminal.submit("/compact").expect("after this");
    gate.open();
    let screen = terminal.expect("compaction failed");
    assert!(screen.contains("First, second.") && !screen.contains("Interrupted"));
}
