//! Turns the parser's events into pieces, and notes the last line from which parsing can start again.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::inline::Inline;
use super::piece::{Container, Content, Fence, Kind, Marker, Piece, Run, follows_blank_line, line_start};
use super::stream::Resume;
use super::table::Table;
use crate::text::document::{PIECE_BYTES, cut_line, line_ranges, without_ending};
use crate::text::{Ink, Style};

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);
/// Containers nested deeper are not drawn. They would leave no room, and each piece holds a list of them.
const MAX_DEPTH: usize = 24;

/// Adds the pieces of `source` from `resume` on, and gives the place to resume from next time.
pub(super) fn parse(source: &str, resume: &Resume, content: &mut Content) -> Resume {
    let prelude = resume.prelude(source);
    let text = [&prelude, &source[resume.offset..]].concat();
    let mut builder = Builder {
        source,
        complete: source[resume.offset..].rfind('\n').map_or(resume.offset, |newline| resume.offset + newline + 1),
        content,
        containers: Vec::new(),
        hidden_depth: 0,
        block: None,
        inline: Inline::default(),
        resume: resume.clone(),
    };
    let mut in_prelude = true;
    let place = |offset: usize| offset.saturating_sub(prelude.len()) + resume.offset;
    for (event, range) in Parser::new_ext(&text, OPTIONS).into_offset_iter() {
        let is_new =
            if matches!(event, Event::End(_)) { range.end > prelude.len() } else { range.start >= prelude.len() };
        // The parser lets an item start at the line break before it when a tab indents it.
        let is_new =
            is_new || (matches!(event, Event::Start(Tag::Item)) && text.get(range.start..prelude.len()) == Some("\n"));
        if in_prelude && is_new {
            in_prelude = false;
            builder.restore(resume);
        }
        if !in_prelude {
            builder.event(event, place(range.start)..place(range.end));
        }
    }
    builder.close_block();
    builder.resume
}

struct Builder<'a> {
    source: &'a str,
    /// The end of the last complete line.
    complete: usize,
    content: &'a mut Content,
    containers: Vec<Container>,
    /// How many open containers lie beyond [`MAX_DEPTH`].
    hidden_depth: usize,
    block: Option<Block>,
    inline: Inline,
    resume: Resume,
}

/// The open block of prose, code or table.
struct Block {
    kind: Kind,
    containers: Arc<[Container]>,
    /// For a fence or a table, the lines that lead the parser into it.
    opening: Option<Range<usize>>,
    is_spaced: bool,
    /// Whether the last piece takes more text.
    is_mid_line: bool,
}

