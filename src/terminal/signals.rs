//! Signals, and stopping as a shell's job.

use std::time::Duration;
use std::{io, thread};

use futures_util::FutureExt;
use futures_util::future::poll_fn;
use rustix::process::{self, getpgrp, getsid, kill_current_process_group};
use rustix::termios::tcgetpgrp;
use tokio::signal::unix::{self, SignalKind};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Signal {
    /// What a key sends while the terminal is not in raw mode.
    Interrupt,
    Terminate,
    Suspend,
}

/// Every signal that would otherwise end or stop the program with the terminal still in Quire's modes.
const CAUGHT: [(process::Signal, Signal); 8] = [
    (process::Signal::INT, Signal::Interrupt),
    (process::Signal::QUIT, Signal::Interrupt),
    (process::Signal::TERM, Signal::Terminate),
    (process::Signal::HUP, Signal::Terminate),
    (process::Signal::USR1, Signal::Terminate),
    (process::Signal::USR2, Signal::Terminate),
    (process::Signal::ALARM, Signal::Terminate),
    (process::Signal::TSTP, Signal::Suspend),
];

/// `kill` sends its signal before it continues the job, so this is only the time to take note of it.
const KILL_PATIENCE: Duration = Duration::from_millis(100);

pub struct Signals {
    /// One task listens, so that the event loop polls one channel and not a stream for each signal.
    received: tokio::sync::mpsc::UnboundedReceiver<Signal>,
    kept: Option<Signal>,
}

impl Signals {
    pub fn listen() -> io::Result<Self> {
        let listen = |(raw, signal): &(process::Signal, Signal)| {
            Ok((unix::signal(SignalKind::from_raw(raw.as_raw()))?, *signal))
        };
        let mut streams: Vec<(unix::Signal, Signal)> = CAUGHT.iter().map(listen).collect::<io::Result<_>>()?;
        let (sender, received) = tokio::sync::mpsc::unbounded_channel();
        tokio::spawn(poll_fn(move |context| {
            for (stream, signal) in &mut streams {
                while stream.poll_recv(context) == std::task::Poll::Ready(Some(())) {
                    let _ = sender.send(*signal);
                }
            }
            std::task::Poll::<()>::Pending
        }));
        Ok(Self { received, kept: None })
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Signal {
        match self.kept.take() {
            Some(signal) => signal,
            None => self.received.recv().await.unwrap_or(Signal::Terminate),
        }
    }

    /// The Ctrl+C that ended another program was not meant for Quire.
    pub fn forget_interrupts(&mut self) {
        while let Some(Some(signal)) = self.received.recv().now_or_never() {
            self.kept = self.kept.or(Some(signal).filter(|signal| *signal == Signal::Terminate));
        }
    }
}

/// With no shell above it, a stopped Quire could never be continued.
pub fn has_job_control() -> bool {
    getsid(None).is_ok_and(|session| session != getpgrp())
}

/// Returns once the job is continued.
pub fn stop_with_job() {
    if has_job_control() {
        let _ = kill_current_process_group(process::Signal::STOP);
    }
}

/// After `bg`, the terminal is the shell's, so Quire stops again until `fg`. Gives false if it must end instead.
pub fn wait_for_foreground() -> bool {
    while tcgetpgrp(io::stdin()).is_ok_and(|group| group != getpgrp()) {
        if is_told_to_end() {
            return false;
        }
        stop_with_job();
    }
    true
}

/// The event loop stands still meanwhile, so another listens. The signal still reaches every listener.
fn is_told_to_end() -> bool {
    let listen = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
        runtime.block_on(async { tokio::time::timeout(KILL_PATIENCE, Signals::listen().ok()?.next()).await.ok() })
    };
    matches!(thread::spawn(listen).join(), Ok(Some(Signal::Terminate | Signal::Interrupt)))
}
