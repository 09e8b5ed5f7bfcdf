use ratatui::style::Modifier;

use super::ColourDepth;
use super::colour::Colour;
use crate::config::names;

/// One value in a theme file, such as `"#82b4ff"`, `"bold red"` or, for a paper, `"black on yellow"`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Look {
    pub colour: Colour,
    /// For a paper: the colour that replaces every ink on it.
    pub ink: Option<Colour>,
    pub modifiers: Modifier,
}

const MODIFIERS: [(&str, Modifier); 5] = [
    ("bold", Modifier::BOLD),
    ("dim", Modifier::DIM),
    ("italic", Modifier::ITALIC),
    ("underline", Modifier::UNDERLINED),
    ("reverse", Modifier::REVERSED),
];

impl Look {
    pub(super) fn parse_ink(text: &str) -> Result<Self, String> {
        match Self::parse_paper(text)? {
            Self { ink: Some(_), .. } => Err(format!("an ink has one colour. Put {text:?} under [paper].")),
            look => Ok(look),
        }
    }

    pub(super) fn parse_paper(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase().replace("bright ", "bright-");
        let mut modifiers = Modifier::empty();
        let mut colours = Vec::new();
        for word in text.split_whitespace() {
            match MODIFIERS.iter().find(|(name, _)| *name == word) {
                Some((_, modifier)) => modifiers |= *modifier,
                None => colours.push(word),
            }
        }
        let colour = |word| {
            Colour::parse(word).map_err(|message| match names::closest(word, MODIFIERS.map(|(name, _)| name)) {
                Some(name) => format!("unknown attribute {word:?}. Did you mean {name:?}?"),
                None => message,
            })
        };
        match colours[..] {
            [] => Ok(Self { modifiers, ..Self::default() }),
            [only] => Ok(Self { colour: colour(only)?, ink: None, modifiers }),
            [ink, "on", paper] => Ok(Self { colour: colour(paper)?, ink: Some(colour(ink)?), modifiers }),
            _ => {
                colours.into_iter().filter(|word| *word != "on").try_for_each(|word| colour(word).map(drop))?;
                Err(format!("{text:?} should be one colour, or for a paper \"INK on PAPER\"."))
            }
        }
    }

    pub(super) fn fits(self, depth: ColourDepth) -> bool {
        self.colour.fits(depth) && self.ink.is_none_or(|ink| ink.fits(depth))
    }

    pub(super) fn reduced(self, depth: ColourDepth) -> Self {
        Self { colour: self.colour.reduced(depth), ink: self.ink.map(|ink| ink.reduced(depth)), ..self }
    }
}
