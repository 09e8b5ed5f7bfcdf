//! When the next frame is due.

use std::time::{Duration, Instant};

use crate::ui::Urgency;

/// Text that streams is drawn a little over thirty times a second.
const FRAME_GAP: Duration = Duration::from_millis(31);

pub struct Pace {
    due: Option<Instant>,
    drawn_at: Instant,
    streamed_at: Option<Instant>,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { due: None, drawn_at: now, streamed_at: None }
    }

    /// `None` while nothing on the screen has changed.
    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    pub fn changed(&mut self, urgency: Urgency, now: Instant) {
        let ends_pause =
            urgency == Urgency::Streaming && self.streamed_at.replace(now).is_none_or(|last| last + FRAME_GAP < now);
        let due = match urgency {
            Urgency::Unseen => return,
            Urgency::Streaming | Urgency::NextFrame if !ends_pause => self.drawn_at + FRAME_GAP,
            _ => now,
        };
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }

    pub fn drawn(&mut self, now: Instant) {
        (self.due, self.drawn_at) = (None, now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_words_after_a_pause_skip_the_wait_for_a_frame() {
        let start = Instant::now();
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        let mut pace = Pace::new(start);
        for first in [5, 500] {
            pace.drawn(at(first - 5));
            pace.changed(Urgency::Streaming, at(first));
            assert_eq!(pace.due(), Some(at(first)));
            pace.drawn(at(first));
            pace.changed(Urgency::Streaming, at(first + 4));
            assert_eq!(pace.due(), Some(at(first) + FRAME_GAP));
        }
    }

    #[test]
    fn the_most_urgent_change_decides() {
        let now = Instant::now();
        let mut pace = Pace::new(now);
        for (urgency, due) in [
            (Urgency::Unseen, None),
            (Urgency::NextFrame, Some(now + FRAME_GAP)),
            (Urgency::Now, Some(now)),
            (Urgency::NextFrame, Some(now)),
        ] {
            pace.changed(urgency, now);
            assert_eq!(pace.due(), due);
        }
        pace.drawn(now);
        assert_eq!(pace.due(), None);
    }
}
