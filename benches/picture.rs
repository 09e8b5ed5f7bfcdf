//! Draws docs/quire.svg: the demo at its approval, cell by cell as the real program put it on a terminal.

pub mod common;

use std::fmt::Write;

use common::support::{Color, Position, Scene, Screen};

const COLUMNS: u16 = 100;
const ROWS: u16 = 42;
const CELL: (usize, usize) = (9, 18);
const MARGIN: usize = 12;
const INK: &str = "#dddddd";
const PAPER: &str = "#15171c";

fn main() {
    let mut scene = Scene::new();
    scene.set_env("XDG_CACHE_HOME", scene.home.join(".cache"));
    let terminal = scene.quire_sized(&["demo"], COLUMNS, ROWS);
    let screen = terminal.expect_question("Yes, once").mask("quire-[[:alnum:]]{8}");
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/quire.svg"), svg(&screen)).unwrap();
}

fn svg(screen: &Screen) -> String {
    let (width, height) = (usize::from(COLUMNS) * CELL.0 + 2 * MARGIN, usize::from(ROWS) * CELL.1 + 2 * MARGIN);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" font-size=\"15\" xml:space=\"preserve\" \
         font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\">\n<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"{PAPER}\"/>\n"
    );
    for (row, text) in screen.rows().iter().enumerate() {
        // The demo has no wide characters, so a character is a cell.
        let letters = text.chars().chain(std::iter::repeat(' ')).take(COLUMNS.into()).enumerate();
        let cells: Vec<_> =
            letters.map(|(column, letter)| (column, letter, screen.style_at(Position { row, column }))).collect();
        for run in cells.chunk_by(|left, right| left.2 == right.2) {
            let (x, y, length, style) =
                (MARGIN + run[0].0 * CELL.0, MARGIN + row * CELL.1, run.len() * CELL.0, run[0].2);
            if let Some(paper) = colour(style.background) {
                writeln!(svg, r#"<rect x="{x}" y="{y}" width="{length}" height="{}" fill="{paper}"/>"#, CELL.1)
                    .unwrap();
            }
            let words =
                run.iter().map(|(_, letter, _)| letter).collect::<String>().replace('&', "&amp;").replace('<', "&lt;");
            let (ink, weight) = (
                colour(style.foreground).unwrap_or(INK.into()),
                if style.bold { r#" font-weight="bold""# } else { "" },
            );
            if !words.trim().is_empty() {
                writeln!(
                    svg,
                    r#"<text x="{x}" y="{}" textLength="{length}" fill="{ink}"{weight}>{words}</text>"#,
                    y + 14
                )
                .unwrap();
            }
        }
    }
    svg + "</svg>\n"
}

fn colour(colour: Color) -> Option<String> {
    let Color::Rgb(red, green, blue) = colour else { return None };
    Some(format!("#{red:02x}{green:02x}{blue:02x}"))
}
