//! End-to-end tests: signing in, providers, limits and the doctor.

mod doctor;
mod expiry;
mod issuer;
mod limits;
mod providers;
mod secrets;
mod sign_in;

use crate::support::{Key, Terminal};

const CARD: &str = "Sign in to Codex";
/// In the footer once the thread is open and the catalog is in.
const SETTLED: &str = "GPT-6-Sol medium";
const KEY: &str = "sk-made-up-openai-key-1";
const GATEWAY_KEY: &str = "gw7-made-up";

/// Waits for a question, goes down so many choices and answers.
#[track_caller]
fn answer(quire: &Terminal, question: &str, down: usize) {
    quire.expect_question(question);
    for _ in 0..down {
        quire.press(Key::DOWN);
    }
    quire.press(Key::ENTER);
}

/// Replaces what a field holds, and confirms it.
#[track_caller]
fn fill(quire: &Terminal, title: &str, text: &str) {
    quire.expect(title);
    quire.press(Key::ctrl('u')).paste(text).press(Key::ENTER);
}
