use std::fmt;
use std::str::FromStr;

/// What Codex may do without asking, from the least access to the most.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize, clap::ValueEnum,
)]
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
}

impl fmt::Display for Policy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Policy {
    type Err = UnknownPolicy;

    fn from_str(text: &str) -> Result<Self, UnknownPolicy> {
        clap::ValueEnum::from_str(&text.trim().replace(['_', ' '], "-"), true)
            .map_err(|_| UnknownPolicy(text.to_owned()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown policy {0:?}. Choose from: {names}", names = Policy::ALL.map(Policy::name).join(", "))]
pub struct UnknownPolicy(String);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_has_one_name_everywhere() {
        for policy in Policy::ALL {
            assert_eq!(policy.name().parse(), Ok(policy));
            assert_eq!(serde_json::to_value(policy).unwrap(), policy.name());
        }
        assert_eq!("Approve_For_Me".parse(), Ok(Policy::ApproveForMe));
        assert!("full".parse::<Policy>().is_err());
    }
}
