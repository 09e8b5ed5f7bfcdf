//! Large pastes, each of which stands in the visible text as one private-use character.
//!
//! So a chip is moved over, cut and undone like any other character, and no typed label can be taken for one. Text
//! from outside that holds such a character is itself put in a chip.

use std::ops::{Range, RangeInclusive};

/// The upper half of the last private-use plane. Icon fonts use the lower planes and the lower half.
const STAND_INS: RangeInclusive<char> = '\u{108000}'..='\u{10fffd}';

#[derive(Default)]
pub struct Chips(Vec<Chip>);

struct Chip {
    label: String,
    text: String,
}

pub fn is_chip(character: char) -> bool {
    STAND_INS.contains(&character)
}

impl Chips {
    /// Returns what stands for the text: a chip, or the text itself once all 32,766 stand-ins are taken.
    pub fn add(&mut self, text: String) -> String {
        let Some(stand_in) = STAND_INS.clone().nth(self.0.len()) else { return text.replace(is_chip, "\u{fffd}") };
        self.0.push(Chip { label: label(&text), text });
        stand_in.into()
    }

    pub fn label(&self, grapheme: &str) -> Option<&str> {
        grapheme.chars().find_map(|character| self.get(character)).map(|chip| chip.label.as_str())
    }

    pub fn expand(&self, visible: &str) -> String {
        let mut text = String::with_capacity(visible.len());
        for character in visible.chars() {
            match self.get(character) {
                Some(chip) => text.push_str(&chip.text),
                None => text.push(character),
            }
        }
        text
    }

    /// The place and text of the chip before the cursor, or else of the one after it.
    pub fn beside(&self, visible: &str, cursor: usize) -> Option<(Range<usize>, &str)> {
        let before = visible[..cursor].char_indices().next_back();
        let after = visible[cursor..].chars().next().map(|character| (cursor, character));
        before.into_iter().chain(after).find_map(|(start, character)| {
            self.get(character).map(|chip| (start..start + character.len_utf8(), chip.text.as_str()))
        })
    }

    /// Frees every chip that is not in `visible`, and returns it with the chips' new stand-ins.
    pub fn keep_only(&mut self, visible: &str) -> String {
        let old = std::mem::take(self);
        let mut kept = String::with_capacity(visible.len());
        for character in visible.chars() {
            match old.get(character) {
                Some(chip) => kept.push_str(&self.add(chip.text.clone())),
                None => kept.push(character),
            }
        }
        kept
    }

    fn get(&self, character: char) -> Option<&Chip> {
        self.0.get((character as usize).checked_sub(*STAND_INS.start() as usize)?)
    }
}

fn label(text: &str) -> String {
    let line_feeds = text.bytes().filter(|&byte| byte == b'\n').count();
    match line_feeds + usize::from(!text.ends_with('\n')) {
        1 => match text.chars().count() {
            1 => "[Pasted 1 character]".to_owned(),
            characters => format!("[Pasted {} characters]", with_commas(characters)),
        },
        lines => format!("[Pasted {} lines]", with_commas(lines)),
    }
}

fn with_commas(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}
