//! The event loop, and all that touches the real terminal.

mod clipboard;
mod effects;
mod grid;
mod highlight;
mod keys;
pub mod memory;
mod modes;
mod pace;
mod programs;
mod screen;
mod signals;

use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use futures_util::future::poll_immediate;
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep_until, timeout};

use crate::codex::{Driver, Ticket};
use crate::ui::{App, Event};
use keys::Keys;
use pace::Pace;
use screen::Screen;
use signals::{Signal, Signals};

/// A flood of events is taken in for this long at most, before a frame is drawn and the keys are read.
const LONGEST_BATCH: Duration = Duration::from_millis(4);
/// How long quitting waits for jobs. One that writes files can be finished later, even after a kill.
const JOB_PATIENCE: Duration = Duration::from_millis(300);

/// Runs the screen until it quits, and gives what should then be printed.
pub async fn run(app: App, driver: Driver, capture_mouse: bool, is_over_ssh: bool) -> Result<String> {
    let (sender, results) = mpsc::unbounded_channel();
    let mut session = Session {
        signals: Signals::listen()?,
        screen: Screen::open(capture_mouse)?,
        keys: Some(Keys::new(is_over_ssh)),
        highlighter: highlight::Worker::new(sender.clone()),
        clipboard: clipboard::Clipboard::new(is_over_ssh),
        app,
        driver,
        sender,
        results,
        jobs: JoinSet::new(),
        program: None,
        is_over_ssh,
        pace: Pace::new(Instant::now()),
        outcome: None,
    };
    let outcome = session.run().await;
    let Session { screen, keys, mut driver, app, jobs, .. } = session;
    drop((keys, screen));
    let _ = timeout(JOB_PATIENCE, jobs.join_all()).await;
    driver.finish(app.has_work()).await;
    outcome.map_err(|problem| anyhow!(problem))
}

struct Session {
    app: App,
    driver: Driver,
    screen: Screen,
    /// `None` while another program has the terminal.
    keys: Option<Keys>,
    program: Option<(Ticket, JoinHandle<Result<String, String>>)>,
    signals: Signals,
    highlighter: highlight::Worker,
    clipboard: clipboard::Clipboard,
    jobs: JoinSet<()>,
    sender: mpsc::UnboundedSender<Event>,
    results: mpsc::UnboundedReceiver<Event>,
    is_over_ssh: bool,
    pace: Pace,
    outcome: Option<Result<String, String>>,
}

impl Session {
    async fn run(&mut self) -> Result<String, String> {
        let mut alarm = pin!(sleep_until(Instant::now().into()));
        // The first frame waits for nothing, not even for Codex to be started.
        self.draw();
        loop {
            if let Some(outcome) = self.outcome.take() {
                return outcome;
            }
            let frame_due = self.pace.due().filter(|_| self.keys.is_some());
            if frame_due.is_some_and(|due| due <= Instant::now()) {
                self.draw();
                continue;
            }
            let deadline = frame_due.into_iter().chain(self.app.deadline()).min();
            if let Some(deadline) =
                deadline.filter(|&deadline| alarm.is_elapsed() || alarm.deadline() != deadline.into())
            {
                alarm.as_mut().reset(deadline.into());
            }
            tokio::select! {
                biased;
                Some(event) = async { Some(self.keys.as_mut()?.next().await) } => self.handle(event),
                signal = self.signals.next() => self.signalled(signal),
                Some(event) = self.results.recv() => self.handle(event),
                () = &mut alarm, if deadline.is_some() => {
                    if self.app.deadline().is_some_and(|due| due <= Instant::now()) {
                        self.handle(Event::Tick);
                    }
                }
                input = self.driver.next() => self.handle(Event::Codex(input)),
                Some(outcome) = async { Some(self.program.as_mut().map(|(_, program)| program)?.await) } => self.take_terminal_back(outcome),
            }
            self.drain().await;
        }
    }

    /// Takes in what else has already arrived, keys first, so that one frame shows it all.
    async fn drain(&mut self) {
        let began = Instant::now();
        while self.outcome.is_none() && began.elapsed() < LONGEST_BATCH {
            let key = poll_immediate(async { Some(self.keys.as_mut()?.next().await) }).await.flatten();
            match key.or_else(|| self.driver.try_next().map(Event::Codex)) {
                Some(event) => self.handle(event),
                None => break,
            }
        }
    }

    fn handle(&mut self, event: Event) {
        self.update(event);
        self.perform_effects();
    }

    fn update(&mut self, event: Event) {
        if let Event::Terminal(crossterm::event::Event::Resize(columns, rows)) = event {
            self.screen.resize(columns, rows);
        }
        let now = Instant::now();
        self.pace.changed(self.app.urgency(&event), now);
        self.app.update(event, now);
    }

    fn draw(&mut self) {
        let now = Instant::now();
        self.pace.drawn(now);
        self.highlighter.expect_more(self.app.has_work());
        match self.screen.draw(&mut self.app, now) {
            Ok(()) => self.perform_effects(),
            Err(_) => self.handle(Event::Terminated),
        }
    }

    fn signalled(&mut self, signal: Signal) {
        match (signal, self.program.is_some()) {
            // These keys were pressed for the program that has the terminal.
            (Signal::Interrupt, true) => {}
            (Signal::Suspend, true) => signals::stop_with_job(),
            (Signal::Suspend, false) => self.suspend(),
            (Signal::Interrupt | Signal::Terminate, _) => self.handle(Event::Terminated),
        }
    }
}
