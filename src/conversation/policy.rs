//! What the agent may do unasked.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::protocol::{Approval, Requirements, Reviewer, SandboxMode, ThreadSettings};

/// The named choices, from the narrowest to the widest.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    ReadOnly,
    Ask,
    Edit,
    Auto,
    ApproveForMe,
    FullAccess,
}

impl Policy {
    pub const ALL: [Self; 6] =
        [Self::ReadOnly, Self::Ask, Self::Edit, Self::Auto, Self::ApproveForMe, Self::FullAccess];

    /// As written in flags and in the config.
    pub fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::Ask => "ask",
            Self::Edit => "edit",
            Self::Auto => "auto",
            Self::ApproveForMe => "approve-for-me",
            Self::FullAccess => "full-access",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::ReadOnly => "Read only",
            Self::Ask => "Ask permissions",
            Self::Edit => "Edit in project",
            Self::Auto => "Sandboxed auto",
            Self::ApproveForMe => "Approve for me",
            Self::FullAccess => "Full access",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::ReadOnly => "Reads freely, and asks before it changes anything",
            Self::Ask => "Asks for every edit and all but read-only commands",
            Self::Edit => "Edits project files freely, and asks for the rest",
            Self::Auto => "Works freely in the sandbox, and asks to leave it",
            Self::ApproveForMe => "Like auto, but Codex's reviewer answers for you",
            Self::FullAccess => "No sandbox and no questions",
        }
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A policy in Codex's terms. Flags such as `-s` set only a part, and the rest stays as it is.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Access {
    pub approval: Option<Approval>,
    pub reviewer: Option<Reviewer>,
    pub sandbox: Option<SandboxMode>,
    /// Quire's own rule, which lets patches inside the project through.
    pub passes_edits: bool,
}

impl From<Policy> for Access {
    fn from(policy: Policy) -> Self {
        let (approval, sandbox) = match policy {
            Policy::ReadOnly => (Approval::OnRequest, SandboxMode::ReadOnly),
            Policy::Ask | Policy::Edit => (Approval::Untrusted, SandboxMode::WorkspaceWrite),
            Policy::Auto | Policy::ApproveForMe => (Approval::OnRequest, SandboxMode::WorkspaceWrite),
            Policy::FullAccess => (Approval::Never, SandboxMode::DangerFullAccess),
        };
        Self {
            approval: Some(approval),
            reviewer: Some(if policy == Policy::ApproveForMe { Reviewer::AutoReview } else { Reviewer::User }),
            sandbox: Some(sandbox),
            passes_edits: policy == Policy::Edit,
        }
    }
}

