//! What the terminal can show, and what it shows it on.

use std::env;

use super::colour::{self, BLACK, WHITE};

/// From the fewest colours to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColourDepth {
    None,
    Basic16,
    Indexed256,
    True,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Background {
    #[default]
    Dark,
    Light,
}

/// Parts of `TERM` that imply true colour. SSH passes `TERM` on, but not `COLORTERM`.
const TRUE_COLOUR_TERMS: [&str; 7] = ["direct", "truecolor", "alacritty", "foot", "ghostty", "kitty", "wezterm"];

impl ColourDepth {
    pub fn detect() -> Self {
        let [no_color, colorterm, term] = ["NO_COLOR", "COLORTERM", "TERM"].map(variable);
        Self::from_variables(&no_color, &colorterm, &term)
    }

    fn from_variables(no_color: &str, colorterm: &str, term: &str) -> Self {
        if !no_color.is_empty() || matches!(term, "dumb" | "vt100" | "vt102" | "vt220") {
            Self::None
        } else if matches!(colorterm, "truecolor" | "24bit") || TRUE_COLOUR_TERMS.iter().any(|part| term.contains(part))
        {
            Self::True
        } else if term.contains("256") {
            Self::Indexed256
        } else {
            Self::Basic16
        }
    }
}

impl Background {
    /// Light if black text reads better on it than white.
    pub fn of_rgb(red: u8, green: u8, blue: u8) -> Self {
        let rgb = [red, green, blue];
        if colour::contrast(BLACK, rgb) > colour::contrast(WHITE, rgb) { Self::Light } else { Self::Dark }
    }

    /// A guess for the first frame, until the terminal says what its background is.
    pub fn from_environment() -> Self {
        Self::from_colorfgbg(&variable("COLORFGBG"))
    }

    /// The last field is the background's number among the 16 colours.
    fn from_colorfgbg(value: &str) -> Self {
        match value.rsplit(';').next().and_then(|number| number.parse().ok()) {
            Some(7 | 9..=15_u8) => Self::Light,
            _ => Self::Dark,
        }
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depth_follows_the_environment() {
        for (no_color, colorterm, term, depth) in [
            ("1", "truecolor", "xterm-kitty", ColourDepth::None),
            ("", "truecolor", "dumb", ColourDepth::None),
            ("", "truecolor", "tmux-256color", ColourDepth::True),
            ("", "", "xterm-ghostty", ColourDepth::True),
            ("", "", "screen-256color", ColourDepth::Indexed256),
            ("", "", "linux", ColourDepth::Basic16),
        ] {
            assert_eq!(ColourDepth::from_variables(no_color, colorterm, term), depth, "{term}");
        }
    }

    #[test]
    fn a_background_is_dark_unless_known_to_be_light() {
        use Background::{Dark, Light};
        let guesses = ["0;15", "0;default;7", "15;0", "default;default", ""].map(Background::from_colorfgbg);
        assert_eq!(guesses, [Light, Light, Dark, Dark, Dark]);
        assert_eq!([Background::of_rgb(253, 246, 227), Background::of_rgb(0, 0, 255)], [Light, Dark]);
    }
}
