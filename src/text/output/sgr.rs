//! The escape sequence that sets colours and emphasis: Select Graphic Rendition.

use vte::Params;

use crate::text::{Ink, Paper, Style, TerminalColour};

pub(super) fn apply(style: &mut Style, parameters: &Params) {
    let mut parameters = parameters.iter();
    let indexed = |index: u16| TerminalColour::Indexed(index as u8);
    while let Some([code, details @ ..]) = parameters.next() {
        match *code {
            0 => *style = Style::default(),
            1 => style.bold = true,
            2 if style.ink == Ink::Text => style.ink = Ink::Muted,
            3 => style.italic = true,
            4 => style.underline = details != [0],
            9 => style.strike = true,
            22 if style.ink == Ink::Muted => (style.bold, style.ink) = (false, Ink::Text),
            22 => style.bold = false,
            23 => style.italic = false,
            24 => style.underline = false,
            29 => style.strike = false,
            30..=37 => style.ink = Ink::Terminal(indexed(code - 30)),
            39 => style.ink = Ink::Text,
            40..=47 => style.paper = Paper::Terminal(indexed(code - 40)),
            49 => style.paper = Paper::None,
            90..=97 => style.ink = Ink::Terminal(indexed(code - 90 + 8)),
            100..=107 => style.paper = Paper::Terminal(indexed(code - 100 + 8)),
            // The colour of an underline, 58, is read only to get past its numbers.
            38 | 48 | 58 => {
                let colour = match *details {
                    [] => extended_colour(parameters.by_ref().flatten().copied()),
                    [2, _colour_space, red, green, blue] => extended_colour([2, red, green, blue].into_iter()),
                    _ => extended_colour(details.iter().copied()),
                };
                match (code, colour) {
                    (38, Some(colour)) => style.ink = Ink::Terminal(colour),
                    (48, Some(colour)) => style.paper = Paper::Terminal(colour),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

fn extended_colour(mut numbers: impl Iterator<Item = u16>) -> Option<TerminalColour> {
    let mut next = || u8::try_from(numbers.next()?).ok();
    match next()? {
        2 => Some(TerminalColour::Rgb(next()?, next()?, next()?)),
        5 => Some(TerminalColour::Indexed(next()?)),
        _ => None,
    }
}
