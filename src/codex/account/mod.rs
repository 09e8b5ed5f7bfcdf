//! Credentials and providers, as far as a launch must know them.

use anyhow::Result;
use clap::Args;

use super::Launch;
use crate::config::Folders;
use crate::conversation::Options;

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct ProviderFlags {}

impl ProviderFlags {
    pub(super) fn apply(&self, _: &mut Options, _: &Folders) -> Result<()> {
        Ok(())
    }

    pub(super) fn prepare(&self, _: &mut Launch, _: &Folders) -> Result<()> {
        Ok(())
    }
}
