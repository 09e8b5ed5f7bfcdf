//! A message in markdown, which may still be arriving.

mod builder;
mod copy;
mod inline;
mod layout;
mod piece;
mod sections;
mod stream;
mod table;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, Ref, RefCell};
use std::ops::Range;

use regex::Regex;

use self::piece::Kind;
use self::sections::Sections;
use self::stream::{MAX_PARSED_BYTES, Parsed};
use super::highlight::unique_id;
use super::{Colours, Document, Position, Row};

/// Markdown that is parsed when it is looked at, and then only as far back as new text can change it.
#[derive(Debug)]
pub struct Markdown {
    source: String,
    is_finished: bool,
    /// Names the colours of its code, for as long as the source only grows.
    id: u64,
    parsed: RefCell<Parsed>,
    /// In place of `parsed`, once one parse would have taken too long.
    sections: OnceCell<Box<Sections>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeBlock {
    pub language: String,
    /// Without the fences, the indentation of a list around it and the last line ending.
    pub text: String,
}

impl Markdown {
    /// A complete text.
    pub fn new(source: String) -> Self {
        Self { source, is_finished: true, id: unique_id(), parsed: RefCell::default(), sections: OnceCell::new() }
    }

    pub fn push(&mut self, delta: &str) {
        if self.is_finished {
            *self = Self { is_finished: false, ..Self::new(std::mem::take(&mut self.source)) };
        }
        self.source.push_str(delta);
        if let Some(sections) = self.sections.get_mut() {
            sections.last.push(delta);
        }
        self.forget_outgrown_sections();
    }

    /// Ends the stream. `final_text` wins over what was pushed.
    pub fn finish(&mut self, final_text: &str) {
        let only_grew = final_text == self.source || (!self.is_finished && final_text.starts_with(&self.source));
        if !only_grew {
            *self = Self::new(final_text.into());
            return;
        }
        let rest = &final_text[self.source.len()..];
        if let Some(sections) = self.sections.get_mut() {
            sections.last.finish(&[&sections.last.source, rest].concat());
        }
        self.forget_outgrown_sections();
        self.source.push_str(rest);
        self.source.shrink_to_fit();
        self.is_finished = true;
        self.parsed.get_mut().finish();
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn code_blocks(&self) -> Vec<CodeBlock> {
        let parsed = self.parsed();
        let blocks = parsed.content.fences.iter().enumerate().map(|(index, fence)| {
            let start = Position { piece: fence.first_piece, offset: 0 };
            let lines = parsed.content.pieces[start.piece..].iter().take_while(|piece| piece.kind == Kind::Code(index));
            let end = Position { piece: start.piece + lines.count(), offset: 0 };
            let text = copy::code(&self.source, &parsed.content.pieces[..end.piece], start..end);
            CodeBlock { language: fence.language.clone(), text }
        });
        blocks.filter(|block| !block.text.is_empty()).collect()
    }

    fn is_far_behind(&self) -> bool {
        self.parsed.borrow().bytes_to_parse(&self.source) > MAX_PARSED_BYTES
    }

    fn sections(&self) -> Option<&Sections> {
        if self.sections.get().is_none() && self.is_far_behind() {
            self.parsed.take();
            self.sections.get_or_init(|| Box::new(Sections::of(&self.source, self.is_finished)));
        }
        self.sections.get().map(Box::as_ref)
    }

    /// The text is cut afresh when it is next looked at, in the same places and in more.
    fn forget_outgrown_sections(&mut self) {
        if self.sections.get().is_some_and(|sections| sections.last.is_far_behind()) {
            self.sections.take();
        }
    }

    fn parsed(&self) -> Ref<'_, Parsed> {
        if self.parsed.borrow().is_behind(&self.source) {
            self.parsed.borrow_mut().catch_up(&self.source, self.is_finished);
        }
        self.parsed.borrow()
    }
}

impl Default for Markdown {
    fn default() -> Self {
        Self::new(String::new())
    }
}

impl Document for Markdown {
    fn pieces(&self) -> usize {
        self.sections().map_or_else(|| self.parsed().content.pieces.len(), Sections::pieces)
    }

    fn rows(&self, piece: usize, width: usize, colours: &mut Colours) -> Vec<Row> {
        match self.sections() {
            Some(sections) => sections.rows(&self.source, piece, width, colours),
            None => layout::rows(self, &self.parsed().content, piece, width, colours),
        }
    }

    fn copy(&self, range: Range<Position>) -> String {
        match self.sections() {
            Some(sections) => sections.copy(&self.source, range),
            None => copy::selection(&self.source, &self.parsed().content, range),
        }
    }

    fn find(&self, piece: usize, pattern: &Regex) -> Vec<Range<usize>> {
        match self.sections() {
            Some(sections) => sections.find(&self.source, piece, pattern),
            None => {
                self.parsed().content.pieces.get(piece).map(|it| it.find(&self.source, pattern)).unwrap_or_default()
            }
        }
    }
}
