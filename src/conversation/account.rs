//! Whether the thread's provider will take a turn, and getting back to work when it would not.
//!
//! Codex tells nobody of a login that another process made. So a thread that waits for one has Codex watch
//! `auth.json` or the gateway's key file, and makes it take up what appears there.

use std::path::PathBuf;
use std::time::Duration;

use uuid::Uuid;

use super::event::Alarm;
use super::{Conversation, Effect, EndedTurn, Failure, FailureKind, Level, Phase, Signal, Step, Target, TurnKind};
use crate::protocol::account::{
    AccountResponse, ConfigLayers, FileContents, Identity, Provider, ReadAccount, ReadConfigLayers, ReadFile,
    StartLogin, StoredLogin, UnwatchFile, WatchFile,
};
use crate::protocol::{Reply, TurnError};

/// Codex says at once that it is signed out. A slower answer means a login, which it is checking with the backend.
const BACKEND_PATIENCE: Duration = Duration::from_millis(250);
/// The winner of a race to refresh the tokens needs a moment to save them.
const RACE_PAUSE: Duration = Duration::from_millis(500);
/// Codex can still call itself signed out for a moment after new tokens are saved.
const MOST_TOKEN_TRIES: u8 = 4;
const TOKEN_PAUSE: Duration = Duration::from_millis(400);

#[derive(Debug, Default)]
pub struct Account {
    standing: Standing,
    identity: Option<Identity>,
    /// The owner has been told that a sign-in is needed, and none has come since.
    is_waiting: bool,
    watch: Option<String>,
    login_file: Option<PathBuf>,
    /// The last turn lost a race to refresh the tokens. Losing again means that they are spent.
    has_raced: bool,
    /// The model's last turn was refused. A `$` command run since, perhaps to sign in, does not change that.
    was_refused: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Standing {
    #[default]
    Unknown,
    /// Codex is taking up the login on disk.
    Reloading,
    WorthTrying,
    SignedOut,
}

impl Account {
    pub fn needs_sign_in(&self) -> bool {
        self.standing == Standing::SignedOut
    }

    /// Signed out, or refused by the provider.
    pub fn waits_for_sign_in(&self) -> bool {
        self.is_waiting
    }

    pub fn identity(&self) -> Option<&Identity> {
        self.identity.as_ref()
    }

    /// A turn sent while signed out would only fail, after seconds of retries.
    pub(super) fn lets_turns_start(&self) -> bool {
        self.standing == Standing::WorthTrying
    }
}

#[derive(Clone, Debug)]
pub enum AccountStep {
    Read,
    FindLoginFile,
    /// `changed` is false when the user only tries again.
    ReadLoginFile {
        changed: bool,
    },
    TakeUpKey,
    TakeUpTokens {
        tries: u8,
    },
    ReadLimits,
}

#[derive(Clone, Copy, Debug)]
pub enum AccountAlarm {
    BackendIsSlow,
    RaceIsOver,
    TakeUpTokens { tries: u8 },
}

impl Conversation {
    pub fn account(&self) -> &Account {
        &self.account
    }

    /// The thread's provider, or the one that it is about to get.
    pub fn provider(&self) -> Provider {
        let own = self.thread.as_ref().map(|thread| &thread.model_provider);
        match own.or(self.options.provider.as_ref()) {
            Some(id) => Provider::of(&self.opening.config, id),
            None => Provider::default_of(&self.opening.config),
        }
    }

    /// Whether a login made now would be forgotten when this server ends.
    pub fn forgets_logins(&self) -> bool {
        self.opening.config["cli_auth_credentials_store"] == "ephemeral"
    }

    /// Starts afresh on another provider, with what waits to be sent. A thread that has begun keeps its own.
    pub fn switch_provider(&mut self, provider: &str, model: Option<String>) -> bool {
        let is_unused = self.options.target == Target::New && !self.opening.saved && self.turn.is_none();
        if is_unused {
            self.leave();
            if let Some((settings, model)) = self.settings.as_mut().zip(model.as_ref()) {
                settings.model.clone_from(model);
            }
            (self.options.provider, self.options.model, self.thread) = (Some(provider.to_owned()), model, None);
            self.picks.before_restart = None;
            self.account.standing = Standing::Unknown;
            self.reopen();
        }
        is_unused
    }

