//! Colours: reading them, fitting them to a terminal with fewer, and keeping them readable.

use std::array;

use ratatui::style::Color;

use super::ColourDepth;
use crate::config::names;
use crate::text::TerminalColour;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Colour {
    /// The terminal's own foreground or background.
    #[default]
    Default,
    Indexed(u8),
    Rgb(Rgb),
}

pub(super) type Rgb = [u8; 3];

pub(super) const BLACK: Rgb = [0; 3];
pub(super) const WHITE: Rgb = [255; 3];

/// The 16 colours that the terminal's user sets, by number.
pub(super) const BASIC: [(&str, Color); 16] = [
    ("black", Color::Black),
    ("red", Color::Red),
    ("green", Color::Green),
    ("yellow", Color::Yellow),
    ("blue", Color::Blue),
    ("magenta", Color::Magenta),
    ("cyan", Color::Cyan),
    ("white", Color::Gray),
    ("bright-black", Color::DarkGray),
    ("bright-red", Color::LightRed),
    ("bright-green", Color::LightGreen),
    ("bright-yellow", Color::LightYellow),
    ("bright-blue", Color::LightBlue),
    ("bright-magenta", Color::LightMagenta),
    ("bright-cyan", Color::LightCyan),
    ("bright-white", Color::White),
];

/// Colours 16 to 231 are a cube with these levels on each axis. The 24 after them are greys.
const CUBE_LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
const FIRST_CUBE: u8 = 16;
const FIRST_GREY: u8 = 232;
/// A colour whose channels differ by less than this has no hue worth keeping.
const GREY_SPREAD: u8 = 48;
/// How many steps lead from an ink to black or white.
const BLEND_STEPS: u16 = 16;

impl Colour {
    /// Reads `#rrggbb`, `#rgb`, a number up to 255, one of the 16 names, or `default`.
    pub(super) fn parse(word: &str) -> Result<Self, String> {
        let malformed = || format!("{word:?} is not a colour. Write \"#rrggbb\", a number up to 255, or a name.");
        if let Some(hex) = word.strip_prefix('#') {
            let digits: Option<Vec<u8>> = hex.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect();
            return match digits.as_deref() {
                Some(digits @ [_, _, _]) => Ok(Self::Rgb(array::from_fn(|at| digits[at] * 17))),
                Some(digits @ [_, _, _, _, _, _]) => {
                    Ok(Self::Rgb(array::from_fn(|at| digits[2 * at] * 16 + digits[2 * at + 1])))
                }
                _ => Err(malformed()),
            };
        }
        if word.contains(char::is_numeric) {
            return word.parse().map(Self::Indexed).map_err(|_| malformed());
        }
        let basic = BASIC.iter().zip(0..).map(|((name, _), index)| (*name, Self::Indexed(index)));
        names::choose("colour", word, &[("default", Self::Default)].into_iter().chain(basic).collect::<Vec<_>>())
    }

    pub(super) fn fits(self, depth: ColourDepth) -> bool {
        depth
            >= match self {
                Self::Default => ColourDepth::None,
                Self::Indexed(..FIRST_CUBE) => ColourDepth::Basic16,
                Self::Indexed(_) => ColourDepth::Indexed256,
                Self::Rgb(_) => ColourDepth::True,
            }
    }

    /// The nearest colour that a terminal of this depth has.
    pub(super) fn reduced(self, depth: ColourDepth) -> Self {
        match (self.rgb(), depth) {
            _ if self.fits(depth) => self,
            (Some(rgb), ColourDepth::Indexed256) => nearest_of_256(rgb),
            (Some(rgb), ColourDepth::Basic16) => basic_hue(rgb),
            _ => Self::Default,
        }
    }

