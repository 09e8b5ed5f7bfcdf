//! The screen's side of highlighting: the colours that have arrived, and the lines that still need them.

use std::collections::HashMap;

use super::{Block, HighlightJob, Highlighted, Job, MAX_LINE_BYTES, SectionId, Ticket, Token, unique_id};
use crate::text::{Ink, Row};

/// The parser starts afresh after this many lines, which bounds the wait after a jump into a huge block.
const SECTION_LINES: usize = 8192;
/// Room for the colours of about 10,000 lines. What is on screen is kept even beyond it.
const CACHE_BYTES: usize = 768 * 1024;
/// Roughly what a section costs before its first line, with its parser on the other thread.
const SECTION_BYTES: usize = 1024;
/// Names that ask for no colours, and so need no grammars to be loaded.
const PLAIN_LANGUAGES: [&str; 5] = ["", "text", "txt", "plain", "plaintext"];

/// Syntax colours by block and line.
#[derive(Debug, Default)]
pub struct Colours {
    sections: HashMap<SectionId, Section>,
    jobs: Vec<HighlightJob>,
    /// Counts the frames in which any code was painted.
    frame: u64,
    has_painted: bool,
    bytes: usize,
}

#[derive(Debug)]
struct Section {
    ticket: Ticket,
    lines: Vec<Box<[Token]>>,
    /// How many lines have been put into jobs.
    asked: usize,
    seen: u64,
    bytes: usize,
}

impl Colours {
    /// The work that the frame just drawn has asked for.
    pub fn take_jobs(&mut self) -> Vec<HighlightJob> {
        if std::mem::take(&mut self.has_painted) {
            if self.bytes > CACHE_BYTES {
                self.evict();
            }
            self.frame += 1;
        }
        std::mem::take(&mut self.jobs)
    }

    pub fn accept(&mut self, highlighted: Highlighted) {
        let Highlighted { ticket, lines } = highlighted;
        let Some(section) = self.sections.get_mut(&ticket.section).filter(|section| section.ticket == ticket) else {
            return;
        };
        let bytes: usize = lines.iter().map(|tokens| size_of_val(tokens) + size_of_val(&**tokens)).sum();
        section.bytes += bytes;
        self.bytes += bytes;
        section.lines.extend(lines);
    }

    /// Does all the work that has been asked for, on this thread.
    #[cfg(test)]
    pub fn settle(&mut self, highlighter: &mut super::Highlighter) {
        for job in self.take_jobs() {
            highlighter.add(job);
        }
        while let Some(highlighted) = highlighter.work() {
            self.accept(highlighted);
        }
    }

    /// Colours `row`, which shows a complete line of a block, or asks for its colours. `text` gives that line and
    /// any before it, without their endings.
    pub(in crate::text) fn paint<'a>(
        &mut self,
        row: &mut Row,
        block: Block,
        line: usize,
        text: impl Fn(usize) -> &'a str,
    ) {
        if PLAIN_LANGUAGES.contains(&block.language) {
            return;
        }
        self.has_painted = true;
        let id = SectionId { block: block.id, index: line / SECTION_LINES };
        let (first, line) = (id.index * SECTION_LINES, line % SECTION_LINES);
        let section = self.sections.entry(id).or_insert_with(|| {
            self.bytes += SECTION_BYTES;
            let ticket = Ticket { section: id, serial: unique_id() };
            Section { ticket, lines: Vec::new(), asked: 0, seen: self.frame, bytes: SECTION_BYTES }
        });
        section.seen = self.frame;
        if let Some(tokens) = section.lines.get(line) {
            let inks = tokens.iter().map(|token| (token.start.into()..token.end.into(), token.ink));
            // A spelled-out character keeps its warning colour.
            return row.restyle(inks, |style, &ink| style.ink = if style.ink == Ink::Text { ink } else { style.ink });
        }
        if line < section.asked {
            return;
        }
        let mut new_lines = String::new();
        for text in (first + section.asked..=first + line).map(text) {
            new_lines.extend([if text.len() > MAX_LINE_BYTES { "" } else { text }, "\n"]);
        }
        section.asked = line + 1;
        match self.jobs.last_mut() {
            Some(HighlightJob(Job::Parse { ticket, lines, .. })) if *ticket == section.ticket => *lines += &new_lines,
            _ => {
                let job = Job::Parse { ticket: section.ticket, language: block.language.into(), lines: new_lines };
                self.jobs.push(HighlightJob(job));
            }
        }
    }

    /// Drops the sections seen longest ago, down to half the limit so that this is rare.
    fn evict(&mut self) {
        let off_screen = self.sections.values().filter(|section| section.seen != self.frame);
        let mut candidates: Vec<_> = off_screen.map(|section| (section.seen, section.ticket, section.bytes)).collect();
        candidates.sort_unstable_by_key(|&(seen, ..)| seen);
        for (_, ticket, bytes) in candidates {
            if self.bytes <= CACHE_BYTES / 2 {
                break;
            }
            self.sections.remove(&ticket.section);
            self.bytes -= bytes;
            self.jobs.push(HighlightJob(Job::Forget(ticket)));
        }
    }
}
