//! The work behind tabs, the overview, worktrees and /rules.

mod delete;
mod rules;
mod worktrees;

use anyhow::Result;

use super::{Job, wait_for};
use crate::codex::{Address, Machine, Summary, Survey, background, lookup};
pub use delete::DeleteForGood;
pub use rules::{ReadRules, RevokeRule, Rule};
pub use worktrees::{BringBack, CheckWorktree, CreateWorktree, ReadWorktrees, RemoveWorktree, made_in_words};

/// The live threads of every launch or of the remote server, then those that have finished in the background.
pub struct SurveyThreads(pub Option<Address>);

impl Job for SurveyThreads {
    type Output = Result<Vec<Summary>>;

    fn run(self, machine: &Machine) -> Self::Output {
        wait_for(async {
            let survey = Survey::take(machine, self.0.as_ref()).await?;
            let mut summaries = survey.summaries().await;
            if let Some(client) = survey.historian() {
                let finished = background::finished(machine, &summaries);
                summaries.extend(background::summaries(machine, &client, &finished).await?);
            }
            Ok(summaries)
        })
    }
}

/// For a thread that the launcher of its server may not be following.
pub struct LeaveToKeeper(pub String);

impl Job for LeaveToKeeper {
    type Output = Result<()>;

    fn run(self, machine: &Machine) -> Self::Output {
        wait_for(lookup::leave_to_keeper(machine, &self.0))
    }
}
