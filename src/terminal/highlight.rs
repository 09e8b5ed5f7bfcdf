//! The thread that colours code, so that no frame waits for a grammar.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::memory;
use crate::text::{HighlightJob, Highlighter};
use crate::ui::Event;

/// The grammars are half of an idle Quire's memory, and load again within a frame. This outlasts a pause in scrolling.
const UNLOAD_AFTER: Duration = Duration::from_millis(500);

pub struct Worker {
    results: UnboundedSender<Event>,
    /// `None` until there is code to colour.
    orders: Option<mpsc::Sender<Order>>,
    expects_more: bool,
}

struct Order {
    jobs: Vec<HighlightJob>,
    expects_more: bool,
}

impl Worker {
    pub fn new(results: UnboundedSender<Event>) -> Self {
        Self { results, orders: None, expects_more: false }
    }

    pub fn add(&mut self, jobs: Vec<HighlightJob>) {
        let orders = self.orders.get_or_insert_with(|| {
            let ((sender, orders), results) = (mpsc::channel(), self.results.clone());
            thread::spawn(move || work(&orders, &results));
            sender
        });
        if orders.send(Order { jobs, expects_more: self.expects_more }).is_err() {
            self.orders = None;
        }
    }

    /// The grammars stay loaded for as long as more code is expected.
    pub fn expect_more(&mut self, expects_more: bool) {
        if std::mem::replace(&mut self.expects_more, expects_more) != expects_more && self.orders.is_some() {
            self.add(Vec::new());
        }
    }
}

fn work(orders: &mpsc::Receiver<Order>, results: &UnboundedSender<Event>) {
    let mut highlighter = Highlighter::new();
    let mut next = orders.recv().ok();
    while let Some(order) = next {
        order.jobs.into_iter().for_each(|job| highlighter.add(job));
        next = orders.try_recv().ok();
        while next.is_none()
            && let Some(highlighted) = highlighter.work()
        {
            let _ = results.send(Event::Highlighted(highlighted));
            next = orders.try_recv().ok();
        }
        if next.is_none() && !order.expects_more {
            match orders.recv_timeout(UNLOAD_AFTER) {
                Err(RecvTimeoutError::Timeout) => {
                    highlighter.unload_grammars();
                    memory::give_back_what_is_free();
                }
                received => next = received.ok(),
            }
        }
        next = next.or_else(|| orders.recv().ok());
    }
}
