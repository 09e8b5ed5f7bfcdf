//! Messages that each wait for a turn of their own.
//!
//! The queue is in Quire's store and not in Codex's, which would start the next turn before the files are
//! checkpointed, and would run every message into the same failure. Any process that follows the thread may
//! send the next message, so it first claims it in one transaction.

use serde::{Deserialize, Serialize};

use super::{Conversation, DiskTask, EndedTurn, Message, Phase, TurnKind};
use crate::protocol::TurnStatus;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Queue {
    /// A message stays here until Codex has echoed it.
    pub messages: Vec<Message>,
    claim: Option<Claim>,
    /// The process in which the user is editing the queue.
    held_by: Option<u32>,
    /// It was found on disk, and may be days old, so no process sends it unasked.
    #[serde(default)]
    is_parked: bool,
    /// Whether the last turn went well, so that the next message follows by itself.
    #[serde(skip)]
    flowing: bool,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
struct Claim {
    message: String,
    after_turn: Option<String>,
    process: u32,
}

#[derive(Clone, Debug)]
pub enum QueueEdit {
    Add(Message),
    /// Gives the message with this one's id its text and images.
    Replace(Message),
    Remove(String),
    Move {
        id: String,
        earlier: bool,
    },
    /// Keeps the queue from moving while the user edits it.
    Hold(bool),
    Park(bool),
    TakeBack,
    Claim {
        after_turn: Option<String>,
    },
    Delivered(Vec<String>),
}

#[derive(Clone, Debug)]
pub enum QueueOutcome {
    Nothing,
    /// There may now be something to claim.
    Changed,
    Claimed(Message),
    TakenBack(Vec<Message>),
}

impl Queue {
    /// The messages that no process is sending yet.
    pub fn waiting(&self) -> impl DoubleEndedIterator<Item = &Message> {
        self.messages.iter().filter(|message| !self.is_claimed(&message.id))
    }

    /// Whether a message would follow a turn that went well.
    pub fn has_next(&self) -> bool {
        !self.messages.is_empty() && !self.is_parked
    }

    fn is_claimed(&self, id: &str) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.message == id)
    }

    pub fn apply(&mut self, edit: QueueEdit, process: u32, is_alive: impl Fn(u32) -> bool) -> QueueOutcome {
        let position = |id: &str| self.messages.iter().position(|message| message.id == id);
        let is_sending = self.claim.as_ref().is_some_and(|claim| position(&claim.message).is_some());
        match edit {
            QueueEdit::Add(message) => {
                self.is_parked &= !self.messages.is_empty();
                self.messages.push(message);
            }
            QueueEdit::Replace(message) => match position(&message.id).filter(|_| !self.is_claimed(&message.id)) {
                Some(at) => self.messages[at] = message,
                None => return QueueOutcome::TakenBack(vec![message]),
            },
            QueueEdit::Remove(id) => {
                self.messages.retain(|message| message.id != id);
                // It was never sent, so the turn that released it may release another.
                self.claim.take_if(|claim| claim.message == id && claim.process == process);
            }
            QueueEdit::Move { id, earlier } => {
                let places = position(&id).and_then(|at| Some((at, if earlier { at.checked_sub(1)? } else { at + 1 })));
                if let Some((at, to)) = places.filter(|(_, to)| *to < self.messages.len()) {
                    self.messages.swap(at, to);
                }
            }
            QueueEdit::Hold(hold) => self.held_by = hold.then_some(process),
            QueueEdit::Park(park) => self.is_parked = park && !self.messages.is_empty(),
            QueueEdit::TakeBack => {
                let claimed = self.claim.as_ref().map(|claim| claim.message.clone());
                let taken = self.messages.extract_if(.., |message| Some(&message.id) != claimed.as_ref());
                return QueueOutcome::TakenBack(taken.collect());
            }
            QueueEdit::Claim { after_turn: Some(_) } if self.is_parked => return QueueOutcome::Nothing,
            QueueEdit::Claim { after_turn } => {
                self.is_parked = false;
                let is_taken = self.claim.as_ref().is_some_and(|claim| match is_sending {
                    true => is_alive(claim.process),
                    false => after_turn.is_some() && claim.after_turn == after_turn,
                });
                let Some(next) = self.messages.first().filter(|_| !is_taken && !self.held_by.is_some_and(&is_alive))
                else {
                    return QueueOutcome::Nothing;
                };
                self.claim = Some(Claim { message: next.id.clone(), after_turn, process });
                return QueueOutcome::Claimed(next.clone());
            }
            QueueEdit::Delivered(ids) => {
                self.messages.retain(|message| !ids.contains(&message.id));
                if is_sending {
                    self.claim.take_if(|claim| !ids.contains(&claim.message) && !is_alive(claim.process));
                }
                return QueueOutcome::Nothing;
            }
        }
        QueueOutcome::Changed
    }
}

