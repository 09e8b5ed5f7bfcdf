//! `quire doctor`: what works, and how to mend what does not.

mod codex;
mod machine;

use std::process::ExitCode;

use anyhow::Result;

use crate::cli::{Context, print};
use crate::text;

const SUBJECT_WIDTH: usize = 14;

pub async fn run(context: &Context) -> Result<ExitCode> {
    let mut findings = codex::check(context).await;
    findings.extend(machine::check(context));
    findings.iter().try_for_each(|finding| print(&finding.lines()))?;
    let failures = findings.iter().filter(|finding| finding.verdict == Verdict::Failure).count();
    if failures > 0 {
        print(&format!("\n{} to mend.", text::count(failures, "failure")))?;
    }
    Ok(ExitCode::from(u8::from(failures > 0)))
}

struct Finding {
    subject: &'static str,
    verdict: Verdict,
    fact: String,
    remedy: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Good,
    /// Quire works, with something missing.
    Warning,
    Failure,
}

impl Finding {
    fn good(subject: &'static str, fact: impl Into<String>) -> Self {
        Self { subject, verdict: Verdict::Good, fact: fact.into(), remedy: None }
    }

    fn warning(subject: &'static str, fact: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { verdict: Verdict::Warning, remedy: Some(remedy.into()), ..Self::good(subject, fact) }
    }

    fn failure(subject: &'static str, fact: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { verdict: Verdict::Failure, ..Self::warning(subject, fact, remedy) }
    }

    fn lines(&self) -> String {
        let mark = match self.verdict {
            Verdict::Good => '✓',
            Verdict::Warning => '!',
            Verdict::Failure => '✗',
        };
        let remedy = self.remedy.iter().map(|remedy| format!("→ {remedy}"));
        let lines: Vec<String> = self.fact.lines().map(str::to_owned).chain(remedy).collect();
        format!("{mark} {:SUBJECT_WIDTH$}{}", self.subject, lines.join(&format!("\n  {:SUBJECT_WIDTH$}", "")))
    }
}
