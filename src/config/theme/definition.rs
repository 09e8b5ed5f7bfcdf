//! What a theme file says, before it is fitted to a terminal.

use std::array;

use super::look::Look;
use super::roles::{self, INKS, PAPERS};
use super::{Background, ColourDepth};
use crate::config::Problem;
use crate::config::source::{Entry, Source};

/// WCAG 2's level AA for ordinary text.
const DEFAULT_CONTRAST: f32 = 4.5;

/// Each ink and paper has a list of looks, the richest first.
pub(super) struct Definition {
    pub background: Background,
    pub min_contrast: f32,
    inks: [Vec<Look>; INKS.len()],
    papers: [Vec<Look>; PAPERS.len()],
}

#[derive(Clone, Copy)]
enum Setting {
    Extends,
    Background,
    MinContrast,
    Ink,
    Paper,
}

const SETTINGS: [(&str, Setting); 5] = [
    ("extends", Setting::Extends),
    ("background", Setting::Background),
    ("min-contrast", Setting::MinContrast),
    ("ink", Setting::Ink),
    ("paper", Setting::Paper),
];

/// What must be known of a file to find the theme beneath it.
pub(super) struct Heading<'a> {
    pub extends: Option<Entry<'a>>,
    pub background: Option<Background>,
}

impl<'a> Heading<'a> {
    pub(super) fn read(source: &'a Source) -> Result<Self, Problem> {
        let mut heading = Self { extends: None, background: None };
        for entry in source.entries() {
            match entry.identify("theme setting", &SETTINGS)? {
                Setting::Extends => heading.extends = Some(entry),
                Setting::Background => heading.background = Some(background(entry)?),
                _ => {}
            }
        }
        Ok(heading)
    }
}

impl Definition {
    pub(super) fn blank(background: Background) -> Self {
        Self { background, min_contrast: DEFAULT_CONTRAST, inks: Default::default(), papers: Default::default() }
    }

    /// Lays a file over this definition.
    pub(super) fn overlaid(mut self, source: &Source) -> Result<Self, Problem> {
        for entry in source.entries() {
            match entry.identify("theme setting", &SETTINGS)? {
                Setting::Extends => {}
                Setting::Background => self.background = background(entry)?,
                Setting::MinContrast => self.min_contrast = contrast(entry)?,
                Setting::Ink => {
                    for ink in entry.entries()? {
                        self.inks[roles::ink_index(ink.identify("ink", &INKS)?)] = ink.list(Look::parse_ink)?;
                    }
                }
                Setting::Paper => {
                    for paper in entry.entries()? {
                        let index = roles::paper_index(paper.identify("paper", &PAPERS[1..])?);
                        self.papers[index] = paper.list(Look::parse_paper)?;
                    }
                }
            }
        }
        Ok(self)
    }

    /// For each ink and paper, the first look that `depth` can show. Failing that, `fallback`'s first, rounded.
    pub(super) fn looks(&self, depth: ColourDepth, fallback: &Self) -> ([Look; INKS.len()], [Look; PAPERS.len()]) {
        let pick = |own: &[Look], fallback: &[Look]| {
            // A look meant for 16 colours is no better at 256 than the rounded original.
            let is_for_16 = |look: &Look| depth == ColourDepth::Indexed256 && look.fits(ColourDepth::Basic16);
            let fitting = own.iter().find(|look| look.fits(depth)).filter(|look| !is_for_16(look));
            fitting.or(fallback.first()).map_or_else(Look::default, |look| look.reduced(depth))
        };
        (
            array::from_fn(|index| pick(&self.inks[index], &fallback.inks[index])),
            array::from_fn(|index| pick(&self.papers[index], &fallback.papers[index])),
        )
    }
}

fn background(entry: Entry) -> Result<Background, Problem> {
    entry.choice("background", &[("dark", Background::Dark), ("light", Background::Light)])
}

fn contrast(entry: Entry) -> Result<f32, Problem> {
    let number = entry.item.as_float().or(entry.item.as_integer().map(|whole| whole as f64));
    let ratio = number.filter(|ratio| (1.0..=21.0).contains(ratio));
    ratio.map(|ratio| ratio as f32).ok_or_else(|| entry.expected("a number from 1 to 21"))
}
