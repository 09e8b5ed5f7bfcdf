//! The checks of Quire's settings, git and the terminal.

use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};

use crossterm::terminal;

use super::Finding;
use crate::cli::Context;
use crate::config::{Background, ColourDepth, Theme};

/// Every screen is made to fit this.
const SMALLEST_SCREEN: (u16, u16) = (80, 24);

pub fn check(context: &Context) -> Vec<Finding> {
    [settings(context), git()].into_iter().chain(abilities()).collect()
}

fn settings(context: &Context) -> Finding {
    let (subject, settings) = ("Quire config", &context.settings);
    let theme = Theme::load(&settings.theme, context.folders(), Background::from_environment(), ColourDepth::detect());
    let problems: Vec<String> = context.problems.iter().chain(theme.as_ref().err()).map(ToString::to_string).collect();
    match problems.is_empty() {
        false => Finding::failure(subject, problems.join("\n"), "Correct or remove each line that is named."),
        true if settings.file.exists() => Finding::good(subject, settings.file.display().to_string()),
        true => Finding::good(subject, "none, so the defaults apply"),
    }
}

fn git() -> Finding {
    match Command::new("git").arg("--version").stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => {
            Finding::good("Git", String::from_utf8_lossy(&output.stdout).trim().trim_start_matches("git version "))
        }
        _ => Finding::failure(
            "Git",
            "it does not run, and review, rewind and worktrees need it",
            "Install git, on PATH.",
        ),
    }
}

fn abilities() -> Vec<Finding> {
    let (subject, name) = ("Terminal", std::env::var("TERM").unwrap_or_default());
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return vec![Finding::warning(
            subject,
            "not checked, since there is none",
            "Run this on a terminal, with no pipe.",
        )];
    } else if name == "dumb" {
        let remedy = "Set TERM to your terminal's name, or use `quire run`.";
        return vec![Finding::failure(subject, "TERM is dumb, so it cannot show a screen", remedy)];
    }
    let (columns, rows) = terminal::size().unwrap_or_default();
    let fact = format!("{name}, {columns}x{rows}");
    let size = match columns >= SMALLEST_SCREEN.0 && rows >= SMALLEST_SCREEN.1 {
        true => Finding::good(subject, fact),
        false => {
            Finding::warning(subject, fact, format!("Make it at least {}x{}.", SMALLEST_SCREEN.0, SMALLEST_SCREEN.1))
        }
    };
    let more_colours = "If the terminal has more, set COLORTERM=truecolor and unset NO_COLOR.";
    let colours = match ColourDepth::detect() {
        ColourDepth::True => Finding::good("Colours", "true colour"),
        ColourDepth::Indexed256 => Finding::good("Colours", "256"),
        ColourDepth::Basic16 => Finding::warning("Colours", "16", more_colours),
        ColourDepth::None => Finding::warning("Colours", "none", more_colours),
    };
    let mut findings = vec![size, colours];
    if std::env::var_os("TMUX").is_some() {
        findings.push(tmux_option("Keys", "extended-keys", &["on", "always"], "Shift+Enter"));
        findings.push(tmux_option("Clipboard", "set-clipboard", &["on"], "copying through the terminal"));
    } else if terminal::supports_keyboard_enhancement().unwrap_or(false) {
        findings.push(Finding::good("Keys", "Shift+Enter is told from Enter"));
    } else {
        findings.push(Finding::warning("Keys", "Shift+Enter is the same as Enter", "Use Ctrl+J for a new line."));
    }
    findings
}

fn tmux_option(subject: &'static str, option: &str, good: &[&str], ability: &str) -> Finding {
    let shown = Command::new("tmux").args(["show-options", "-sv", option]).stdin(Stdio::null()).output();
    match shown.is_ok_and(|output| good.contains(&String::from_utf8_lossy(&output.stdout).trim())) {
        true => Finding::good(subject, format!("tmux allows {ability}")),
        false => Finding::warning(
            subject,
            format!("tmux blocks {ability}"),
            format!("Add `set -s {option} on` to tmux.conf."),
        ),
    }
}
