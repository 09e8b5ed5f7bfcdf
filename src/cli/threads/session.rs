//! What the thread subcommands share: finding a thread, and following it for a moment.

use std::pin::pin;

use anyhow::{Result, bail};
use futures_util::FutureExt;
use tokio::task::coop::unconstrained;

use crate::cli::Context;
use crate::codex::{Client, Flags, Headless, Summary, Survey, lookup};
use crate::conversation::{Conversation, ConversationId, Options, Phase, State, Target};
use crate::protocol::{ListLoadedThreads, Thread};
use crate::text;

pub struct Session<'a> {
    pub context: &'a Context,
    pub threads: Headless,
    survey: Option<Survey>,
}

pub enum Found {
    /// Followed, and up to date.
    Live(ConversationId),
    AtRest(Box<Summary>),
}

impl<'a> Session<'a> {
    pub async fn run<T>(context: &'a Context, work: impl AsyncFnOnce(&mut Self) -> Result<T>) -> Result<T> {
        Self::run_with(context, &context.flags, work).await
    }

    /// Whatever still works afterwards is left to its keeper.
    pub async fn run_with<T>(
        context: &'a Context,
        flags: &Flags,
        work: impl AsyncFnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut session = Self { context, threads: Headless::new(context.driver(flags).await?), survey: None };
        let outcome = work(&mut session).await;
        session.let_servers_go();
        session.threads.finish().await;
        outcome
    }

    async fn survey(&mut self) -> Result<&Survey> {
        let survey = match self.survey.take() {
            Some(survey) => survey,
            None => Survey::take(&self.context.machine, self.context.remote()?.as_ref()).await?,
        };
        Ok(self.survey.insert(survey))
    }

    /// Looking for a thread keeps every server, so this must come before any long wait.
    pub fn let_servers_go(&mut self) {
        self.survey = None;
    }

    /// A client that reads the threads that are not live.
    pub async fn historian(&mut self) -> Result<Client> {
        Ok(self.survey().await?.historian().unwrap_or_else(|| self.threads.driver.client()))
    }

    pub async fn look_up(&mut self, wanted: &str) -> Result<Thread> {
        let can_be_opened = |thread: &&Thread| !thread.ephemeral && !thread.title().is_empty();
        let live: Vec<Thread> = self.survey().await?.threads().filter(can_be_opened).cloned().collect();
        lookup::thread_among(&self.historian().await?, &live, wanted).await
    }

    /// It loads no thread that is not live, and changes nothing in one that is.
    pub async fn find(&mut self, wanted: &str) -> Result<Found> {
        let thread = self.look_up(wanted).await?;
        if self.survey().await?.threads().any(|live| live.id == thread.id) {
            return self.open(Options::new(Target::Resume(thread.id), thread.cwd)).await.map(Found::Live);
        }
        let summary = Summary::of_last_turn(&self.context.machine, &self.historian().await?, thread).await?;
        if summary.state == State::Working {
            bail!(held_elsewhere(&summary.thread));
        }
        Ok(Found::AtRest(Box::new(summary)))
    }

    pub async fn open(&mut self, options: Options) -> Result<ConversationId> {
        let id = self.threads.open(options);
        self.until(id, |conversation| conversation.phase() == &Phase::Ready).await?;
        self.catch_up(id).await?;
        Ok(id)
    }

    pub fn conversation(&mut self, id: ConversationId) -> &mut Conversation {
        self.threads.conversation(id)
    }

    /// Fails if the thread closes first.
    pub async fn until(&mut self, id: ConversationId, is_met: impl Fn(&Conversation) -> bool) -> Result<()> {
        loop {
            let conversation = &*self.threads.conversation(id);
            match (conversation.phase(), conversation.thread()) {
                (Phase::Closed(reason), _) => bail!("{reason}"),
                (Phase::HeldElsewhere, Some(thread)) => bail!(held_elsewhere(thread)),
                _ if is_met(conversation) => return Ok(()),
                _ => drop(self.threads.step().await),
            }
        }
    }

    /// Returns when Codex has all that was sent, and the conversation all that has happened, with every open request.
    pub async fn catch_up(&mut self, id: ConversationId) -> Result<()> {
        self.drain();
        let client = self.threads.driver.client_of(id);
        let mut loaded = client.call(ListLoadedThreads {}).await?.data;
        self.drain();
        let conversation = self.threads.conversation(id);
        loaded.retain(|thread| {
            conversation.thread_id() == Some(thread) || conversation.agents().iter().any(|it| it.thread == *thread)
        });
        for thread in loaded {
            // It fails for a thread that has just been put away, and the conversation hears of that by itself.
            let _ = client.catch_up(&thread).await;
        }
        self.drain();
        Ok(())
    }

    fn drain(&mut self) {
        while pin!(unconstrained(self.threads.step())).now_or_never().is_some() {}
    }
}

fn held_elsewhere(thread: &Thread) -> String {
    format!("{} is open in another program. If that is a Codex server, reach it with --remote", called(thread))
}

/// The thread's name, or else its id.
pub fn called(thread: &Thread) -> String {
    text::clean(thread.name.as_deref().unwrap_or(&thread.id)).into_owned()
}
