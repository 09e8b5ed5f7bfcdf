//! The caller's own steps around a run.

use super::Event;

/// Changes a run's prompt, sees its events and changes its result. Each method is optional.
///
/// The first one added is the outermost: it gets the prompt first and the result last. The run waits for each
/// call, so none should block.
///
/// ```no_run
/// use quire::{Middleware, Run};
///
/// struct Terse;
///
/// impl Middleware for Terse {
///     fn prompt(&mut self, prompt: String) -> String {
///         format!("{prompt}\nAnswer in one word.")
///     }
///
///     fn result(&mut self, answer: String) -> String {
///         answer.trim().to_lowercase()
///     }
/// }
///
/// let language = Run::new("What language is this project in?").middleware(Terse).start()?.wait()?;
/// # Ok::<(), quire::Error>(())
/// ```
pub trait Middleware: Send + 'static {
    /// Gives the prompt to send. The messages of retries do not pass through here.
    fn prompt(&mut self, prompt: String) -> String {
        prompt
    }

    /// Sees each event before the handle does.
    fn event(&mut self, _event: &Event) {}

    /// Gives the result, from an answer that has passed every check. Structured output is JSON text here.
    fn result(&mut self, answer: String) -> String {
        answer
    }
}