    /// Has Codex load the thread afresh, which is when it reads a provider's settings, and goes on if it was refused.
    pub fn reload_provider(&mut self) {
        if self.phase == Phase::Ready && self.turn.is_none() {
            self.reload();
            self.account.standing = Standing::Unknown;
            self.stop_waiting();
        }
    }

    pub(super) fn read_account(&mut self) {
        self.call(ReadAccount { refresh_token: false }, AccountStep::Read);
    }

    pub(super) fn account_updated(&mut self) {
        // Until then the provider is not known, and opening will ask.
        if !self.opening.config.is_null() {
            self.read_account();
        }
    }

    pub(super) fn limit_wait_for_account(&mut self) {
        match self.account.standing {
            Standing::Unknown if !self.provider().uses_login => self.account.standing = Standing::WorthTrying,
            Standing::Unknown => self.wake(BACKEND_PATIENCE, AccountAlarm::BackendIsSlow),
            _ => {}
        }
    }

    fn wake(&mut self, delay: Duration, alarm: AccountAlarm) {
        self.effect(Effect::Wake(delay, Alarm::Account(alarm)));
    }

    pub(super) fn account_woken(&mut self, alarm: AccountAlarm) {
        match alarm {
            AccountAlarm::BackendIsSlow if self.account.standing == Standing::Unknown => {
                self.account.standing = Standing::WorthTrying;
            }
            AccountAlarm::BackendIsSlow => {}
            AccountAlarm::RaceIsOver => self.call(ReadAccount { refresh_token: true }, AccountStep::Read),
            AccountAlarm::TakeUpTokens { tries } if self.account.is_waiting => self.take_up_tokens(tries),
            AccountAlarm::TakeUpTokens { .. } => {}
        }
    }

    pub(super) fn account_replied(&mut self, step: AccountStep, reply: Reply) {
        match step {
            AccountStep::Read => self.account_read(reply.decode().ok()),
            AccountStep::TakeUpTokens { tries } => self.took_up_tokens(reply.decode().ok(), tries),
            AccountStep::FindLoginFile => {
                self.account.login_file = reply.decode::<ConfigLayers>().ok().and_then(|layers| layers.login_file());
                if let Some((watch_id, path)) = self.account.watch.clone().zip(self.account.login_file.clone()) {
                    self.call(WatchFile { watch_id, path }, Step::Try);
                }
                if self.account.standing == Standing::Reloading {
                    self.read_login_file(false);
                }
            }
            AccountStep::ReadLoginFile { changed } => {
                let file = reply.decode::<FileContents>();
                match file.map_or(StoredLogin::Missing, |file| StoredLogin::parse(&file.bytes())) {
                    login if changed && !(login.is_present() && self.account.is_waiting) => {}
                    // Codex would keep the key that it started with.
                    StoredLogin::Key(api_key) => self.call(StartLogin::ApiKey { api_key }, AccountStep::TakeUpKey),
                    StoredLogin::Chatgpt => self.take_up_tokens(0),
                    _ => self.read_account(),
                }
            }
            // Success is told by a notification.
            AccountStep::TakeUpKey if reply.result.is_ok() => {}
            AccountStep::TakeUpKey => self.read_account(),
            AccountStep::ReadLimits => self.limits_read(reply),
        }
    }

    /// The call can fail for a user who is signed in, since it asks the backend.
    fn account_read(&mut self, response: Option<AccountResponse>) {
        let uses_login = self.provider().uses_login;
        let is_signed_out = uses_login && response.as_ref().is_some_and(AccountResponse::is_signed_out);
        self.account.identity = response.and_then(|response| response.account).filter(|_| uses_login);
        self.account.standing = if is_signed_out { Standing::SignedOut } else { Standing::WorthTrying };
        self.refresh_limits();
        if is_signed_out {
            self.wait_for_sign_in();
        } else if uses_login || !self.was_refused() {
            self.stop_waiting();
        }
    }

    /// A refresh is asked for only once a plain read has failed, since it spends tokens that Codex already has.
    fn take_up_tokens(&mut self, tries: u8) {
        self.call(ReadAccount { refresh_token: tries > 0 }, AccountStep::TakeUpTokens { tries: tries + 1 });
    }

