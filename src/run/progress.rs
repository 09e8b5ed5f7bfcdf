//! Tells of a run: its events, its watchable state and its record.

use std::collections::VecDeque;

use tokio::sync::{mpsc, watch};

use super::plan::Plan;
use super::records::Record;
use super::{Entry, Error, Event, Middleware, State};
use crate::codex::Machine;

pub(super) struct Progress {
    /// Others see a change after [`Self::publish`].
    pub state: State,
    watchers: watch::Sender<State>,
    events: mpsc::UnboundedSender<Event>,
    middleware: Vec<Box<dyn Middleware>>,
    record: Option<Record>,
    /// The newest entries that have ended, as the tail shows them.
    settled: VecDeque<Entry>,
    tail_count: usize,
    tail_lines: usize,
}

impl Progress {
    pub fn new(plan: &mut Plan) -> (Self, watch::Receiver<State>, mpsc::UnboundedReceiver<Event>) {
        let state = State::new(std::mem::take(&mut plan.prompt));
        let (watchers, watched) = watch::channel(state.clone());
        let (events, heard) = mpsc::unbounded_channel();
        let progress = Self {
            state,
            watchers,
            events,
            middleware: std::mem::take(&mut plan.middleware),
            record: None,
            settled: VecDeque::new(),
            tail_count: plan.tail_count,
            tail_lines: plan.tail_lines,
        };
        (progress, watched, heard)
    }

    /// With no machine, the run is not recorded.
    pub fn begin(&mut self, recorded_on: Option<&Machine>) {
        let record = recorded_on.map(|machine| Record::create(machine, &self.state.run_id)).transpose();
        let saved = record.and_then(|record| {
            self.record = record;
            self.record.iter().try_for_each(|record| record.save(&self.state))
        });
        self.tell(Event::Started { run_id: self.state.run_id.clone() });
        let store_problem = recorded_on.and_then(Machine::take_store_problem);
        if let Some(problem) = saved.err().map(not_recorded).or(store_problem) {
            self.warn(problem);
        }
    }

    /// Whoever hears an event finds the state and the record at least as new as it.
    pub fn tell_of_change(&mut self, event: Event) {
        self.save();
        self.tell(event);
    }

    pub fn save(&mut self) {
        if let Some(Err(error)) = self.record.as_ref().map(|record| record.save(&self.state)) {
            self.warn(not_recorded(error));
        }
        self.publish();
    }

    pub fn tell(&mut self, event: Event) {
        self.middleware.iter_mut().for_each(|middleware| middleware.event(&event));
        // The handle may have been dropped.
        let _ = self.events.send(event);
    }

    pub fn warn(&mut self, message: String) {
        self.tell(Event::Warning { message });
    }

    pub fn settle(&mut self, entry: Entry) {
        self.settled.push_back(entry.for_tail(self.tail_lines));
        if self.settled.len() > self.tail_count {
            self.settled.pop_front();
        }
        self.tell(Event::Entry(entry));
    }

    /// Makes the tail from what has ended and from these entries, which have not.
    pub fn show(&mut self, open: &[Entry]) {
        let all = self.settled.iter().cloned().chain(open.iter().map(|entry| entry.for_tail(self.tail_lines)));
        self.state.tail = all.skip((self.settled.len() + open.len()).saturating_sub(self.tail_count)).collect();
        self.publish();
    }

    pub fn result_of(&mut self, answer: String) -> String {
        self.middleware.iter_mut().rev().fold(answer, |answer, middleware| middleware.result(answer))
    }

    pub fn end(mut self, outcome: &Result<String, Error>, last_answer: Option<String>) {
        self.state.end(outcome, last_answer);
        self.state.tail = std::mem::take(&mut self.settled).into();
        self.tell_of_change(Event::Result(Box::new(self.state.clone())));
    }

    fn publish(&self) {
        self.watchers.send_if_modified(|shown| {
            let has_changed = *shown != self.state;
            if has_changed {
                shown.clone_from(&self.state);
            }
            has_changed
        });
    }
}

fn not_recorded(error: anyhow::Error) -> String {
    format!("The run could not be recorded: {error:#}")
}
