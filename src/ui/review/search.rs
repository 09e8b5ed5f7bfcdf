//! Searching all the files of a review.

use regex::{Regex, RegexBuilder};

use super::screen::{Landing, ReviewScreen};
use super::told;
use crate::jobs::review::changes::{Match, Search};
use crate::ui::App;
use crate::ui::widgets::Prompt;

pub struct Found {
    pub pattern: Regex,
    query: String,
    matches: Vec<Match>,
    current: usize,
}

impl Found {
    pub fn label(&self) -> String {
        match self.matches.len() {
            0 => format!("“{:.30}” no match", self.query),
            count => format!("“{:.30}” {} of {count}", self.query, self.current + 1),
        }
    }
}

impl ReviewScreen {
    pub fn ask_for_search(&mut self, app: &mut App) {
        app.open(Prompt::new("Search the changes", |app, query| {
            // A capital asks for the exact case.
            let is_any_case = !query.chars().any(char::is_uppercase);
            let pattern = RegexBuilder::new(&regex::escape(&query)).case_insensitive(is_any_case).build();
            let pattern = pattern.map_err(|_| "That is too long to search for.")?;
            app.with_layer(|screen: &mut Self, app| match query.is_empty() {
                true => screen.found = None,
                false => screen.search(app, query, pattern, true),
            });
            Ok(())
        }));
    }

    /// Brings the matches up to date, and leaves the cursor alone.
    pub fn search_again(&mut self, app: &mut App) {
        if let Some(Found { query, pattern, .. }) = &self.found {
            self.search(app, query.clone(), pattern.clone(), false);
        }
    }

    fn search(&mut self, app: &mut App, query: String, pattern: Regex, is_new: bool) {
        let Some(review) = self.review().cloned() else { return };
        let files = self.files.all.iter().filter_map(|file| file.change.clone()).collect();
        self.is_occupied |= is_new;
        self.job(app, Search(review, files, pattern.clone()), move |screen, app, matches| {
            let matches = told(app, "search", matches).unwrap_or_default();
            if is_new {
                let here = screen.files.current().map(|file| &file.path);
                let current = matches.iter().position(|found| Some(&found.path) == here).unwrap_or(0);
                (screen.found, screen.is_occupied) = (Some(Found { pattern, query, matches, current }), false);
                screen.show_match(app);
            } else if let Some(found) = screen.found.as_mut().filter(|found| found.query == query) {
                found.current = found.current.min(matches.len().saturating_sub(1));
                found.matches = matches;
            }
        });
    }

    pub fn go_to_match(&mut self, app: &mut App, is_forward: bool) {
        let Some(found) = &mut self.found else { return self.go_to_hunk(app, is_forward) };
        let count = found.matches.len().max(1);
        found.current = (found.current + if is_forward { 1 } else { count - 1 }) % count;
        self.show_match(app);
    }

    fn show_match(&mut self, app: &mut App) {
        if let Some(found) = self.found.as_ref().and_then(|found| found.matches.get(found.current)) {
            self.choose(app, self.files.position(&found.path), Landing::Line(found.side, found.number));
        }
    }
}