    fn took_up_tokens(&mut self, response: Option<AccountResponse>, tries: u8) {
        let has_failed = response.as_ref().is_some_and(AccountResponse::is_signed_out);
        if has_failed && !self.account.is_waiting {
            return;
        } else if has_failed && tries < MOST_TOKEN_TRIES {
            return self.wake(TOKEN_PAUSE, AccountAlarm::TakeUpTokens { tries });
        } else if has_failed {
            let advice = "The saved login has expired, or is for another account, which a running Codex does not take up. Sign in here.";
            self.notice(Level::Warning, advice);
        }
        self.account_read(response);
    }

    fn wait_for_sign_in(&mut self) {
        self.account.is_waiting = true;
        self.unwatch_login();
        // A new id, so that what was written before this refusal is not taken for news.
        let watch_id = self.account.watch.insert(Uuid::new_v4().to_string()).clone();
        match self.provider() {
            Provider { uses_login: true, .. } => {
                self.call(ReadConfigLayers { include_layers: true }, AccountStep::FindLoginFile)
            }
            Provider { key_file: Some(path), .. } => self.call(WatchFile { watch_id, path }, Step::Try),
            _ => {}
        }
        self.signal(Signal::SignInNeeded);
    }

    fn stop_waiting(&mut self) {
        if std::mem::take(&mut self.account.is_waiting) {
            self.unwatch_login();
            self.signal(Signal::SignedIn);
            if self.was_refused() {
                self.go_on();
            }
        }
    }

    fn unwatch_login(&mut self) {
        if let Some(watch_id) = self.account.watch.take() {
            self.call(UnwatchFile { watch_id }, Step::Try);
        }
    }

    fn was_refused(&self) -> bool {
        let failure = self.last_turn.as_ref().and_then(|turn| turn.failure.as_ref());
        self.account.was_refused || failure.is_some_and(|failure| failure.kind == FailureKind::SignIn)
    }

    pub(super) fn file_changed(&mut self, watch: &str) {
        match self.provider().uses_login {
            _ if self.account.watch.as_deref() != Some(watch) => {}
            true => self.read_login_file(true),
            false => self.reload_provider(),
        }
    }

    fn read_login_file(&mut self, changed: bool) {
        match self.account.login_file.clone() {
            Some(path) => self.call(ReadFile { path }, AccountStep::ReadLoginFile { changed }),
            None => self.read_account(),
        }
    }

    /// The login may have changed unseen: in a keyring, or before the refusal.
    pub(super) fn reload_login_before_sending(&mut self) {
        let may_have_changed = self.account.is_waiting && self.provider().uses_login;
        if may_have_changed
            && self.phase == Phase::Ready
            && self.turn.is_none()
            && self.account.standing != Standing::Reloading
        {
            self.account.standing = Standing::Reloading;
            // Otherwise the file is still being looked for, and is read once it is found.
            if self.account.login_file.is_some() {
                self.read_login_file(false);
            }
        }
    }

    /// Codex does not lock a refresh, so of two processes that try at once, one finds its token spent.
    pub(super) fn lost_refresh_race(&self, error: &TurnError) -> bool {
        error.code() == Some("unauthorized") && error.message.contains("already used") && !self.account.has_raced
    }

    /// A refusal in words that name who refused, and that are safe to keep.
    pub(super) fn name_refuser(&self, error: &TurnError) -> TurnError {
        let message = Failure::refusal(error, &self.provider());
        TurnError { message, codex_error_info: "unauthorized".into(), additional_details: None }
    }

    pub(super) fn account_after_turn(&mut self, ended: &EndedTurn, lost_race: bool) {
        if ended.kind == TurnKind::Shell {
            return;
        }
        self.account.was_refused = ended.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::SignIn);
        self.account.has_raced = lost_race;
        if lost_race {
            self.notice(Level::Info, "Another Codex renewed the login at the same moment. Going on with that one.");
            self.account.standing = Standing::Reloading;
            self.wake(RACE_PAUSE, AccountAlarm::RaceIsOver);
            self.go_on();
        } else if self.was_refused() {
            self.wait_for_sign_in();
        } else {
            self.stop_waiting();
        }
    }
}
