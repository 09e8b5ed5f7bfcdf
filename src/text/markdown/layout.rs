//! Lays out one piece, behind the markers of the lists and quotes around it.

use super::Markdown;
use super::piece::{Container, Content, Kind, Marker, Piece};
use crate::text::highlight::{Block, BlockId};
use crate::text::wrap::MIN_CONTENT_WIDTH;
use crate::text::{Colours, Ink, Row};

/// Sets code off from prose, as it has no box.
const CODE_INDENT: &str = "  ";
/// By depth, starting over after the last.
const BULLETS: [&str; 2] = ["• ", "◦ "];

pub(super) fn rows(
    markdown: &Markdown,
    content: &Content,
    index: usize,
    width: usize,
    colours: &mut Colours,
) -> Vec<Row> {
    let Some(piece) = content.pieces.get(index) else { return Vec::new() };
    let source = markdown.source();
    let indent = if matches!(piece.kind, Kind::Code(_)) { CODE_INDENT } else { "" };
    let margin = |containers: &[Container], is_first_row: bool| {
        let row = markers(containers, is_first_row.then_some(index)).with(indent, Ink::Text);
        row.truncated(width.saturating_sub(MIN_CONTENT_WIDTH))
    };
    let later_margin = margin(&piece.containers, false);
    let first_margin = margin(&piece.containers, true);
    let room = width - later_margin.width().max(first_margin.width());
    let body = match piece.kind {
        Kind::Prose | Kind::Heading => {
            let mut row = piece.row(source, &piece.runs);
            row.link_addresses();
            row.link_paths('/');
            row.wrapped(room)
        }
        Kind::Rule => vec![Row::of("─".repeat(room), Ink::Border)],
        Kind::TableRow(table) => content.tables[table].rows(source, &content.pieces, index, room),
        Kind::Code(fence) => {
            let fence = &content.fences[fence];
            let mut row = piece.row(source, &piece.runs);
            if markdown.is_finished || source[piece.source.end..].trim_start_matches('\r').starts_with('\n') {
                let id = BlockId { document: markdown.id, part: fence.source.start };
                let line = |line: usize| &source[content.pieces[fence.first_piece + line].source.clone()];
                colours.paint(&mut row, Block { id, language: &fence.language }, index - fence.first_piece, line);
            }
            row.wrapped_with_marks(room)
        }
    };
    let margins = std::iter::once(first_margin).chain(std::iter::repeat(later_margin));
    let body = body.into_iter().zip(margins).map(|(row, margin)| row.prefixed(margin));
    piece.is_spaced.then(|| blank_row(piece, index).truncated(width)).into_iter().chain(body).collect()
}

/// The row before a block, through which the bars of its quotes go on.
fn blank_row(piece: &Piece, index: usize) -> Row {
    let is_open_quote = |container: &Container| container.marker == Marker::Quote && container.first_piece < index;
    markers(&piece.containers[..piece.containers.iter().rposition(is_open_quote).map_or(0, |last| last + 1)], None)
}

/// The margin of a row. Only the items that begin at the piece `marked` show their bullet or number.
fn markers(containers: &[Container], marked: Option<usize>) -> Row {
    let mut row = Row::new();
    let mut bullets = 0;
    for container in containers {
        let is_marked = marked == Some(container.first_piece);
        match container.marker {
            Marker::Quote => row.push("▎ ", Ink::Border),
            Marker::Bullet => {
                row.push(if is_marked { BULLETS[bullets % BULLETS.len()] } else { "  " }, Ink::Muted);
                bullets += 1;
            }
            Marker::Number(number) => {
                let label = format!("{number}. ");
                row.push(if is_marked { label } else { " ".repeat(label.len()) }, Ink::Muted);
            }
        }
    }
    row
}
