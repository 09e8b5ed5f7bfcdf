//! The composer: typing, drafts, the queue, mentions and shell mode.

mod drafts;
mod mentions;
mod queue;
mod shell;
mod typing;

use quire::scripted::{Gate, hold, say};

use crate::support::*;

/// The footer has the model's proper name once the thread is open and the models are listed.
pub const OPEN: &str = "GPT-";

/// Quire, once its thread is open.
#[track_caller]
pub fn opened(scene: &Scene, arguments: &[&str]) -> Terminal {
    let terminal = scene.quire(arguments);
    terminal.expect(OPEN);
    terminal
}

/// Quire in the middle of a turn, which ends when the gate opens.
#[track_caller]
pub fn working(scene: &Scene) -> (Terminal, Gate) {
    let gate = Gate::new();
    scene.model.on("work", [say("Begun.").and(hold(&gate))]);
    let terminal = opened(scene, &[]);
    terminal.submit("work").expect("Begun.");
    (terminal, gate)
}

/// Waits until the composer's rows are these, with their mark.
#[track_caller]
pub fn expect_composer(terminal: &Terminal, wanted: &str) -> Screen {
    terminal.expect_that(|screen| {
        let rows = screen.rows();
        let Some(rule) = rows.iter().rposition(|row| row.starts_with(" ─")) else { return false };
        let shown = rows.get(rule + 1..rows.len() - 1).unwrap_or_default().iter().map(|row| row.trim());
        shown.eq(wanted.lines())
    })
}

/// Waits until the model has been told just these things, in one thread.
#[track_caller]
pub fn expect_said(scene: &Scene, texts: &[&str]) {
    scene.model.wait_for_request(|request| request.user_texts() == texts);
}

fn write_png(scene: &Scene, name: &str) -> String {
    let path = scene.project.join(name);
    image::save_buffer(&path, &[255; 16], 2, 2, image::ColorType::Rgba8).unwrap();
    path.display().to_string()
}

fn images_in(request: &quire::scripted::Request) -> usize {
    request.body.to_string().matches("data:image/png").count()
}
