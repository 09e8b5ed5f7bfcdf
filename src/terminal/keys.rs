//! The terminal's input, with the few things mended that crossterm hands over in pieces.

use std::collections::VecDeque;
use std::time::Duration;

use crossterm::event::{self, EventStream, KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use futures_util::StreamExt;
use tokio::time::{Instant, timeout_at};

use crate::config::Background;
use crate::ui::Event;

/// Over a network, the rest of a sequence can come this long after its escape byte.
const ESCAPE_PATIENCE: Duration = Duration::from_millis(80);
const LONGEST_SEQUENCE: usize = 64;
/// The keys of the Russian layout, and the letters that they have on the Latin one.
const CYRILLIC: (&str, &str) = ("йцукенгшщзфывапролдячсмить", "qwertyuiopasdfghjklzxcvbnm");

pub struct Keys {
    stream: EventStream,
    mender: Mender,
    escape_until: Instant,
}

impl Keys {
    pub fn new(is_over_ssh: bool) -> Self {
        let mender = Mender { holds_escape: is_over_ssh, ..Mender::default() };
        Self { stream: EventStream::new(), mender, escape_until: Instant::now() }
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Event {
        loop {
            if let Some(event) = self.mender.ready.pop_front() {
                return event;
            }
            let next = match self.mender.state {
                State::Escape => timeout_at(self.escape_until, self.stream.next()).await.ok(),
                _ => Some(self.stream.next().await),
            };
            match next {
                None => self.mender.release_escape(),
                Some(Some(Ok(event))) => {
                    self.escape_until = Instant::now() + ESCAPE_PATIENCE;
                    self.mender.take(event);
                }
                Some(_) => return Event::Terminated,
            }
        }
    }
}

#[derive(Default)]
struct Mender {
    holds_escape: bool,
    state: State,
    ready: VecDeque<Event>,
}

#[derive(Default)]
enum State {
    #[default]
    Plain,
    Escape,
    /// What has followed an escape and `[`.
    Control(String),
    /// What has followed an escape and `]`: the answer about the background, which arrives as keys.
    Answer(String),
}

impl Mender {
    fn take(&mut self, event: event::Event) {
        let event::Event::Key(mut key) = event else {
            self.release_escape();
            return self.ready.push_back(Event::Terminal(event));
        };
        if let (KeyCode::Char(letter), true) = (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            let latin = CYRILLIC.0.chars().zip(CYRILLIC.1.chars()).find(|(cyrillic, _)| *cyrillic == letter);
            key.code = latin.map_or(key.code, |(_, latin)| KeyCode::Char(latin));
        }
        let typed = key.code.as_char().filter(|_| key.modifiers.difference(KeyModifiers::SHIFT).is_empty());
        self.state = match (std::mem::take(&mut self.state), typed) {
            (State::Escape, Some('[')) => State::Control(String::new()),
            (State::Escape, Some(']')) => State::Answer(String::new()),
            (State::Escape, _) if key.code == KeyCode::Enter => {
                self.give(KeyEvent::new(KeyCode::Enter, KeyModifiers::ALT))
            }
            (State::Escape, _) => {
                self.give(KeyCode::Esc.into());
                self.begin(key)
            }
            (State::Control(sequence), Some(last @ '@'..='~')) => {
                self.ready.extend(control_event(&sequence, last).map(Event::Terminal));
                State::Plain
            }
            (State::Control(sequence), Some(next)) if sequence.len() < LONGEST_SEQUENCE => {
                State::Control(format!("{sequence}{next}"))
            }
            (State::Answer(answer), Some(next)) if may_be_answer(&format!("{answer}{next}")) => {
                State::Answer(format!("{answer}{next}"))
            }
            (State::Answer(answer), None) if answer.starts_with("11;") => {
                self.ready.extend(background(&answer).map(Event::Background));
                State::Plain
            }
            _ => self.begin(key),
        };
    }

    fn begin(&mut self, key: KeyEvent) -> State {
        match key.code {
            KeyCode::Esc if self.holds_escape => State::Escape,
            KeyCode::Char(']') if key.modifiers == KeyModifiers::ALT => State::Answer(String::new()),
            _ => self.give(key),
        }
    }

    fn give(&mut self, key: KeyEvent) -> State {
        self.ready.push_back(Event::Terminal(event::Event::Key(key)));
        State::Plain
    }

    fn release_escape(&mut self) {
        if matches!(self.state, State::Escape) {
            self.state = self.give(KeyCode::Esc.into());
        }
    }
}

/// Only the wheel and the arrows are recovered. Any other split sequence is dropped, and types nothing.
fn control_event(parameters: &str, last: char) -> Option<event::Event> {
    let wheel = |kind| event::Event::Mouse(MouseEvent { kind, column: 0, row: 0, modifiers: KeyModifiers::NONE });
    Some(match (parameters.split(';').next()?, last) {
        ("<64", 'M') => wheel(MouseEventKind::ScrollUp),
        ("<65", 'M') => wheel(MouseEventKind::ScrollDown),
        ("", 'A') => event::Event::Key(KeyCode::Up.into()),
        ("", 'B') => event::Event::Key(KeyCode::Down.into()),
        ("", 'C') => event::Event::Key(KeyCode::Right.into()),
        ("", 'D') => event::Event::Key(KeyCode::Left.into()),
        _ => return None,
    })
}

fn may_be_answer(text: &str) -> bool {
    "11;".starts_with(text) || text.starts_with("11;") && text.len() < LONGEST_SEQUENCE
}

/// From `11;rgb:RRRR/GGGG/BBBB`, where each part has one to four digits.
fn background(answer: &str) -> Option<Background> {
    let mut channels =
        answer.split_once(':')?.1.split('/').map(|digits| u8::from_str_radix(digits.repeat(2).get(..2)?, 16).ok());
    Some(Background::of_rgb(channels.next()??, channels.next()??, channels.next()??))
}