impl Conversation {
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    pub fn edit_queue(&mut self, edit: QueueEdit) {
        if self.thread.is_some() {
            self.disk(DiskTask::Queue { thread: self.id(), edit });
        }
    }

    /// Sends the next message of a queue that stopped after a failure or a restart.
    pub fn release_queue(&mut self) {
        self.queue.flowing = true;
        self.edit_queue(QueueEdit::Claim { after_turn: None });
    }

    pub(super) fn queue_is_flowing(&self) -> bool {
        self.queue.flowing && self.queue.has_next() && self.phase == Phase::Ready
    }

    /// A queue moves by itself only on a live thread: one found on disk may be days old.
    pub(super) fn resume_queue(&mut self) {
        let went_well = self.last_turn.as_ref().is_none_or(|turn| turn.status == TurnStatus::Completed);
        if !self.opening.joined && !self.queue.flowing && self.queue.has_next() {
            self.edit_queue(QueueEdit::Park(true));
        }
        self.queue.flowing = went_well;
        self.claim_next();
    }

    pub(super) fn queue_after_turn(&mut self, ended: &EndedTurn, stopped_here: bool) {
        let went_well = ended.status == TurnStatus::Completed && !stopped_here;
        let is_aside = matches!(ended.kind, TurnKind::Shell | TurnKind::Compaction);
        self.queue.flowing = went_well && (self.queue.flowing || !is_aside || self.queue.messages.is_empty());
        if stopped_here {
            self.edit_queue(QueueEdit::TakeBack);
        } else if went_well && !is_aside && self.queue.is_parked {
            self.edit_queue(QueueEdit::Park(false));
        }
        self.claim_next();
    }

    fn claim_next(&mut self) {
        if self.queue.flowing && self.turn.is_none() && !self.outbox.is_busy() && self.phase == Phase::Ready {
            let after_turn = self.last_turn.as_ref().map(|turn| turn.id.clone());
            self.edit_queue(QueueEdit::Claim { after_turn });
        }
    }

    pub(super) fn queue_changed(&mut self, queue: Queue, outcome: QueueOutcome) {
        self.queue = Queue { flowing: self.queue.flowing, ..queue };
        match outcome {
            QueueOutcome::Nothing => {}
            QueueOutcome::Changed => self.claim_next(),
            QueueOutcome::Claimed(message) => self.send(message),
            QueueOutcome::TakenBack(messages) => self.give_back(messages),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue_of(texts: &[&str]) -> Queue {
        Queue { messages: texts.iter().map(|text| Message::new(*text)).collect(), ..Queue::default() }
    }

    fn claim(queue: &mut Queue, turn: &str, process: u32, alive: &[u32]) -> Option<Message> {
        match queue.apply(QueueEdit::Claim { after_turn: Some(turn.into()) }, process, |it| alive.contains(&it)) {
            QueueOutcome::Claimed(message) => Some(message),
            _ => None,
        }
    }

    #[test]
    fn one_turn_releases_one_message_however_many_processes_see_it_end() {
        let mut queue = queue_of(&["one", "two"]);
        let first = claim(&mut queue, "a", 1, &[1, 2]).unwrap();
        assert_eq!(claim(&mut queue, "a", 2, &[1, 2]), None);
        queue.apply(QueueEdit::Delivered(vec![first.id]), 1, |_| true);
        assert_eq!(claim(&mut queue, "a", 2, &[1, 2]), None);
        assert_eq!(claim(&mut queue, "b", 2, &[1, 2]).unwrap().text, "two");
    }

    #[test]
    fn a_message_that_is_given_back_makes_room_for_another() {
        let mut queue = queue_of(&["one", "two"]);
        let first = claim(&mut queue, "a", 1, &[1]).unwrap();
        queue.apply(QueueEdit::Remove(first.id), 1, |_| true);
        assert_eq!(claim(&mut queue, "a", 1, &[1]).unwrap().text, "two");
    }

    #[test]
    fn the_claim_and_the_hold_of_a_dead_process_lapse() {
        let mut queue = queue_of(&["one"]);
        claim(&mut queue, "a", 1, &[1]);
        queue.apply(QueueEdit::Hold(true), 3, |_| true);
        assert_eq!(claim(&mut queue, "a", 2, &[2, 3]), None);
        assert_eq!(claim(&mut queue, "a", 2, &[2]).unwrap().text, "one");
    }
}
