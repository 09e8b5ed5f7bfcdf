//! The commands of Codex's own UI that Quire leaves out, each with the way to get the same.

const LEFT_OUT: &[(&str, &str)] = &[
    ("approve", "Pick Sandboxed auto in /permissions and ask again: the request then comes to you."),
    ("daemon", "Quire needs no daemon. `quire --remote unix://` joins Codex's."),
    ("experimental", "Start Quire with --enable FEATURE, or run `codex features enable FEATURE`."),
    ("feedback", "Quire uploads nothing. Send feedback on Codex from `codex`."),
    ("ide", "Mention files with @, or paste the selection."),
    ("import", "Run it once in `codex`; what it imports is there in Quire too."),
    ("memories", "Set them in `codex`; they hold in Quire too."),
    ("pets", "They live in `codex`."),
    ("presets", "Save a prompt as a skill and call it with /NAME, or find it again with Ctrl+R."),
    ("rc", "Run `codex remote-control`."),
    ("recap", "Ask for a summary in /side, which leaves this thread as it is."),
    ("title", "The terminal's title shows the thread and its state. /footer changes the footer."),
    ("tui", "Quire is always full screen. /mouse hands selection to the terminal, and /export saves the thread."),
    ("voice", "Use your system's dictation, or `codex`."),
    ("warnings", "Warnings stay in the transcript, marked with !."),
];

/// What to say to someone who types one of them.
pub fn left_out(name: &str) -> Option<String> {
    let (name, instead) = LEFT_OUT.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(format!("Quire leaves out /{name}. {instead}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::commands;

    /// Those of Codex 0.177.4, with their aliases.
    const STOCK: &str = "model fast presets ide permissions keymap vim experimental approve memories skills import \
        hooks review rename new archive delete resume fork worktree init compact config recap plan voice goal agents \
        side btw copy export raw tui diff mention status daemon rc warnings cd pwd title statusline theme pets mcp \
        logout exit quit feedback ps stop clear subagents";

    #[test]
    fn each_stock_command_either_works_or_is_left_out_and_is_in_the_manual() {
        let manual = include_str!("../../../docs/from-codex.md");
        let works = |name: &str| commands::named(name).is_some_and(|command| !command.is_key_only);
        let wrong = STOCK
            .split(' ')
            .filter(|name| works(name) == left_out(name).is_some() || !manual.contains(&format!("`/{name}`")));
        assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
    }
}
