//! The safe list: commands that plainly only read, and so need no question.
//!
//! When the sandbox denies an accepted command, Codex may run it again outside without asking. So a command passes
//! only if it is harmless with no sandbox at all, and everything here is a list of what is known to be safe.

mod programs;
mod script;
#[cfg(test)]
mod tests;

pub use programs::SAFE_PROGRAMS;
use script::Command;

/// A longer command is not plain, and is not parsed.
pub const MAX_COMMAND_BYTES: usize = 4_096;

const SHELLS: [&str; 3] = ["bash", "sh", "zsh"];
/// A shell anywhere else could be a file that the model wrote.
const SYSTEM_FOLDERS: [&str; 4] = ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];

/// Judges the `command` of an approval request, such as `/bin/bash -lc 'rg todo | head'`.
///
/// The model also chooses the folder, which the caller must check: it lies in the project, and see [`runs_git`].
pub fn is_plainly_read_only(command: &str) -> bool {
    simple_commands(command).is_some_and(|commands| commands.iter().all(programs::only_reads))
}

/// Whether a command that passes calls git. Such a command is safe only in a folder that itself holds `.git`.
///
/// Even `git status` runs programs that the repository's config names. The sandbox keeps the model out of `.git`,
/// but git also takes any folder with plain `HEAD`, `config`, `objects` and `refs` entries for a repository.
pub fn runs_git(command: &str) -> bool {
    simple_commands(command).is_some_and(|commands| commands.iter().any(|command| command.program == "git"))
}

/// A command as its author wrote it, without the system's shell around it. Any other wrapper stays in view.
pub fn script_of(command: &str) -> String {
    unwrapped(command).unwrap_or_else(|| command.to_owned())
}

fn simple_commands(command: &str) -> Option<Vec<Command>> {
    if command.len() > MAX_COMMAND_BYTES {
        return None;
    }
    script::parse(&unwrapped(command)?)
}

/// Codex joins the shell, its flag and the script with shlex.
fn unwrapped(command: &str) -> Option<String> {
    let [shell, flag, script] = <[String; 3]>::try_from(shlex::split(command)?).ok()?;
    let (folder, name) = shell.rsplit_once('/')?;
    let is_wrapper = SYSTEM_FOLDERS.contains(&folder) && SHELLS.contains(&name) && matches!(&*flag, "-lc" | "-c");
    is_wrapper.then_some(script)
}
