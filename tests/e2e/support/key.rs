//! Keys and mouse events, as the bytes that an xterm sends.

use std::borrow::Cow;

use super::Position;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key(pub(super) Cow<'static, str>);

impl Key {
    pub const ENTER: Self = Self::fixed("\r");
    pub const SHIFT_ENTER: Self = Self::fixed("\x1b[13;2u");
    pub const ALT_ENTER: Self = Self::fixed("\x1b\r");
    pub const ESC: Self = Self::fixed("\x1b");
    pub const TAB: Self = Self::fixed("\t");
    pub const SHIFT_TAB: Self = Self::fixed("\x1b[Z");
    pub const BACKSPACE: Self = Self::fixed("\x7f");
    pub const DELETE: Self = Self::fixed("\x1b[3~");
    pub const UP: Self = Self::fixed("\x1b[A");
    pub const DOWN: Self = Self::fixed("\x1b[B");
    pub const RIGHT: Self = Self::fixed("\x1b[C");
    pub const LEFT: Self = Self::fixed("\x1b[D");
    pub const HOME: Self = Self::fixed("\x1b[H");
    pub const END: Self = Self::fixed("\x1b[F");
    pub const PAGE_UP: Self = Self::fixed("\x1b[5~");
    pub const PAGE_DOWN: Self = Self::fixed("\x1b[6~");
    pub const CTRL_HOME: Self = Self::fixed("\x1b[1;5H");
    pub const CTRL_END: Self = Self::fixed("\x1b[1;5F");
    pub const FOCUS_GAINED: Self = Self::fixed("\x1b[I");
    pub const FOCUS_LOST: Self = Self::fixed("\x1b[O");

    const fn fixed(bytes: &'static str) -> Self {
        Self(Cow::Borrowed(bytes))
    }

    pub fn ctrl(letter: char) -> Self {
        Self(char::from(letter as u8 & 0x1f).to_string().into())
    }

    pub fn alt(character: char) -> Self {
        Self(format!("\x1b{character}").into())
    }

    /// F1 to F12.
    pub fn function(number: usize) -> Self {
        let codes = ["OP", "OQ", "OR", "OS", "[15~", "[17~", "[18~", "[19~", "[20~", "[21~", "[23~", "[24~"];
        Self(format!("\x1b{}", codes[number - 1]).into())
    }

    /// This and the next two modify an arrow, Home, End, Delete or a Page key.
    pub fn with_shift(self) -> Self {
        self.modified(2)
    }

    pub fn with_alt(self) -> Self {
        self.modified(3)
    }

    pub fn with_ctrl(self) -> Self {
        self.modified(5)
    }

    fn modified(self, modifier: u8) -> Self {
        let sequence = self.0.strip_prefix("\x1b[").expect("a key that is sent as a control sequence");
        let (number, last) = sequence.split_at(sequence.len() - 1);
        Self(format!("\x1b[{};{modifier}{last}", if number.is_empty() { "1" } else { number }).into())
    }

    pub fn wheel_up(at: Position) -> Self {
        Self::mouse(64, at, 'M')
    }

    pub fn wheel_down(at: Position) -> Self {
        Self::mouse(65, at, 'M')
    }

    pub fn mouse_down(at: Position) -> Self {
        Self::mouse(0, at, 'M')
    }

    pub fn mouse_drag(to: Position) -> Self {
        Self::mouse(32, to, 'M')
    }

    pub fn mouse_up(at: Position) -> Self {
        Self::mouse(0, at, 'm')
    }

    pub fn click(at: Position) -> Self {
        Self(Self::mouse_down(at).0 + Self::mouse_up(at).0)
    }

    fn mouse(button: u8, at: Position, last: char) -> Self {
        Self(format!("\x1b[<{button};{};{}{last}", at.column + 1, at.row + 1).into())
    }
}
