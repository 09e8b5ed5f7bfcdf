//! Small facts about the project.

use std::path::PathBuf;

use super::Job;
use crate::codex::Machine;
use crate::workspace;

pub struct ReadBranch(pub PathBuf);

impl Job for ReadBranch {
    type Output = Option<String>;
    const IS_QUICK: bool = true;

    fn run(self, _: &Machine) -> Self::Output {
        workspace::branch(&self.0)
    }
}
