//! Checkpoints, the review screen, Codex's review and rewind.

mod checkpoints;
mod comments;
mod findings;
mod reverts;
mod rewind;
mod screen;
mod shell;

use quire::scripted::*;

use crate::support::*;

/// Forty lines, with other text on some.
fn numbered(edits: &[(usize, &str)]) -> String {
    let text = |number| edits.iter().find(|(at, _)| *at == number).map(|(_, text)| format!("{text}\n"));
    (1..=40).map(|number| text(number).unwrap_or_else(|| format!("line {number}\n"))).collect()
}

/// A patch that replaces lines of a [`numbered`] file.
fn edit(path: &str, edits: &[(usize, &str)]) -> Step {
    let hunks: String = edits.iter().map(|(number, text)| format!("\n@@\n-line {number}\n+{text}")).collect();
    patch(format!("*** Update File: {path}{hunks}"))
}

/// Has the model take these steps for a prompt, and answer `did PROMPT`.
fn plan_turn(scene: &Scene, prompt: &str, steps: impl IntoIterator<Item = Step>) {
    scene.model.on(prompt, steps.into_iter().chain([say(format!("did {prompt}"))]));
}

#[track_caller]
fn take_turn(scene: &Scene, terminal: &Terminal, prompt: &str, steps: impl IntoIterator<Item = Step>) {
    plan_turn(scene, prompt, steps);
    terminal.submit(prompt).expect_idle(&format!("did {prompt}"));
}

/// Runs a turn in a Quire of its own, which has recorded the turn's end when it quits. It gives the thread.
#[track_caller]
fn run_turn(scene: &Scene, thread: Option<&str>, prompt: &str, steps: impl IntoIterator<Item = Step>) -> String {
    let mut terminal = scene.open(&thread.map(|thread| vec!["resume", thread]).unwrap_or_default());
    take_turn(scene, &terminal, prompt, steps);
    terminal.quit()
}

/// A thread whose turn `alpha` edits line 5 of `a.txt`, and whose turn `beta` edits line 30 and makes `b.txt`.
fn two_turns(scene: &Scene) -> String {
    scene.commit(&[("a.txt", &numbered(&[]))]);
    let mut terminal = scene.open(&[]);
    take_turn(scene, &terminal, "alpha", [edit("a.txt", &[(5, "five")])]);
    take_turn(scene, &terminal, "beta", [edit("a.txt", &[(30, "thirty")]), run("echo made > b.txt")]);
    terminal.quit()
}

/// Which of the turns `alpha`, `beta` and `gamma` the model is told of when the thread goes on, in order.
#[track_caller]
fn remembered(scene: &Scene, terminal: &Terminal) -> Vec<&'static str> {
    take_turn(scene, terminal, "recall", []);
    let request = scene.model.requests().pop().unwrap();
    let told = serde_json::to_string(request.input()).unwrap();
    let mut turns = vec!["alpha", "beta", "gamma"];
    turns.retain(|turn| told.contains(&format!("did {turn}")));
    turns.sort_by_key(|turn| told.find(&format!("did {turn}")));
    turns
}

/// Presses Enter as one who has read the screen. So soon after the last, it would count as held down.
#[track_caller]
fn confirm(terminal: &Terminal) -> &Terminal {
    terminal.press(Key::function(12)).press(Key::ENTER)
}

/// Waits until the cursor of the diff is on the row with this text.
#[track_caller]
fn expect_cursor(terminal: &Terminal, text: &str) -> Screen {
    let is_there = |row: &String| row.split_once("│❯").is_some_and(|(_, rest)| rest.contains(text));
    terminal.expect_that(|screen| screen.rows().iter().any(is_there))
}
