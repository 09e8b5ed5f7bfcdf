//! Emphasis, inline code and links: the style of each run of text within a block.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::piece::Run;
use crate::text::links::{is_web_address, link_for_code, link_to};
use crate::text::{Ink, Style};

#[derive(Default)]
pub(super) struct Inline {
    look: Look,
    /// The look outside each open tag.
    outer: Vec<Look>,
    cell: (u16, u16),
    /// The source of the last run.
    last: Range<usize>,
}

#[derive(Clone, Default)]
struct Look {
    style: Style,
    link: Option<Arc<str>>,
}

impl Inline {
    pub fn styled(style: Style) -> Self {
        Self { look: Look { style, link: None }, ..Self::default() }
    }

    pub fn next_cell(&mut self) {
        self.cell = (self.cell.0.saturating_add(1), 0);
    }

    /// Follows an event, and gives the text that it shows.
    pub fn run(&mut self, source: &str, event: Event, range: Range<usize>, is_in_table: bool) -> Option<Run> {
        let run = match event {
            Event::Start(tag) => {
                self.open(&tag);
                self.last = range.start..range.start;
                return None;
            }
            Event::End(tag) => {
                let link = std::mem::replace(&mut self.look, self.outer.pop()?).link;
                // A web address is shown after its label, so that no link leads somewhere unexpected.
                let address =
                    link.filter(|link| matches!(tag, TagEnd::Link | TagEnd::Image) && is_web_address(link))?;
                if source[self.last.clone()] == *address {
                    return None;
                }
                let run = self.showing(source, &format!(" ({address})"), self.last.end.min(range.end)..range.end);
                Run { style: Ink::Muted.into(), link: Some(address), ..run }
            }
            Event::InlineHtml(tag) if is_in_table && matches!(&*tag, "<br>" | "<br/>" | "<br />") => {
                self.cell.1 = self.cell.1.saturating_add(1);
                return None;
            }
            Event::Text(text) | Event::InlineHtml(text) => self.showing(source, &text, range),
            Event::Code(code) => {
                let ticks = source[range.clone()].bytes().take_while(|&byte| byte == b'`').count();
                let mut run = self.showing(source, &code, range.start + ticks..range.end - ticks);
                if run.link.is_none() {
                    (run.style.ink, run.link) = (Ink::InlineCode, link_for_code(&code));
                }
                run
            }
            Event::TaskListMarker(is_done) => {
                let (text, ink) = if is_done { ("[✓] ", Ink::Success) } else { ("[ ] ", Ink::Muted) };
                Run { style: ink.into(), ..self.showing(source, text, range) }
            }
            _ => return None,
        };
        self.last = run.source.clone();
        Some(run)
    }

    fn open(&mut self, tag: &Tag) {
        self.outer.push(self.look.clone());
        let Look { style, link } = &mut self.look;
        match tag {
            Tag::Emphasis => style.italic = true,
            Tag::Strong => style.bold = true,
            Tag::Strikethrough => style.strike = true,
            Tag::Link { link_type: pulldown_cmark::LinkType::Email, .. } => {}
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                *link = link_to(dest_url);
                if link.is_some() {
                    (style.ink, style.underline) = (Ink::Link, true);
                }
            }
            _ => {}
        }
    }

    fn showing(&self, source: &str, text: &str, range: Range<usize>) -> Run {
        let replacement = (source[range.clone()] != *text || text.contains('\n')).then(|| text.into());
        Run { source: range, replacement, style: self.look.style, link: self.look.link.clone(), cell: self.cell }
    }
}
