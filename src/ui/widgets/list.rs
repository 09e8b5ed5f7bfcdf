//! A list with a fuzzy filter and a chosen row: the inside of every picker and of the palette.

use crossterm::event::{KeyCode, KeyEvent};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use ratatui::layout::Rect;

use super::{Canvas, is_ctrl};
use crate::text::{self, Ink, Paper, Row};

pub struct Item<T> {
    pub value: T,
    pub label: String,
    pub detail: String,
    /// Set against the right edge.
    pub tail: Row,
    /// Other words that find it.
    pub keywords: String,
    /// What is in force now. It is marked, and chosen at first.
    pub is_current: bool,
}

impl<T> Item<T> {
    pub fn new(value: T, label: impl Into<String>) -> Self {
        Self {
            value,
            label: label.into(),
            detail: String::new(),
            tail: Row::new(),
            keywords: String::new(),
            is_current: false,
        }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn tail(self, tail: impl AsRef<str>) -> Self {
        Self { tail: Row::of(tail, Ink::Muted), ..self }
    }

    pub fn keywords(self, keywords: impl Into<String>) -> Self {
        Self { keywords: keywords.into(), ..self }
    }

    pub fn current(self, is_current: bool) -> Self {
        Self { is_current, ..self }
    }
}

pub struct List<T> {
    items: Vec<Item<T>>,
    /// Indices of the items that match, best first.
    shown: Vec<usize>,
    chosen: usize,
    top: usize,
    page: usize,
}

impl<T> List<T> {
    pub fn new(items: Vec<Item<T>>) -> Self {
        let chosen = items.iter().position(|item| item.is_current).unwrap_or(0);
        Self { shown: (0..items.len()).collect(), items, chosen, top: 0, page: 1 }
    }

    pub fn len(&self) -> usize {
        self.shown.len()
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    pub fn position(&self) -> usize {
        self.chosen
    }

    pub fn choose(&mut self, position: usize) {
        self.chosen = position.min(self.len().saturating_sub(1));
    }

    pub fn chosen(&self) -> Option<&T> {
        self.shown.get(self.chosen).map(|&index| &self.items[index].value)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.shown.iter().map(|&index| &self.items[index].value)
    }

    /// Adds items at the end. The list must be filtered again.
    pub fn extend(&mut self, items: Vec<Item<T>>) {
        self.items.extend(items);
    }

    /// The very name comes first, then names that begin so, then fuzzy names, then details that hold the words.
    pub fn filter(&mut self, query: &str) {
        let query = query.trim().to_lowercase();
        let pattern = Pattern::new(&query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT), Vec::new());
        let mut rank = |item: &Item<T>| {
            let label = item.label.trim_start_matches(['/', '$']).to_lowercase();
            let mut names = std::iter::once(label.as_str()).chain(item.keywords.split(' '));
            if query.is_empty() || names.clone().any(|name| name == query) {
                return Some((3, 0));
            }
            if names.any(|name| name.starts_with(&query)) {
                return Some((2, 0));
            }
            let fuzzy = pattern.score(Utf32Str::new(&label, &mut buffer), &mut matcher).map(|score| (1, score));
            fuzzy.or_else(|| {
                (item.keywords.contains(&query) || item.detail.to_lowercase().contains(&query)).then_some((0, 0))
            })
        };
        let mut ranked: Vec<_> =
            self.items.iter().enumerate().filter_map(|(index, item)| Some((rank(item)?, index))).collect();
        ranked.sort_by_key(|&(rank, _)| std::cmp::Reverse(rank));
        self.shown = ranked.into_iter().map(|(_, index)| index).collect();
        self.chosen = 0;
    }

    /// Whether the key was one that moves in a list.
    pub fn key(&mut self, key: KeyEvent) -> bool {
        let count = self.len().max(1);
        let is_plain = key.modifiers.is_empty();
        self.choose(match key.code {
            _ if key.code == KeyCode::Up && is_plain || is_ctrl(key, 'p') => (self.chosen + count - 1) % count,
            _ if key.code == KeyCode::Down && is_plain || is_ctrl(key, 'n') => (self.chosen + 1) % count,
            KeyCode::PageUp => self.chosen.saturating_sub(self.page),
            KeyCode::PageDown => self.chosen + self.page,
            _ => return false,
        });
        true
    }

    pub fn draw(&mut self, area: Rect, canvas: &mut Canvas) {
        let (height, width) = (usize::from(area.height).max(1), usize::from(area.width));
        self.page = height;
        self.top = self
            .top
            .clamp((self.chosen + 1).saturating_sub(height), self.chosen)
            .min(self.len().saturating_sub(height));
        let visible: Vec<&Item<T>> =
            self.shown.iter().skip(self.top).take(height).map(|&index| &self.items[index]).collect();
        let described = visible.iter().filter(|item| !item.detail.is_empty());
        let label_width = described.map(|item| text::width(&item.label) + 2 * usize::from(item.is_current)).max();
        let label_width = label_width.unwrap_or(0).min(width / 2);
        for (y, (position, item)) in (0..area.height).zip((self.top..).zip(visible)) {
            let is_chosen = position == self.chosen;
            let mut row = Row::of(&item.label, if is_chosen { Ink::Accent.bold() } else { Ink::Text.into() });
            if item.is_current {
                row.push(" ✓", Ink::Success);
            }
            if !item.detail.is_empty() {
                row = row.truncated(label_width).padded(label_width + 2).with(&item.detail, Ink::Muted);
            }
            let mut row = row
                .prefixed(Row::of(if is_chosen { "❯ " } else { "  " }, Ink::Accent))
                .with_right(item.tail.clone(), width);
            if is_chosen {
                row.spans.iter_mut().for_each(|span| span.style.paper = Paper::Surface);
                row.fill = Paper::Surface;
            }
            canvas.row(area, y, &row);
        }
    }
}
