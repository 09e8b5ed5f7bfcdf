//! Themes turn the roles in [`text::Style`] into what this terminal can show.
//!
//! Every ink is worked out on every paper when a theme loads, so painting is a look-up.

mod colour;
mod definition;
mod display;
mod library;
mod look;
mod roles;
#[cfg(test)]
mod tests;

use std::array;
use std::sync::Arc;

use ratatui::style::{Color, Modifier, Style};

use colour::Colour;
use definition::Definition;
pub use display::{Background, ColourDepth};
use library::Library;
use look::Look;
use roles::{INKS, PAPERS};

use super::{Folders, Problem};
use crate::text::{self, Ink, Paper};

/// Lines only need to be seen, not read.
const BORDER_CONTRAST: f32 = 1.5;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Theme {
    name: Arc<str>,
    depth: ColourDepth,
    styles: Arc<[[Style; INKS.len()]; PAPERS.len()]>,
}

impl Theme {
    /// The name that stands for `dark` or `light`, whichever suits the terminal.
    pub const AUTO: &str = "auto";

    /// Loads a theme of the user's or a built-in one. On a light background, `NAME-light` stands in if there is one.
    pub fn load(name: &str, folders: &Folders, background: Background, depth: ColourDepth) -> Result<Self, Problem> {
        let (name, definition) = Library::with_users(folders).load(name, background)?;
        Ok(Self::new(&name, &definition, depth))
    }

    /// The default theme. It reads no file.
    pub fn builtin(background: Background, depth: ColourDepth) -> Self {
        Self::new(Self::AUTO, &Library::builtin(Self::AUTO, background), depth)
    }

    /// Every name that [`Theme::load`] takes: `auto`, the built-in themes, then the user's.
    pub fn names(folders: &Folders) -> Vec<String> {
        Library::with_users(folders).names()
    }

    /// The name that was asked for, such as `auto`, so that it can be loaded again for another background.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether one is a clone of the other.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.styles, &other.styles)
    }

    /// [`Paper::None`] sets no background, so whatever was painted beneath shows through.
    pub fn style(&self, style: impl Into<text::Style>) -> Style {
        let text::Style { ink, paper, bold, italic, underline, strike } = style.into();
        let mut painted = self.styles[roles::paper_index(paper)][roles::ink_index(ink)];
        if matches!(ink, Ink::Terminal(_)) || matches!(paper, Paper::Terminal(_)) {
            painted = self.with_asked_colours(painted, ink, paper);
        }
        for (wanted, modifier) in [
            (bold, Modifier::BOLD),
            (italic, Modifier::ITALIC),
            (underline, Modifier::UNDERLINED),
            (strike, Modifier::CROSSED_OUT),
        ] {
            if wanted {
                painted.add_modifier |= modifier;
            }
        }
        painted
    }

    fn new(name: &str, definition: &Definition, depth: ColourDepth) -> Self {
        let (inks, papers) = match depth {
            ColourDepth::True | ColourDepth::Indexed256 => definition.looks(depth, definition),
            ColourDepth::Basic16 => definition.looks(depth, &Library::builtin("terminal", definition.background)),
            ColourDepth::None => {
                let monochrome = Library::builtin("monochrome", definition.background);
                monochrome.looks(depth, &monochrome)
            }
        };
        let styles = papers.map(|paper| {
            array::from_fn(|index| {
                let contrast = if INKS[index].1 == Ink::Border { BORDER_CONTRAST } else { definition.min_contrast };
                combine(inks[index], paper, contrast, depth)
            })
        });
        Self { name: name.into(), depth, styles: Arc::new(styles) }
    }

    /// A command's colours were not chosen for the theme's papers, so there they give way to plain text.
    fn with_asked_colours(&self, themed: Style, ink: Ink, paper: Paper) -> Style {
        let asked_ink = if let Ink::Terminal(colour) = ink { Colour::from(colour) } else { Colour::Default };
        match paper {
            Paper::None => themed.fg(asked_ink.reduced(self.depth).into()),
            Paper::Terminal(colour) => {
                let asked_paper = Colour::from(colour);
                let shown = |colour: Colour| colour.fits(self.depth);
                // Rounding a pair to 16 colours could make the two the same.
                if self.depth >= ColourDepth::Indexed256 || (shown(asked_ink) && shown(asked_paper)) {
                    Style::new().fg(asked_ink.reduced(self.depth).into()).bg(asked_paper.reduced(self.depth).into())
                } else {
                    Style::new().fg(Color::Reset)
                }
            }
            _ => themed,
        }
    }
}

fn combine(ink: Look, paper: Look, contrast: f32, depth: ColourDepth) -> Style {
    // Under reverse video an ink's colour would become a patch of background.
    let replaced = paper.ink.or(paper.modifiers.contains(Modifier::REVERSED).then_some(Colour::Default));
    let ink_modifiers = if replaced.is_some() { ink.modifiers - Modifier::DIM } else { ink.modifiers };
    let foreground = replaced.unwrap_or(ink.colour).readable_on(paper.colour, contrast, depth);
    let style = Style::new().fg(foreground.into()).add_modifier(ink_modifiers | paper.modifiers);
    if paper.colour == Colour::Default { style } else { style.bg(paper.colour.into()) }
}
