//! The thread that colours code, so that no frame waits for a grammar.

use std::sync::mpsc;
use std::thread;

use tokio::sync::mpsc::UnboundedSender;

use crate::text::{HighlightJob, Highlighter};
use crate::ui::Event;

pub struct Worker {
    results: UnboundedSender<Event>,
    /// `None` until there is code to colour.
    jobs: Option<mpsc::Sender<Vec<HighlightJob>>>,
}

impl Worker {
    pub fn new(results: UnboundedSender<Event>) -> Self {
        Self { results, jobs: None }
    }

    pub fn add(&mut self, batch: Vec<HighlightJob>) {
        let jobs = self.jobs.get_or_insert_with(|| {
            let ((sender, jobs), results) = (mpsc::channel(), self.results.clone());
            thread::spawn(move || work(&jobs, &results));
            sender
        });
        if jobs.send(batch).is_err() {
            self.jobs = None;
        }
    }
}

fn work(jobs: &mpsc::Receiver<Vec<HighlightJob>>, results: &UnboundedSender<Event>) {
    let mut highlighter = Highlighter::new();
    for batch in jobs {
        batch.into_iter().for_each(|job| highlighter.add(job));
        while let Some(highlighted) = highlighter.work() {
            let _ = results.send(Event::Highlighted(highlighted));
            jobs.try_iter().flatten().for_each(|job| highlighter.add(job));
        }
    }
}
