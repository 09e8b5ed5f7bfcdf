//! Work with I/O that the screen asks for. A job is plain data until the event loop runs it.

pub mod account;
pub mod drafts;
pub mod extras;
pub mod files;
pub mod images;
pub mod project;
pub mod review;
pub mod threads;

use std::any::Any;

use crate::codex::Machine;

pub trait Job: Send + 'static {
    type Output: Send + 'static;

    /// A quick job runs on the event loop, and so in order. Any other gets a thread, and may block.
    const IS_QUICK: bool = false;

    fn run(self, machine: &Machine) -> Self::Output;
}

/// Waits for a call of Codex, or anything else asynchronous, in a job that is not quick.
pub fn wait_for<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Handle::current().block_on(future)
}

/// A job of any type.
pub trait AnyJob: Send {
    fn is_quick(&self) -> bool;

    fn run(self: Box<Self>, machine: &Machine) -> Box<dyn Any + Send>;
}

impl<J: Job> AnyJob for J {
    fn is_quick(&self) -> bool {
        J::IS_QUICK
    }

    fn run(self: Box<Self>, machine: &Machine) -> Box<dyn Any + Send> {
        Box::new(Job::run(*self, machine))
    }
}
