//! Opens the screen.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::{Context, print, threads};
use crate::codex::{Driver, Flags};
use crate::config::{Background, ColourDepth, Theme};
use crate::conversation::{Access, Options, Policy, Target, Trust};
use crate::terminal;
use crate::ui::{App, Setup, Start};

pub async fn new_thread(context: &Context, prompt: Option<String>) -> Result<ExitCode> {
    require_terminal()?;
    let flags = threads::in_worktree(context, &context.worktree, context.flags.clone())?;
    let (setup, start) = prepare(context, &flags, Target::New, prompt)?;
    // Codex itself stays out of a worktree, which may be removed while it runs.
    show(setup, start, context.driver(&context.flags).await?).await
}

pub fn require_terminal() -> Result<()> {
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    ensure!(has_terminal, "Quire's screen needs a terminal. In a script or a pipe, use `quire run PROMPT`");
    ensure!(
        std::env::var("TERM").as_deref() != Ok("dumb"),
        "TERM is dumb, so this terminal cannot show a screen. Use `quire run PROMPT`"
    );
    Ok(())
}

pub fn prepare(context: &Context, flags: &Flags, target: Target, prompt: Option<String>) -> Result<(Setup, Start)> {
    let mut options = Options { trust: Trust::Ask, ..context.options(flags, target.clone())? };
    let wants_full_access = flags.policy == Some(Policy::FullAccess);
    if wants_full_access {
        options.access = Access::default();
    }
    let (background, depth) = (Background::from_environment(), ColourDepth::detect());
    let mut problems: Vec<String> = context.problems.iter().map(ToString::to_string).collect();
    let theme = Theme::load(&context.settings.theme, context.folders(), background, depth).unwrap_or_else(|problem| {
        problems.push(problem.to_string());
        Theme::builtin(background, depth)
    });
    let setup = Setup {
        settings: context.settings.clone(),
        folders: context.folders().clone(),
        theme,
        depth,
        background,
        options,
        problems,
        banner: None,
        is_over_ssh: is_over_ssh(),
        remote: context.remote()?,
    };
    Ok((setup, Start::Thread { target, prompt: context.message(flags, prompt)?, wants_full_access }))
}

pub async fn show(setup: Setup, start: Start, driver: Driver) -> Result<ExitCode> {
    let (has_mouse, is_over_ssh) = (setup.settings.mouse, setup.is_over_ssh);
    let farewell = terminal::run(App::new(setup, start, Instant::now()), driver, has_mouse, is_over_ssh).await?;
    if !farewell.is_empty() {
        // The terminal may be why Quire is quitting.
        let _ = print(&farewell);
    }
    Ok(ExitCode::SUCCESS)
}

pub fn is_over_ssh() -> bool {
    ["SSH_TTY", "SSH_CONNECTION"].iter().any(|name| std::env::var_os(name).is_some())
}
