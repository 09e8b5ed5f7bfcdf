//! The user's editor and shell, run on the real terminal.

use std::env;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use tokio::process::Command;

use crate::config::{Folders, read_text};
use crate::ui::Program;

pub async fn run(program: Program, folders: Folders) -> Result<String, String> {
    let outcome = match program {
        Program::EditText(text) => edit_text(&text, &folders.state.join("editor")).await,
        Program::EditFile { path, line } => edit(&path, Some(line)).await.map(|()| String::new()),
        Program::Shell { command, cwd } => shell(command.as_deref(), &cwd).await.map(|()| String::new()),
    };
    outcome.map_err(|error| format!("{error:#}"))
}

async fn edit_text(text: &str, folder: &Path) -> Result<String> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    // It is removed only once it has been read back, so what the editor saved outlasts a kill.
    let file = tempfile::Builder::new().prefix("draft-").suffix(".md").tempfile_in(folder)?.into_temp_path().keep()?;
    fs::write(&file, text)?;
    let edited = edit(&file, None).await.context("The draft is unchanged");
    let outcome = match (edited, read_text(&file)) {
        (Ok(()), Ok(written)) => Ok(written),
        (Err(error), Ok(written)) if written == text => Err(error),
        (Err(error), _) => return Err(anyhow!("{error:#}. What you wrote is kept in {}", file.display())),
        (_, Err(error)) => return Err(error).context(format!("What you wrote is kept in {}", file.display())),
    };
    let _ = fs::remove_file(&file);
    outcome
}

async fn edit(path: &Path, line: Option<u32>) -> Result<()> {
    let named =
        ["VISUAL", "EDITOR"].iter().find_map(|name| env::var(name).ok().filter(|editor| !editor.trim().is_empty()));
    let editor = named.unwrap_or_else(|| "vi".to_owned());
    // As git has it, the variable is a piece of shell. The path is only ever an argument.
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("{editor} \"$@\""), "editor"]);
    let name = editor.split_whitespace().next().and_then(|program| program.rsplit('/').next()).unwrap_or_default();
    let at_line = |line| format!("{}:{line}", path.display());
    match (line, name) {
        (None, _) => command.arg(path),
        (Some(line), "code" | "codium" | "cursor") => command.args(["--goto", &at_line(line)]),
        (Some(line), "hx" | "subl" | "zed") => command.arg(at_line(line)),
        (Some(line), _) => command.arg(format!("+{line}")).arg(path),
    };
    let status = command.status().await?;
    ensure!(status.code() != Some(127), "there is no editor {name}. Set EDITOR to yours");
    ensure!(status.success(), "{name} ended with {status}");
    Ok(())
}

async fn shell(line: Option<&str>, cwd: &Path) -> Result<()> {
    let shell = env::var("SHELL").unwrap_or_else(|_| "/bin/sh".to_owned());
    let mut command = Command::new(&shell);
    command.args(line.into_iter().flat_map(|line| ["-c", line])).current_dir(cwd);
    let status = command.status().await.with_context(|| format!("Cannot start {shell}"))?;
    if line.is_some() {
        super::modes::restore_settings();
        // Quire's screen would cover what the command printed.
        let pause = r#"printf '\n[%s] Press Enter to go back to Quire. ' "$1"; read -r _"#;
        let ending = status.code().map_or_else(|| status.to_string(), |code| format!("exit {code}"));
        Command::new("/bin/sh").args(["-c", pause, "pause", &ending]).status().await?;
    }
    Ok(())
}
