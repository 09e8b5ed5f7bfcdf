//! Usage limits, and going on when one resets.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::account::AccountStep;
use super::event::Alarm;
use super::{Conversation, Effect, FailureKind, Signal};
use crate::protocol::account::{Identity, RateLimitsResponse, ReadRateLimits};
use crate::protocol::{RateLimitWindow, RateLimits, Reply};

/// Timers stand still while a machine sleeps, so a long wait looks at the clock this often.
const CLOCK_CHECK: Duration = Duration::from_secs(60);
/// Allows for a clock that is a little ahead of the provider's.
const RESET_MARGIN_SECONDS: u64 = 3;
/// The limit that every turn counts against. Others are for single models.
const MAIN_LIMIT: &str = "codex";

#[derive(Debug, Default)]
pub struct Limits {
    latest: RateLimits,
    /// When the thread goes on by itself, in seconds since the epoch.
    goes_on_at: Option<u64>,
    waits_begun: u64,
}

impl Limits {
    /// The windows that have not reset since Codex told of them.
    pub fn windows(&self) -> impl Iterator<Item = RateLimitWindow> {
        let windows = [self.latest.primary, self.latest.secondary].into_iter().flatten();
        windows.filter(|window| window.resets_at.is_none_or(|at| !time_until(at).is_zero()))
    }

    /// How long until the thread goes on by itself, if it will.
    pub fn goes_on_in(&self) -> Option<Duration> {
        self.goes_on_at.map(time_until)
    }
}

impl Conversation {
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Only a ChatGPT login can be asked. Other providers tell of their limits with each answer, if at all.
    pub fn refresh_limits(&mut self) {
        if matches!(self.account.identity(), Some(Identity::Chatgpt { .. })) {
            self.call(ReadRateLimits, AccountStep::ReadLimits);
        }
    }

    /// When the limit that stopped the last turn resets, in seconds since the epoch.
    pub fn reset_awaited(&self) -> Option<u64> {
        let used_up = self.limits.windows().filter(is_used_up);
        used_up.filter_map(|window| window.resets_at).max().filter(|_| self.stands_at_limit())
    }

    pub fn go_on_at_reset(&mut self, wanted: bool) {
        self.limits.goes_on_at = self.reset_awaited().filter(|_| wanted).map(|at| at + RESET_MARGIN_SECONDS);
        self.limits.waits_begun += 1;
        self.check_reset(self.limits.waits_begun);
    }

    pub(super) fn check_reset(&mut self, wait: u64) {
        let Some(left) = self.limits.goes_on_in().filter(|_| wait == self.limits.waits_begun) else { return };
        if left.is_zero() {
            self.limits.goes_on_at = None;
            self.go_on();
        } else {
            self.effect(Effect::Wake(left.min(CLOCK_CHECK), Alarm::Limit(wait)));
        }
    }

    /// Any turn of the model's ends a wait for the reset.
    pub(super) fn limits_after_turn(&mut self) {
        self.limits.goes_on_at = None;
        if self.reset_awaited().is_some() {
            self.signal(Signal::LimitReached);
        } else if self.stands_at_limit() {
            self.refresh_limits();
        }
    }

    pub(super) fn limits_read(&mut self, reply: Reply) {
        let was_known = self.reset_awaited().is_some();
        if let Ok(RateLimitsResponse { rate_limits }) = reply.decode() {
            self.limits.latest = rate_limits;
        }
        if !was_known && self.reset_awaited().is_some() {
            self.signal(Signal::LimitReached);
        }
    }

    /// Every thread on the server hears these, whichever provider they came from.
    pub(super) fn limits_updated(&mut self, limits: RateLimits) {
        let windows = || [limits.primary, limits.secondary].into_iter().flatten();
        let is_main = limits.limit_id.as_deref().is_none_or(|id| id == MAIN_LIMIT);
        let may_be_ours = self.turn.is_some() || self.provider().uses_login;
        if may_be_ours && windows().any(|window| is_main || is_used_up(&window)) {
            self.limits.latest = limits;
        }
    }

    fn stands_at_limit(&self) -> bool {
        let failure = self.last_turn.as_ref().and_then(|turn| turn.failure.as_ref());
        self.turn.is_none() && failure.is_some_and(|failure| failure.kind == FailureKind::UsageLimit)
    }
}

fn is_used_up(window: &RateLimitWindow) -> bool {
    window.used_percent >= 100.0
}

pub fn time_until(seconds_since_epoch: u64) -> Duration {
    Duration::from_secs(seconds_since_epoch)
        .saturating_sub(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}
