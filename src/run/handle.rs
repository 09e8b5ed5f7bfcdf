//! The caller's side of a run that has started.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::thread::JoinHandle;

use futures_util::Stream;
use tokio::sync::{mpsc, oneshot, watch};

use super::{Error, Event, State};

/// A run at work. Await it for the result, on any executor, or [`wait`](Self::wait) for it with none.
///
/// Dropping it stops the run, as [`cancel`](Self::cancel) does, without waiting for that.
///
/// ```no_run
/// use quire::{Event, Run};
///
/// # async fn example() -> Result<(), quire::Error> {
/// let mut run = Run::new("Fix the failing test.").full_auto().start()?;
/// while let Some(event) = run.events().next().await {
///     if let Event::Rejected { request } = event {
///         eprintln!("it asked for {request:?}");
///         run.cancel();
///     }
/// }
/// println!("{} tokens", run.state().tokens.total);
/// let answer = run.await?;
/// # Ok(())
/// # }
/// ```
#[must_use = "dropping the handle stops the run"]
#[derive(Debug)]
pub struct Handle<T = String> {
    pub(super) state: watch::Receiver<State>,
    pub(super) events: Events,
    pub(super) keeps_running: Option<oneshot::Sender<()>>,
    pub(super) outcome: oneshot::Receiver<Result<String, Error>>,
    pub(super) parse: Parse<T>,
    pub(super) thread: JoinHandle<()>,
}

pub(super) type Parse<T> = fn(&str) -> Result<T, String>;

/// A run's events, from the first, as a [`Stream`]. It ends after [`Event::Result`].
#[derive(Debug)]
pub struct Events(pub(super) mpsc::UnboundedReceiver<Event>);

impl<T> Handle<T> {
    /// The state as it is now.
    pub fn state(&self) -> State {
        self.state.borrow().clone()
    }

    /// A receiver that wakes when the state changes, and keeps the last state after the handle has gone.
    ///
    /// The run waits while a value is borrowed from it.
    pub fn watch(&self) -> watch::Receiver<State> {
        self.state.clone()
    }

    /// The events that have not been taken yet. None is lost by being taken late.
    pub fn events(&mut self) -> &mut Events {
        &mut self.events
    }

    /// Ends the turn and the commands that it started. The result follows once they have ended.
    pub fn cancel(&mut self) {
        self.keeps_running = None;
    }

    /// Blocks until the run has ended, and gives its result.
    pub fn wait(mut self) -> Result<T, Error> {
        // A thread that panicked has sent no outcome, which says the same.
        let _ = self.thread.join();
        result(self.outcome.try_recv().ok(), self.parse)
    }
}

impl<T> Future for Handle<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.outcome).poll(context).map(|outcome| result(outcome.ok(), self.parse))
    }
}

fn result<T>(outcome: Option<Result<String, Error>>, parse: Parse<T>) -> Result<T, Error> {
    parse(&outcome.ok_or_else(|| Error::failed("the run panicked"))??).map_err(Error::failed)
}

impl Events {
    /// The next event, or `None` after the last. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Event> {
        self.0.recv().await
    }

    /// The same, for a program with no executor.
    ///
    /// # Panics
    /// Inside a tokio runtime.
    pub fn blocking_next(&mut self) -> Option<Event> {
        self.0.blocking_recv()
    }
}

impl Stream for Events {
    type Item = Event;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Event>> {
        self.0.poll_recv(context)
    }
}
