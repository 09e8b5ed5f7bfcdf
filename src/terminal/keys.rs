//! The terminal's input, with the few things mended that crossterm hands over in pieces.

use std::collections::VecDeque;
use std::time::Duration;

use crossterm::event::{self, EventStream, KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use futures_util::StreamExt;
use futures_util::stream::{SelectAll, select_all};
use tokio::time::{Instant, timeout_at};

use crate::config::Background;
use crate::ui::Event;

/// Over a network, the rest of a sequence can come this long after its escape byte.
const REMOTE_PATIENCE: Duration = Duration::from_millis(100);
/// Otherwise it has already come: crossterm reads two escape bytes as Esc, and the rest of the second's sequence as text.
const LOCAL_PATIENCE: Duration = Duration::from_millis(5);
/// Given no time at all, crossterm does not look at what it has parsed.
const GLANCE: Duration = Duration::from_micros(20);
const LONGEST_BURST: usize = 256;
const LONGEST_SEQUENCE: usize = 64;
/// The letters of other layouts, and those that their keys have on the Latin one: Russian, Ukrainian and Belarusian,
/// then Greek, Hebrew and Korean.
const LAYOUTS: [(&str, &str); 4] = [
    ("йцукенгшщзфывапролдячсмитьіў", "qwertyuiopasdfghjklzxcvbnmso"),
    ("ςερτυθιοπασδφγηξκλζχψωβνμ", "wertyuiopasdfghjklzxcvbnm"),
    ("קראטוןםפשדגכעיחלךזסבהנמצ", "ertyuiopasdfghjklzxcvbnm"),
    ("ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ", "qwertyuiopasdfghjklzxcvbnm"),
];

pub struct Keys {
    /// The wrapper polls it only once it has been woken. Any other poll spins on a lock that its thread holds.
    stream: SelectAll<EventStream>,
    mender: Mender,
    patience: Duration,
    escape_until: Instant,
}

impl Keys {
    pub fn new(is_over_ssh: bool) -> Self {
        let patience = if is_over_ssh { REMOTE_PATIENCE } else { LOCAL_PATIENCE };
        Self {
            stream: select_all([EventStream::new()]),
            mender: Mender::default(),
            patience,
            escape_until: Instant::now(),
        }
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
                    self.escape_until = Instant::now() + self.patience;
                    std::iter::once(event).chain(already_read()).for_each(|event| self.mender.take(event));
                }
                Some(_) => return Event::Terminated,
            }
        }
    }
}

/// The stream gives each event only after a trip through its thread, so a burst of keys would cost a frame each.
fn already_read() -> impl Iterator<Item = event::Event> {
    std::iter::from_fn(|| event::poll(GLANCE).ok()?.then(event::read)?.ok()).take(LONGEST_BURST)
}

#[derive(Default)]
struct Mender {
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
    /// The answer ended in an escape, whose backslash is still to come.
    AfterAnswer,
}

impl Mender {
    fn take(&mut self, event: event::Event) {
        let event::Event::Key(key) = event else {
            self.release_escape();
            return self.ready.push_back(Event::Terminal(event));
        };
        let key = with_latin_letter(key);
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
                if key.code == KeyCode::Esc { State::AfterAnswer } else { State::Plain }
            }
            (State::AfterAnswer, Some('\\')) => State::Plain,
            _ => self.begin(key),
        };
    }

    fn begin(&mut self, key: KeyEvent) -> State {
        match key.code {
            // This is how tmux passes on two quick presses.
            KeyCode::Esc if key.modifiers == KeyModifiers::ALT => {
                self.give(KeyCode::Esc.into());
                self.give(KeyCode::Esc.into())
            }
            KeyCode::Esc => State::Escape,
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

/// A shortcut belongs to the key, whatever the layout. Ctrl and Alt together may be AltGr, which types.
fn with_latin_letter(key: KeyEvent) -> KeyEvent {
    let is_shortcut = matches!(key.modifiers - KeyModifiers::SHIFT, KeyModifiers::CONTROL | KeyModifiers::ALT);
    let mut letters = LAYOUTS.iter().flat_map(|(own, latin)| own.chars().zip(latin.chars()));
    let latin = key.code.as_char().filter(|_| is_shortcut).and_then(|typed| letters.find(|(own, _)| *own == typed));
    KeyEvent { code: latin.map_or(key.code, |(_, latin)| KeyCode::Char(latin)), ..key }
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