impl Builder<'_> {
    fn restore(&mut self, resume: &Resume) {
        self.containers.clone_from(&resume.containers);
        if let Some((kind, opening)) = resume.inside.clone() {
            let containers = self.containers.as_slice().into();
            self.block = Some(Block { kind, containers, opening: Some(opening), is_spaced: false, is_mid_line: false });
            if let Kind::TableRow(table) = kind {
                self.content.tables[table].forget_open_row();
            }
        }
    }

    fn event(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::BlockQuote(_)) => self.open_container(range.start, |_| Marker::Quote),
            Event::Start(Tag::Item) => {
                let item = self.source[range.clone()].trim_start_matches([' ', '\t', '\r', '\n', '>']);
                let written = item[..item.bytes().take_while(u8::is_ascii_digit).count()].parse::<u64>();
                self.open_container(range.end - item.len(), |sibling| match (written, sibling) {
                    (Ok(number), Some(Marker::Number(before))) => Marker::Number(number.max(before + 1)),
                    (Ok(number), _) => Marker::Number(number),
                    (Err(_), _) => Marker::Bullet,
                });
            }
            Event::End(TagEnd::BlockQuote(_) | TagEnd::Item) => self.close_container(range),
            Event::Start(Tag::Paragraph | Tag::HtmlBlock) => _ = self.open_block(Kind::Prose, range.start, range.start),
            Event::Start(Tag::Heading { level, .. }) => {
                self.open_block(Kind::Heading, range.start, range.start);
                self.inline = Inline::styled(match level {
                    HeadingLevel::H1 => Style { underline: true, ..Ink::Heading.bold() },
                    HeadingLevel::H2 | HeadingLevel::H3 => Ink::Heading.bold(),
                    _ => Ink::Heading.italic(),
                });
            }
            Event::Rule => {
                self.open_block(Kind::Rule, range.start, range.start);
                self.open_line(range.start);
                self.extend_piece(range.end);
                self.close_block();
            }
            Event::Start(Tag::CodeBlock(kind)) => self.open_fence(&kind, range),
            Event::End(TagEnd::CodeBlock) => {
                if let Some(fence) = self.content.fences.last_mut() {
                    fence.source.end = range.end;
                }
                self.close_block();
            }
            Event::Start(Tag::Table(alignments)) => {
                let head = self.source[range.start..].split_inclusive('\n').take(2).map(str::len).sum::<usize>();
                let start = self.open_headed(Kind::TableRow(self.content.tables.len()), range.start, head);
                self.content.tables.push(Table::new(start, self.content.pieces.len(), &alignments));
            }
            Event::Start(tag @ (Tag::TableHead | Tag::TableRow)) => {
                self.inline = Inline::styled(Style { bold: tag == Tag::TableHead, ..Style::default() });
                self.open_line(range.start);
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => self.close_table_row(range),
            Event::End(TagEnd::TableCell) => self.inline.next_cell(),
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::HtmlBlock | TagEnd::Table) => {
                self.close_block()
            }
            Event::Start(Tag::List(_) | Tag::TableCell) | Event::End(TagEnd::List(_)) => {}
            Event::SoftBreak | Event::HardBreak => {
                self.add_inline(event, range);
                self.close_line();
            }
            Event::TaskListMarker(_) => {
                // The paragraph of a loose item starts after its checkbox, which must stay out of any prelude.
                for Container { opening, .. } in &mut self.containers {
                    opening.end = opening.end.min(range.start);
                }
                let is_alone = self.source[range.end..].trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
                self.add_inline(event, range);
                if is_alone {
                    self.close_line();
                }
            }
            Event::Text(_) if matches!(self.kind(), Some(Kind::Code(_))) => {
                // Spaces with no source stand for a tab that the indentation of a list has only partly used.
                let has_split_tab = range.is_empty() && self.source[..range.start].ends_with('\t');
                self.add_lines(range.start - usize::from(has_split_tab)..range.end);
            }
            Event::Html(_) => self.add_lines(range),
            event => self.add_inline(event, range),
        }
    }

    fn kind(&self) -> Option<Kind> {
        self.block.as_ref().map(|block| block.kind)
    }

    /// `marker` is given that of the container before it at the same depth, if they are next to each other.
    fn open_container(&mut self, start: usize, marker: impl FnOnce(Option<Marker>) -> Marker) {
        self.close_block();
        if self.containers.len() == MAX_DEPTH {
            self.hidden_depth += 1;
            return;
        }
        let first_piece = self.content.pieces.len();
        let has_new_parent = self.containers.last().is_some_and(|parent| parent.first_piece == first_piece);
        let before = self.content.pieces.last().filter(|_| !has_new_parent);
        let marker =
            marker(before.and_then(|piece| piece.containers.get(self.containers.len())).map(|item| item.marker));
        self.containers.push(Container { marker, first_piece, opening: line_start(self.source, start)..start });
    }

    fn close_container(&mut self, range: Range<usize>) {
        self.close_block();
        if self.hidden_depth > 0 {
            self.hidden_depth -= 1;
            return;
        }
        // An empty item still shows its marker.
        if let Some(empty) = self.containers.last().filter(|last| last.first_piece == self.content.pieces.len()) {
            let start = empty.opening.end;
            self.open_block(Kind::Prose, start, range.end);
            self.open_line(start);
            self.extend_piece(range.end);
            self.close_block();
        }
        self.containers.pop();
    }

    /// Opens a block at `start`. It is certain to be one when the line that holds `decided_at` is complete.
    fn open_block(&mut self, kind: Kind, start: usize, decided_at: usize) -> usize {
        self.close_block();
        let pieces = self.content.pieces.len();
        let old = self.containers.partition_point(|container| container.first_piece < pieces);
        let line = self.containers.get(old).map_or_else(|| line_start(self.source, start), |new| new.opening.start);
        for container in &mut self.containers[old..] {
            container.opening.end = start;
        }
        if decided_at < self.complete && self.hidden_depth == 0 {
            self.resume = Resume { offset: line, pieces, containers: self.containers[..old].to_vec(), inside: None };
        }
        let is_in_list = self.containers.iter().any(|container| container.marker != Marker::Quote);
        let is_spaced = self.content.pieces.last().is_some_and(|before| {
            let stays_close = before.kind == Kind::Heading || (is_in_list && before.kind == Kind::Prose);
            follows_blank_line(self.source, line) || !stays_close
        });
        let containers = self.containers.as_slice().into();
        self.block = Some(Block { kind, containers, opening: None, is_spaced, is_mid_line: false });
        line
    }

    /// Opens a block that parsing can resume inside, after the `head` bytes that open it.
    fn open_headed(&mut self, kind: Kind, start: usize, head: usize) -> usize {
        let line = self.open_block(kind, start, start + head.saturating_sub(1));
        if let Some(block) = &mut self.block {
            block.opening = Some(line..start + head);
        }
        line
    }

    fn open_fence(&mut self, fence: &CodeBlockKind, range: Range<usize>) {
        let kind = Kind::Code(self.content.fences.len());
        let (start, info) = match fence {
            CodeBlockKind::Fenced(info) => {
                let head = self.source[range.start..].split_inclusive('\n').next().map_or(0, str::len);
                (self.open_headed(kind, range.start, head), info.as_ref())
            }
            CodeBlockKind::Indented => (self.open_block(kind, range.start, range.start), ""),
        };
        let language = info.split([' ', '\t', ',', ':', '{']).next().unwrap_or_default().to_owned();
        self.content.fences.push(Fence { language, first_piece: self.content.pieces.len(), source: start..range.end });
    }

    fn close_block(&mut self) {
        self.close_line();
        self.block = None;
        self.inline = Inline::default();
    }

    /// Makes sure that there is a piece for the line that `offset` is in.
    fn open_line(&mut self, offset: usize) {
        let Some(block) = self.block.as_mut().filter(|block| !block.is_mid_line) else { return };
        block.is_mid_line = true;
        let (line, pieces) = (line_start(self.source, offset), self.content.pieces.len());
        let has_earlier_line = self.content.pieces.last().is_some_and(|before| before.kind == block.kind);
        if let Some(opening) = &block.opening
            && has_earlier_line
            && offset < self.complete
            && self.hidden_depth == 0
        {
            let inside = Some((block.kind, opening.clone()));
            self.resume = Resume { offset: line, pieces, containers: self.containers.clone(), inside };
        }
        let after_last = self.content.pieces.last().map_or(0, |before| before.source.end);
        let start = if matches!(block.kind, Kind::Code(_)) { offset } else { line.max(after_last.min(offset)) };
        self.push_piece(start);
    }

    fn close_line(&mut self) {
        if let Some(block) = &mut self.block {
            block.is_mid_line = false;
        }
    }

    fn push_piece(&mut self, start: usize) {
        let Some(block) = &mut self.block else { return };
        let (containers, is_spaced) = (block.containers.clone(), std::mem::take(&mut block.is_spaced));
        self.content.pieces.push(Piece {
            kind: block.kind,
            source: start..start,
            containers,
            is_spaced,
            runs: Vec::new(),
        });
    }

    /// Lets the last piece reach to `end`, short of any line ending there.
    fn extend_piece(&mut self, end: usize) {
        if let Some(piece) = self.content.pieces.last_mut() {
            piece.source.end = piece.source.end.max(self.source[..end].trim_end_matches(['\r', '\n']).len());
        }
    }

    fn close_table_row(&mut self, range: Range<usize>) {
        self.extend_piece(range.end);
        self.close_line();
        let Content { pieces, tables, .. } = &mut *self.content;
        if let Some(table) = tables.last_mut() {
            let line = line_start(self.source, range.start);
            let row = pieces.partition_point(|piece| piece.source.start < line);
            table.measure(self.source, &pieces[row..], range.start < self.complete);
        }
    }

    /// Adds code or HTML, whose lines are shown as they are.
    fn add_lines(&mut self, range: Range<usize>) {
        for line in line_ranges(&self.source[range.clone()]) {
            let line = range.start + line.start..range.start + line.end;
            let text = &self.source[line.clone()];
            self.open_line(line.start);
            self.add_run(Run::plain(line.start..line.start + without_ending(text).len()));
            if text.ends_with('\n') {
                self.close_line();
            }
        }
    }

    fn add_inline(&mut self, event: Event, range: Range<usize>) {
        // The items of a tight list have no paragraph around their text.
        if self.block.is_none() {
            let start = range.start - usize::from(self.source[..range.start].ends_with('\\'));
            self.open_block(Kind::Prose, start, start);
        }
        let is_end = matches!(event, Event::End(_));
        self.open_line(if is_end { self.source.floor_char_boundary(range.end.saturating_sub(1)) } else { range.start });
        let is_in_table = matches!(self.kind(), Some(Kind::TableRow(_)));
        if let Some(run) = self.inline.run(self.source, event, range.clone(), is_in_table) {
            self.add_run(run);
        }
        if is_end {
            self.extend_piece(range.end);
        }
    }

    fn add_run(&mut self, run: Run) {
        let is_cut = run.source.len() > PIECE_BYTES;
        for part in cut_line(self.source, run.source.clone()) {
            let is_full = |piece: &Piece| !piece.runs.is_empty() && part.end > piece.source.start + PIECE_BYTES;
            if self.content.pieces.last().is_some_and(is_full) {
                self.push_piece(part.start);
            }
            let replacement = if is_cut { None } else { run.replacement.clone() };
            let part = Run { source: part, replacement, link: run.link.clone(), ..run };
            if let Some(piece) = self.content.pieces.last_mut() {
                piece.add(part);
            }
        }
    }
}
