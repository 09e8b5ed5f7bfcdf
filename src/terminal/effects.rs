//! Performs what the screen asks for.

use tokio::task::JoinError;

use super::keys::Keys;
use super::{Session, programs, signals};
use crate::ui::{Effect, Event};

impl Session {
    /// Goes on until no effect is left, and nothing follows at once from one.
    pub(super) fn perform_effects(&mut self) {
        loop {
            while let Some(effect) = self.app.next_effect() {
                self.perform(effect);
            }
            match self.driver.next_ready() {
                Some(input) => self.update(Event::Codex(input)),
                None => return,
            }
        }
    }

    fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Conversation(id, effect) => self.driver.perform(id, effect),
            Effect::Forget(id) => self.driver.forget(id),
            Effect::Call(id, call, ticket) => self.driver.call(id, call, ticket),
            Effect::Client(id, ticket) => {
                let client = self.driver.client_of(id);
                self.update(Event::Done(ticket, Box::new(client)));
            }
            Effect::Job(job, ticket) if job.is_quick() => {
                let output = job.run(self.driver.machine());
                self.update(Event::Done(ticket, output));
            }
            Effect::Job(job, ticket) => {
                let (machine, sender) = (self.driver.machine().clone(), self.sender.clone());
                while self.jobs.try_join_next().is_some() {}
                self.jobs.spawn_blocking(move || drop(sender.send(Event::Done(ticket, job.run(&machine)))));
            }
            Effect::Highlight(jobs) => self.highlighter.add(jobs),
            Effect::Copy(text) => {
                self.screen.copy(&text);
                self.clipboard.copy(text);
            }
            Effect::Notify(text) => self.screen.notify(&text),
            Effect::CaptureMouse(capture) => self.screen.capture_mouse(capture),
            Effect::Run(program, ticket) => {
                self.keys = None;
                self.screen.leave();
                self.program =
                    Some((ticket, tokio::spawn(programs::run(program, self.driver.machine().folders().clone()))));
            }
            Effect::Suspend => self.suspend(),
            Effect::Repaint => self.screen.forget_contents(),
            Effect::Quit(outcome) => self.outcome = Some(outcome),
        }
    }

    pub(super) fn suspend(&mut self) {
        if signals::has_job_control() {
            self.keys = None;
            self.screen.leave();
            signals::stop_with_job();
            if signals::wait_for_foreground() {
                self.come_back();
            }
        }
    }

    pub(super) fn take_terminal_back(&mut self, outcome: Result<Result<String, String>, JoinError>) {
        let Some((ticket, _)) = self.program.take() else { return };
        self.signals.forget_interrupts();
        self.come_back();
        self.handle(Event::Done(ticket, Box::new(outcome.unwrap_or_else(|error| Err(error.to_string())))));
    }

    fn come_back(&mut self) {
        self.keys = Some(Keys::new(self.is_over_ssh));
        let event = if self.screen.enter().is_ok() { Event::CameBack } else { Event::Terminated };
        self.update(event);
    }
}
