//! The worker's side of highlighting: grammars, and a parser for each section.

use std::collections::HashMap;

use syntect::parsing::{ParseState, ScopeStack, SyntaxReference, SyntaxSet};

use super::scopes::Inks;
use super::{HighlightJob, Highlighted, Job, Ticket, Token};
use crate::text::Ink;

/// About two milliseconds of parsing, after which a newer job can go first.
const SLICE_BYTES: usize = 2048;

/// Turns jobs into colours. It cannot move between threads, so make it on the one that will use it.
#[derive(Default)]
pub struct Highlighter {
    grammars: Option<SyntaxSet>,
    /// A section in an unknown language, or on which its grammar failed, has no parser.
    parsers: HashMap<Ticket, Option<Parser>>,
    /// The newest is last.
    waiting: Vec<Waiting>,
    inks: Inks,
}

struct Waiting {
    ticket: Ticket,
    language: String,
    lines: String,
    done: usize,
}

struct Parser {
    state: ParseState,
    scopes: ScopeStack,
}

impl Highlighter {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, job: HighlightJob) {
        match job.0 {
            Job::Parse { ticket, language, mut lines } => {
                if let Some(earlier) = self.waiting.extract_if(.., |waiting| waiting.ticket == ticket).next() {
                    lines.insert_str(0, &earlier.lines[earlier.done..]);
                }
                self.waiting.push(Waiting { ticket, language, lines, done: 0 });
            }
            Job::Forget(ticket) => {
                self.waiting.retain(|waiting| waiting.ticket != ticket);
                self.parsers.remove(&ticket);
            }
        }
    }

    /// They are loaded again when needed. A parser knows its place in them by number, so it goes on where it was.
    pub fn unload_grammars(&mut self) {
        self.grammars = None;
    }

    /// Does one short slice of the newest job. Gives nothing when there is no work.
    pub fn work(&mut self) -> Option<Highlighted> {
        let job = self.waiting.last_mut()?;
        let grammars = &*self.grammars.get_or_insert_with(two_face::syntax::extra_newlines);
        let parser = self.parsers.entry(job.ticket).or_insert_with(|| {
            grammar(grammars, &job.language)
                .map(|grammar| Parser { state: ParseState::new(grammar), scopes: ScopeStack::new() })
        });
        let mut highlighted = Highlighted { ticket: job.ticket, lines: Vec::new() };
        let slice_end = job.done + SLICE_BYTES;
        for line in job.lines[job.done..].split_inclusive('\n') {
            let tokens = parser.as_mut().and_then(|parser| parser.tokens(line, grammars, &mut self.inks));
            if tokens.is_none() {
                *parser = None;
            }
            highlighted.lines.push(tokens.unwrap_or_default());
            job.done += line.len();
            if job.done >= slice_end {
                break;
            }
        }
        self.waiting.pop_if(|job| job.done == job.lines.len());
        Some(highlighted)
    }
}

impl Parser {
    fn tokens(&mut self, line: &str, grammars: &SyntaxSet, inks: &mut Inks) -> Option<Box<[Token]>> {
        let mut tokens: Vec<Token> = Vec::new();
        let changes = self.state.parse_line(line, grammars).ok()?;
        let mut start = 0;
        for (end, change) in changes.iter().map(|(at, change)| (*at, Some(change))).chain([(line.len(), None)]) {
            let end = u16::try_from(end).ok()?;
            if end > start {
                match (inks.of(&self.scopes), tokens.last_mut()) {
                    (Ink::Text, _) => {}
                    (ink, Some(last)) if last.ink == ink && last.end == start => last.end = end,
                    (ink, _) => tokens.push(Token { start, end, ink }),
                }
                start = end;
            }
            if let Some(change) = change {
                self.scopes.apply(change).ok()?;
            }
        }
        Some(tokens.into())
    }
}

fn grammar<'a>(grammars: &'a SyntaxSet, language: &str) -> Option<&'a SyntaxReference> {
    let by_token = |token: &str| {
        grammars.find_syntax_by_token(match token.to_ascii_lowercase().as_str() {
            "shell" | "console" | "shellscript" => "bash",
            "jsonc" | "json5" | "jsonl" => "json",
            "jsx" => "tsx",
            "mjs" | "cjs" | "node" => "js",
            "golang" => "go",
            "csharp" => "cs",
            "python3" => "py",
            "docker" => "dockerfile",
            _ => token,
        })
    };
    by_token(language).or_else(|| by_token(language.rsplit_once('.')?.1))
}
