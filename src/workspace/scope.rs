//! What a review can be about.

use super::checkpoints::{Checkpoints, Project};
use super::error::{CheckpointError, Result};
use super::history::Step;
use super::merge::take_back;
use super::objects::Blobs;
use super::repository::{base_branch, merge_base};
use super::review::{Pair, Review, Side};
use super::turn::State;
use super::uncommitted::{WorkingChange, changes_since, uncommitted_changes};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One turn or several, by id and oldest first. One that is still running is compared with the present.
    ///
    /// Edits made between the turns are on both sides, so they do not show as changes.
    Turns(Vec<String>),
    /// The working tree against the last commit, with staged and untracked files.
    Uncommitted,
    /// The working tree against the commit where its branch left `base`. `None` stands for [`base_branch`].
    Branch { base: Option<String> },
}

impl Checkpoints {
    pub fn review(&self, scope: &Scope) -> Result<Review> {
        let project = self.project()?;
        match scope {
            Scope::Turns(turns) => project.review_turns(turns),
            _ if !project.is_repository => Err(CheckpointError::NotARepository(project.cwd)),
            Scope::Uncommitted => project.review_working_tree(uncommitted_changes(&project.root)?),
            Scope::Branch { base } => {
                let base = base.clone().map_or_else(|| base_branch(&project.root), Ok)?;
                let changes = changes_since(&project.root, &merge_base(&project.root, &base)?)?;
                let mut review = project.review_working_tree(changes)?;
                review.base = Some(base);
                Ok(review)
            }
        }
    }
}

impl Project {
    fn review_turns(&self, turns: &[String]) -> Result<Review> {
        let history = self.history(turns)?;
        let interrupted = history.files.values().filter(|steps| was_edited_between(steps)).flatten();
        let blobs =
            self.store.get(interrupted.flat_map(|step| [&step.before, &step.after]).filter_map(State::version))?;
        let pairs: Vec<_> = history.files.iter().filter_map(|(path, steps)| pair(path, steps, &blobs)).collect();
        let mut review = Review::of(self.store.clone(), &pairs)?;
        review.not_covered.extend(history.outside());
        review.unrecorded_turns = history.unrecorded_turns;
        Ok(review)
    }

    fn review_working_tree(&self, changes: Vec<WorkingChange>) -> Result<Review> {
        let pair = |WorkingChange { path, sides }| Pair {
            path,
            sides: sides.map(|(old, new)| [old.map(Side::Loaded), new.map(Side::Loaded)]),
            by_patch: false,
            includes_other_edits: false,
        };
        Review::of(self.store.clone(), &changes.into_iter().map(pair).collect::<Vec<_>>())
    }
}

fn was_edited_between(steps: &[Step]) -> bool {
    steps.windows(2).any(|pair| pair[0].after != pair[1].before)
}

/// The new side is the file as the last turn left it, and the old side is that with the turns' changes taken out.
fn pair(path: &std::path::Path, steps: &[Step], blobs: &Blobs) -> Option<Pair> {
    let (first, last) = (&steps.first()?.before, &steps.last()?.after);
    let stored = |state: &State| state.version().cloned().map(Side::Stored);
    let mut pair = Pair {
        path: path.to_owned(),
        sides: first.gap().or(last.gap()).map_or_else(|| Ok([stored(first), stored(last)]), Err),
        by_patch: steps.iter().any(|step| step.patched.is_some()),
        includes_other_edits: was_edited_between(steps),
    };
    if pair.includes_other_edits && steps.iter().all(|step| step.before.gap().or(step.after.gap()).is_none()) {
        let content = |state: &State| state.version().map(|version| blobs.content(version));
        let changes: Vec<_> = steps.iter().map(|step| (content(&step.before), content(&step.after))).collect();
        if let Ok(old) = take_back(content(last).as_ref(), &changes) {
            pair.sides = Ok([old.map(Side::Loaded), stored(last)]);
            pair.includes_other_edits = false;
        }
    }
    Some(pair)
}
