//! The terminal's side of the line: what vt100 leaves to its user, such as queries, modes and the clipboard.

use std::collections::BTreeSet;
use std::num::NonZeroU16;

use base64::prelude::{BASE64_STANDARD, Engine};
use vt100::{Callbacks, MouseProtocolEncoding, MouseProtocolMode};

const AUTOWRAP: u16 = 7;
const SYNCHRONIZED_OUTPUT: u16 = 2026;

/// By default a plain dark xterm of 80x24.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct TerminalOptions {
    pub(super) columns: u16,
    pub(super) rows: u16,
    pub(super) silent: bool,
    light: bool,
    kitty_keyboard: bool,
}

impl Default for TerminalOptions {
    fn default() -> Self {
        Self::sized(80, 24)
    }
}

impl TerminalOptions {
    pub fn sized(columns: u16, rows: u16) -> Self {
        Self { columns, rows, silent: false, light: false, kitty_keyboard: false }
    }

    pub fn light(self) -> Self {
        Self { light: true, ..self }
    }

    /// Answers no query, or late: when the test calls [`Terminal::answer_queries`](super::Terminal::answer_queries).
    pub fn silent(self) -> Self {
        Self { silent: true, ..self }
    }

    /// Says that it has the kitty keyboard protocol.
    pub fn kitty_keyboard(self) -> Self {
        Self { kitty_keyboard: true, ..self }
    }
}

/// All that a program must put back before it leaves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Modes {
    pub alternate_screen: bool,
    pub bracketed_paste: bool,
    pub mouse: bool,
    pub mouse_encoding: bool,
    pub hidden_cursor: bool,
    pub cursor_style: String,
    pub application_keys: bool,
    /// The stack of flags of the kitty keyboard protocol.
    pub keyboard_flags: Vec<u16>,
    pub modify_other_keys: u16,
    /// The other private modes that are not at their default, such as 1004 for focus events.
    pub others: BTreeSet<u16>,
    pub termios: String,
}

impl Modes {
    pub fn is_raw(&self) -> bool {
        !self.termios.contains("ICANON")
    }
}

pub(super) struct Emulator {
    parser: vt100::Parser<Extras>,
    pub raw: Vec<u8>,
    /// When `raw` reached each length.
    pub arrivals: Vec<(usize, std::time::Instant)>,
}

#[derive(Default)]
pub(super) struct Extras {
    pub options: TerminalOptions,
    pub answers: String,
    pub title: String,
    pub clipboard: Option<String>,
    pub bells: usize,
    /// What stays on show while a synchronized frame is drawn, so that no test sees half of one.
    last_frame: Option<vt100::Screen>,
    keyboard_flags: Vec<u16>,
    modify_other_keys: u16,
    other_modes: BTreeSet<u16>,
}

impl Emulator {
    pub fn new(options: TerminalOptions) -> Self {
        let extras = Extras { options, ..Extras::default() };
        let parser = vt100::Parser::new_with_callbacks(length(options.rows), length(options.columns), 0, extras);
        Self { parser, raw: Vec::new(), arrivals: Vec::new() }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.raw.extend(bytes);
        self.arrivals.push((self.raw.len(), std::time::Instant::now()));
        self.parser.process(bytes);
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        self.parser.screen_mut().set_size(length(rows), length(columns));
    }

    pub fn extras(&mut self) -> &mut Extras {
        self.parser.callbacks_mut()
    }

    pub fn shown(&self) -> &vt100::Screen {
        self.parser.callbacks().last_frame.as_ref().unwrap_or(self.parser.screen())
    }

    pub fn modes(&self, termios: String) -> Modes {
        let (screen, extras) = (self.parser.screen(), self.parser.callbacks());
        Modes {
            alternate_screen: screen.alternate_screen(),
            bracketed_paste: screen.bracketed_paste(),
            mouse: screen.mouse_protocol_mode() != MouseProtocolMode::None,
            mouse_encoding: screen.mouse_protocol_encoding() != MouseProtocolEncoding::Default,
            hidden_cursor: screen.hide_cursor(),
            cursor_style: format!("{:?}", screen.cursor_style()),
            application_keys: screen.application_cursor() || screen.application_keypad(),
            keyboard_flags: extras.keyboard_flags.clone(),
            modify_other_keys: extras.modify_other_keys,
            others: extras.other_modes.clone(),
            termios,
        }
    }
}

fn length(cells: u16) -> NonZeroU16 {
    NonZeroU16::new(cells).expect("a terminal has at least one cell")
}

impl Extras {
    fn set_mode(&mut self, screen: &vt100::Screen, mode: u16, on: bool) {
        if mode == SYNCHRONIZED_OUTPUT {
            self.last_frame = on.then(|| self.last_frame.take().unwrap_or_else(|| screen.clone()));
        }
        if on == (mode == AUTOWRAP) {
            self.other_modes.remove(&mode);
        } else {
            self.other_modes.insert(mode);
        }
    }
}

impl Callbacks for Extras {
    fn audible_bell(&mut self, _: &mut vt100::Screen) {
        self.bells += 1;
    }

    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        self.title = String::from_utf8_lossy(title).into();
    }

    fn copy_to_clipboard(&mut self, _: &mut vt100::Screen, _: &[u8], data: &[u8]) {
        self.clipboard = BASE64_STANDARD.decode(data).ok().map(|bytes| String::from_utf8_lossy(&bytes).into());
    }

    fn unhandled_csi(
        &mut self,
        screen: &mut vt100::Screen,
        lead: Option<u8>,
        _: Option<u8>,
        params: &[&[u16]],
        last: char,
    ) {
        let param = |index: usize| params.get(index).map_or(0, |param| param[0]);
        match (lead, last) {
            (None, 'c') => self.answers += "\x1b[?62;22c",
            (None, 'n') if param(0) == 5 => self.answers += "\x1b[0n",
            (None, 'n') if param(0) == 6 => {
                let (row, column) = screen.cursor_position();
                self.answers += &format!("\x1b[{};{}R", row + 1, column + 1);
            }
            (Some(b'?'), 'u') if self.options.kitty_keyboard => {
                self.answers += &format!("\x1b[?{}u", self.keyboard_flags.last().unwrap_or(&0));
            }
            (Some(b'>'), 'u') => self.keyboard_flags.push(param(0)),
            (Some(b'<'), 'u') => {
                self.keyboard_flags.truncate(self.keyboard_flags.len().saturating_sub(param(0).max(1).into()));
            }
            (Some(b'>'), 'm') if param(0) == 4 => self.modify_other_keys = param(1),
            (Some(b'?'), 'h' | 'l') => params.iter().for_each(|mode| self.set_mode(screen, mode[0], last == 'h')),
            _ => {}
        }
    }

    fn unhandled_osc(&mut self, screen: &mut vt100::Screen, params: &[&[u8]]) {
        let (ink, paper) = if self.options.light { ("1111", "ffff") } else { ("dddd", "1111") };
        match params {
            [b"10", b"?"] => self.answers += &format!("\x1b]10;rgb:{ink}/{ink}/{ink}\x1b\\"),
            [b"11", b"?"] => self.answers += &format!("\x1b]11;rgb:{paper}/{paper}/{paper}\x1b\\"),
            // vt100 passes a title on only if it has no semicolon.
            [b"0" | b"2", title @ ..] => self.set_window_title(screen, &title.join(&b';')),
            _ => {}
        }
    }
}
