//! Events in, effects out.

use std::time::{Duration, Instant};

use super::{App, Effect, Event, account, approval, composer, extras, lifecycle, review, threads};
use crate::codex::Input;
use crate::conversation::{ConversationId, Signal};

impl App {
    pub fn update(&mut self, event: Event, now: Instant) {
        self.now = now;
        match event {
            Event::Terminal(event) => self.terminal_event(event),
            Event::Background(background) => extras::background_changed(self, background),
            Event::Codex(Input::Conversation(id, event)) => {
                let is_delta = event.is_delta();
                let Some(tab) = self.tab_by_id(id) else { return };
                tab.view.has_news |= is_delta;
                tab.conversation.update(event, now);
                if is_delta {
                    return;
                }
            }
            Event::Codex(Input::Server(notification)) => {
                account::notified(self, &notification);
                extras::notified(self, &notification);
            }
            Event::Codex(Input::Reply(ticket, reply)) => return self.update(Event::Done(ticket, Box::new(reply)), now),
            Event::Done(ticket, output) => {
                if let Some(continuation) = self.continuations.remove(&ticket) {
                    continuation(self, output);
                }
            }
            Event::Highlighted(highlighted) => return self.colours.accept(highlighted),
            Event::Tick => {
                self.flash.take_if(|(_, _, until)| *until <= now);
                for (_, timer) in self.timers.extract_if(.., |(due, _)| *due <= now).collect::<Vec<_>>() {
                    timer(self);
                }
            }
            Event::CameBack => approval::come_back(self),
            Event::Terminated => lifecycle::leave(self),
        }
        self.settle();
    }

    /// Whether the screen should show this event's result at once, at the next frame, or not at all.
    pub fn urgency(&self, event: &Event) -> Urgency {
        match event {
            Event::Codex(Input::Conversation(id, event)) if *id != self.tab().id && event.is_delta() => Urgency::Unseen,
            Event::Codex(Input::Conversation(_, event)) if event.is_delta() => Urgency::Streaming,
            Event::Codex(Input::Conversation(id, event)) if *id == self.tab().id && event.is_urgent() => Urgency::Now,
            Event::Codex(Input::Conversation(..) | Input::Server(_)) | Event::Highlighted(_) => Urgency::NextFrame,
            _ => Urgency::Now,
        }
    }

    /// The effects of conversations come first, so that what a tab said before it closed is still sent.
    pub fn next_effect(&mut self) -> Option<Effect> {
        let of_tabs =
            self.tabs.iter_mut().find_map(|tab| Some(Effect::Conversation(tab.id, tab.conversation.next_effect()?)));
        of_tabs.or_else(|| self.effects.pop_front())
    }

    /// When the next [`Event::Tick`] is due. An idle screen has no such time.
    pub fn deadline(&self) -> Option<Instant> {
        let is_counting = self.tab().conversation.requests().next().is_none();
        let clock = self.tab().conversation.turn().filter(|_| is_counting).map(|turn| {
            turn.started + Duration::from_secs(self.now.saturating_duration_since(turn.started).as_secs() + 1)
        });
        let flash = self.flash.as_ref().map(|(_, _, until)| *until);
        self.timers.iter().map(|(due, _)| *due).chain(clock).chain(flash).min()
    }

    /// Lets every feature react to what the event has changed.
    pub(super) fn settle(&mut self) {
        while let Some((id, signal)) =
            self.tabs.iter_mut().find_map(|tab| Some((tab.id, tab.conversation.next_signal()?)))
        {
            self.signalled(id, &signal);
        }
        approval::follow_requests(self);
        composer::keep_drafts(self);
        threads::follow_states(self);
        extras::follow(self);
        lifecycle::follow_phase(self);
    }

    fn signalled(&mut self, id: ConversationId, signal: &Signal) {
        let Some(tab) = self.tab_by_id(id) else { return };
        match signal {
            Signal::GaveBack(messages) => tab.composer.take_back(messages),
            Signal::Settled(_) => tab.view.has_news = true,
            Signal::Cleared => tab.view.reset(),
            Signal::HistoryLoaded => super::transcript::history_loaded(self, id),
            _ => {}
        }
        lifecycle::signalled(self, id, signal);
        account::signalled(self, id, signal);
        review::signalled(self, id, signal);
        threads::signalled(self, id, signal);
        extras::signalled(self, id, signal);
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Urgency {
    Unseen,
    NextFrame,
    /// At once after a pause, and otherwise at the next frame.
    Streaming,
    Now,
}