    /// This ink, moved towards white or black just far enough to have `minimum` contrast with `paper`.
    pub(super) fn readable_on(self, paper: Self, minimum: f32, depth: ColourDepth) -> Self {
        let Some(paper) = paper.rgb() else { return self };
        let (limit, plain) =
            if contrast(WHITE, paper) > contrast(BLACK, paper) { (WHITE, [228; 3]) } else { (BLACK, [38; 3]) };
        // The terminal's own foreground was chosen for its own background, and may be anything.
        let Some(ink) = (if self == Self::Default { Some(plain) } else { self.rgb() }) else { return self };
        (0..BLEND_STEPS)
            .map(|step| Self::Rgb(blend(ink, limit, step)).reduced(depth))
            .find(|blended| blended.rgb().is_some_and(|rgb| contrast(rgb, paper) >= minimum))
            .unwrap_or_else(|| Self::Rgb(limit).reduced(depth))
    }

    /// `None` for the colours that only the terminal knows.
    pub(super) fn rgb(self) -> Option<Rgb> {
        match self {
            Self::Default | Self::Indexed(..FIRST_CUBE) => None,
            Self::Indexed(index @ FIRST_GREY..) => Some([8 + 10 * (index - FIRST_GREY); 3]),
            Self::Indexed(index) => {
                Some([36, 6, 1].map(|unit| CUBE_LEVELS[usize::from(index - FIRST_CUBE) / unit % 6]))
            }
            Self::Rgb(rgb) => Some(rgb),
        }
    }
}

impl From<TerminalColour> for Colour {
    fn from(colour: TerminalColour) -> Self {
        match colour {
            TerminalColour::Indexed(index) => Self::Indexed(index),
            TerminalColour::Rgb(red, green, blue) => Self::Rgb([red, green, blue]),
        }
    }
}

impl From<Colour> for Color {
    fn from(colour: Colour) -> Self {
        match colour {
            Colour::Default => Self::Reset,
            Colour::Indexed(index) => BASIC.get(usize::from(index)).map_or(Self::Indexed(index), |(_, basic)| *basic),
            Colour::Rgb([red, green, blue]) => Self::Rgb(red, green, blue),
        }
    }
}

/// The contrast ratio of WCAG 2, from 1 to 21.
pub(super) fn contrast(one: Rgb, other: Rgb) -> f32 {
    let ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05);
    ratio.max(ratio.recip())
}

fn luminance(rgb: Rgb) -> f32 {
    let [red, green, blue] = rgb
        .map(|channel| f32::from(channel) / 255.0)
        .map(|level| if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) });
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

fn blend(from: Rgb, to: Rgb, step: u16) -> Rgb {
    array::from_fn(|at| ((u16::from(from[at]) * (BLEND_STEPS - step) + u16::from(to[at]) * step) / BLEND_STEPS) as u8)
}

fn nearest_of_256(rgb: Rgb) -> Colour {
    let level = |channel: u8| (0..6).min_by_key(|&at| CUBE_LEVELS[usize::from(at)].abs_diff(channel)).unwrap_or(0_u8);
    let [red, green, blue] = rgb.map(level);
    let cube = Colour::Indexed(FIRST_CUBE + 36 * red + 6 * green + blue);
    let mean = rgb.map(u16::from).iter().sum::<u16>() / 3;
    let grey = Colour::Indexed(FIRST_GREY + (mean.saturating_sub(3) / 10).min(23) as u8);
    std::cmp::min_by_key(cube, grey, |colour| {
        colour.rgb().map(|near| near.iter().zip(rgb).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>())
    })
}

/// Keeps the hue, which carries the meaning. A grey becomes plain text, since black or white could vanish.
fn basic_hue([red, green, blue]: Rgb) -> Colour {
    let (least, most) = (red.min(green).min(blue), red.max(green).max(blue));
    if most - least < GREY_SPREAD {
        return Colour::Default;
    }
    let strong = |channel| u8::from(channel > least.midpoint(most));
    match strong(red) | strong(green) << 1 | strong(blue) << 2 {
        // Plain blue is too dark to read on black in many palettes.
        4 => Colour::Indexed(12),
        hue => Colour::Indexed(hue),
    }
}
