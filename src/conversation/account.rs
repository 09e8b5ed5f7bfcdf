//! Whether the thread's provider will take a turn: the sign-in and the usage limits.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Conversation, Signal};
use crate::protocol::{RateLimits, Reply, methods};

#[derive(Debug, Default)]
pub struct Account {
    /// `None` until Codex has said.
    signed_out: Option<bool>,
    pub limits: RateLimits,
}

impl Account {
    pub fn needs_sign_in(&self) -> bool {
        self.signed_out == Some(true)
    }

    /// A turn sent while signed out would only fail, after seconds of retries.
    pub(super) fn lets_turns_start(&self) -> bool {
        self.signed_out == Some(false)
    }
}

#[derive(Clone, Debug)]
pub enum AccountStep {
    Read,
}

#[derive(Debug, Serialize)]
struct ReadAccount {}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AccountResponse {
    account: Option<Value>,
    requires_openai_auth: bool,
}

methods! {
    ReadAccount => "account/read" -> AccountResponse;
}

impl Conversation {
    pub fn account(&self) -> &Account {
        &self.account
    }

    pub(super) fn read_account(&mut self) {
        self.call(ReadAccount {}, AccountStep::Read);
    }

    pub(super) fn account_replied(&mut self, step: AccountStep, reply: Reply) {
        let AccountStep::Read = step;
        // The call can fail for a user who is signed in, since it asks the backend.
        let signed_out =
            reply.decode::<AccountResponse>().is_ok_and(|it| it.account.is_none() && it.requires_openai_auth);
        self.account.signed_out = Some(signed_out);
        if signed_out {
            self.signal(Signal::SignInNeeded);
        }
    }

    pub(super) fn limits_updated(&mut self, limits: RateLimits) {
        self.account.limits = limits;
    }
}