impl Access {
    pub(super) fn in_force(settings: &ThreadSettings, passes_edits: bool) -> Self {
        let sandbox = settings.sandbox_policy.mode();
        Self {
            approval: Some(settings.approval_policy.clone()),
            reviewer: Some(settings.approvals_reviewer),
            sandbox: Some(sandbox),
            passes_edits: passes_edits
                && settings.approval_policy == Approval::Untrusted
                && sandbox == SandboxMode::WorkspaceWrite,
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// This, with what it leaves open taken from `base`.
    pub fn over(self, base: &Self) -> Self {
        Self {
            passes_edits: if self.approval.is_some() { self.passes_edits } else { base.passes_edits },
            approval: self.approval.or_else(|| base.approval.clone()),
            reviewer: self.reviewer.or(base.reviewer),
            sandbox: self.sandbox.or(base.sandbox),
        }
    }

    /// Whether Codex's settings already are as this would make them.
    pub(super) fn holds_in(&self, in_force: &Self) -> bool {
        Self { passes_edits: in_force.passes_edits, ..self.clone().over(in_force) } == *in_force
    }

    /// Whether Codex would allow more with this laid over its settings.
    pub(super) fn is_wider_than(&self, in_force: &Self) -> bool {
        Self { passes_edits: in_force.passes_edits, ..self.clone().over(in_force) }.ceiling() > in_force.ceiling()
    }

    /// The policy that this is exactly.
    pub fn policy(&self) -> Option<Policy> {
        Policy::ALL.into_iter().find(|&policy| Self::from(policy) == *self)
    }

    /// The narrowest policy that allows all that this does.
    pub fn ceiling(&self) -> Policy {
        let asks_always = self.approval == Some(Approval::Untrusted);
        let reviewed = self.reviewer == Some(Reviewer::AutoReview) && self.approval != Some(Approval::Never);
        match self.sandbox {
            Some(SandboxMode::DangerFullAccess) => Policy::FullAccess,
            _ if reviewed && !asks_always => Policy::ApproveForMe,
            Some(SandboxMode::ReadOnly) => Policy::ReadOnly,
            _ if asks_always && self.passes_edits => Policy::Edit,
            _ if asks_always => Policy::Ask,
            _ => Policy::Auto,
        }
    }

    /// The policy's name, or the parts of a combination that has none.
    pub fn label(&self) -> String {
        if let Some(policy) = self.policy() {
            return policy.label().to_owned();
        }
        let sandbox = match self.sandbox {
            Some(SandboxMode::ReadOnly) => "Read only",
            Some(SandboxMode::DangerFullAccess) => "No sandbox",
            Some(SandboxMode::WorkspaceWrite) | None => "Sandboxed",
        };
        let approval = match (&self.approval, self.reviewer) {
            (Some(Approval::Never), _) => "never asks",
            (Some(Approval::Untrusted), _) => "asks unless read-only",
            (_, Some(Reviewer::AutoReview)) => "reviewer answers",
            (Some(Approval::Custom(_)), _) => "custom approvals",
            (Some(Approval::OnRequest) | None, _) => "asks on request",
        };
        format!("{sandbox}, {approval}")
    }

    pub(super) fn meets(&self, requirements: &Requirements) -> bool {
        fn allows<T: PartialEq>(allowed: Option<&Vec<T>>, wanted: Option<&T>) -> bool {
            allowed.zip(wanted).is_none_or(|(allowed, wanted)| allowed.contains(wanted))
        }
        let profile = self.sandbox.map(|sandbox| match sandbox {
            SandboxMode::ReadOnly => ":read-only",
            SandboxMode::WorkspaceWrite => ":workspace",
            SandboxMode::DangerFullAccess => ":danger-full-access",
        });
        let profiles = requirements.allowed_permission_profiles.as_ref();
        allows(requirements.allowed_approval_policies.as_ref(), self.approval.as_ref())
            && allows(requirements.allowed_approvals_reviewers.as_ref(), self.reviewer.as_ref())
            && allows(requirements.allowed_sandbox_modes.as_ref(), self.sandbox.as_ref())
            && profiles.zip(profile).is_none_or(|(allowed, profile)| allowed.get(profile) == Some(&true))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_policy_is_recognised_from_its_parts_and_is_its_own_ceiling() {
        for policy in Policy::ALL {
            assert_eq!(Access::from(policy).policy(), Some(policy));
            assert_eq!(Access::from(policy).ceiling(), policy);
        }
    }

    #[test]
    fn a_combination_with_no_name_is_spelled_out() {
        let flag = Access { sandbox: Some(SandboxMode::DangerFullAccess), ..Access::default() };
        let access = flag.over(&Policy::Auto.into());
        assert_eq!(access.label(), "No sandbox, asks on request");
        assert_eq!(access.ceiling(), Policy::FullAccess);
    }

    #[test]
    fn an_administrators_requirements_rule_policies_out() {
        let requirements = Requirements {
            allowed_sandbox_modes: Some(vec![SandboxMode::ReadOnly, SandboxMode::WorkspaceWrite]),
            allowed_approvals_reviewers: Some(vec![Reviewer::User]),
            ..Requirements::default()
        };
        let allowed: Vec<_> = Policy::ALL.into_iter().filter(|&p| Access::from(p).meets(&requirements)).collect();
        assert_eq!(allowed, [Policy::ReadOnly, Policy::Ask, Policy::Edit, Policy::Auto]);
    }
}
