//! From a shell script to its commands and their words, if it is nothing but lists and pipelines of literal words.

use tree_sitter::{Node, Parser};

pub struct Command {
    pub program: String,
    pub arguments: Vec<Word>,
}

/// An argument with its quotes removed.
#[derive(Default)]
pub struct Word {
    pub text: String,
    /// Where in `text` the first unquoted wildcard stands. From there on, file names decide what the program gets.
    pub glob_at: Option<usize>,
}

/// None for an empty script and for any syntax that is not listed here.
pub fn parse(script: &str) -> Option<Vec<Command>> {
    if script.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    // The grammar's scanner reads out of bounds at `{` before a high code point. To a shell, such bytes are letters.
    let ascii: Vec<u8> = script.bytes().map(|byte| if byte.is_ascii() { byte } else { b'a' }).collect();
    let tree = parser.parse(ascii, None)?;
    if tree.root_node().has_error() {
        return None;
    }
    let mut commands = Vec::new();
    let mut read_to = 0;
    let mut is_separated = true;
    let mut nodes = vec![tree.root_node()];
    while let Some(node) = nodes.pop() {
        if matches!(node.kind(), "program" | "list" | "pipeline") {
            nodes.extend(children(node).into_iter().rev());
            continue;
        }
        let gap = blank_gap(script, read_to, node.start_byte())?;
        match node.kind() {
            "command" if is_separated || gap.contains('\n') => commands.push(command(node, script)?),
            "&&" | "||" | "|" | ";" => {}
            _ => return None,
        }
        (read_to, is_separated) = (node.end_byte(), node.kind() != "command");
    }
    blank_gap(script, read_to, script.len())?;
    (!commands.is_empty()).then_some(commands)
}

/// The grammar skips some text that a shell does not, such as an escaped space or line end, so every gap is checked.
fn blank_gap(script: &str, start: usize, end: usize) -> Option<&str> {
    script.get(start..end).filter(|gap| gap.chars().all(|c| matches!(c, ' ' | '\t' | '\n')))
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn command(node: Node, script: &str) -> Option<Command> {
    let children = children(node);
    let name = children.first().filter(|name| name.kind() == "command_name")?;
    let mut arguments = Vec::new();
    for (before, argument) in children.iter().zip(&children[1..]) {
        blank_gap(script, before.end_byte(), argument.start_byte())
            .filter(|gap| !gap.is_empty() && !gap.contains('\n'))?;
        let mut word = Word::default();
        word.push(*argument, script)?;
        arguments.push(word);
    }
    Some(Command { program: script.get(name.byte_range())?.to_owned(), arguments })
}

impl Word {
    fn push(&mut self, node: Node, script: &str) -> Option<()> {
        let source = script.get(node.byte_range())?;
        match node.kind() {
            "word" | "number" => self.push_unquoted(source),
            "raw_string" => {
                self.text.push_str(source.strip_prefix('\'')?.strip_suffix('\'')?);
                Some(())
            }
            "string" => self.push_double_quoted(source.strip_prefix('"')?.strip_suffix('"')?),
            "concatenation" => {
                let parts = children(node);
                let has_no_gaps = parts.iter().map(|part| part.byte_range().len()).sum::<usize>() == source.len();
                has_no_gaps.then(|| parts.into_iter().try_for_each(|part| self.push(part, script)))?
            }
            _ => None,
        }
    }

    fn push_unquoted(&mut self, source: &str) -> Option<()> {
        let mut characters = source.chars();
        while let Some(character) = characters.next() {
            let literal = match character {
                '\\' => characters.next().filter(|&c| c.is_ascii_punctuation() || c == ' ')?,
                // `^` is a wildcard in zsh with extended globs.
                '*' | '?' | '^' => {
                    self.glob_at.get_or_insert(self.text.len());
                    character
                }
                // `HEAD~2` and `a=b` are literal. `~/x`, and `=ls` in zsh, are expansions.
                '~' if self.text.ends_with(char::is_alphanumeric) => character,
                '=' if !self.text.is_empty() => character,
                '-' | '_' | '.' | '/' | ',' | ':' | '+' | '@' | '%' | '!' => character,
                _ if character.is_alphanumeric() => character,
                _ => return None,
            };
            self.text.push(literal);
        }
        Some(())
    }

    fn push_double_quoted(&mut self, source: &str) -> Option<()> {
        let mut characters = source.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => match characters.next().filter(|&c| c != '\n')? {
                    escaped @ ('$' | '`' | '"' | '\\') => self.text.push(escaped),
                    other => self.text.extend(['\\', other]),
                },
                '$' if characters.as_str().is_empty() => self.text.push('$'),
                '$' | '`' | '"' => return None,
                _ => self.text.push(character),
            }
        }
        Some(())
    }
}
