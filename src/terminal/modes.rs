//! The terminal's modes: switched on for Quire, and put back on every way out.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Once, OnceLock};

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use rustix::termios::{OptionalActions, QueueSelector, Termios, tcflush, tcgetattr, tcsetattr};

/// Each mode with the sequence that undoes it. A terminal ignores those that it lacks, so nothing is probed.
const MODES: [(&str, &str); 6] = [
    ("\x1b[?1049h", "\x1b[?1049l"), // the alternate screen
    ("\x1b[22;0t", "\x1b[23;0t"),   // a saved title
    ("\x1b[?7l", "\x1b[?7h"),       // no wrapping, should a character be wider here than Quire thinks
    ("\x1b[?2004h", "\x1b[?2004l"), // bracketed paste
    ("\x1b[?1004h", "\x1b[?1004l"), // focus reports
    ("\x1b[>5u", "\x1b[<u"),        // kitty's keyboard protocol, which tells Shift+Enter from Enter, with shifted keys
];
/// tmux speaks xterm's extended keys in place of kitty's.
const EXTENDED_KEYS: (&str, &str) = ("\x1b[>4;1m", "\x1b[>4m");
/// Clicks, drags and the wheel, but not every movement.
pub const MOUSE: (&str, &str) = ("\x1b[?1000h\x1b[?1002h\x1b[?1006h", "\x1b[?1006l\x1b[?1002l\x1b[?1000l");
/// The answer comes in among the keys, whenever it comes.
const BACKGROUND_QUERY: &str = "\x1b]11;?\x1b\\";

static IS_ON: AtomicBool = AtomicBool::new(false);
static FIRST_SETTINGS: OnceLock<Option<Termios>> = OnceLock::new();

pub fn enter(capture_mouse: bool) -> io::Result<()> {
    restore_on_panic();
    FIRST_SETTINGS.get_or_init(|| tcgetattr(io::stdin()).ok());
    restore_settings();
    enable_raw_mode()?;
    IS_ON.store(true, Ordering::SeqCst);
    let on: String = modes().map(|(on, _)| on).chain(capture_mouse.then_some(MOUSE.0)).collect();
    write(format!("{on}{BACKGROUND_QUERY}").as_bytes())
}

/// A terminal that has gone needs no restoring, so errors are ignored.
pub fn leave() {
    if IS_ON.swap(false, Ordering::SeqCst) {
        let off: String = modes().rev().map(|(_, off)| off).collect();
        let _ = write(format!("\x1b[?2026l\x1b[0m{}{off}\x1b[?25h", MOUSE.1).as_bytes());
        // Reports that were on their way would be typed into the shell.
        let _ = tcflush(io::stdin(), QueueSelector::IFlush);
        let _ = disable_raw_mode();
    }
}

/// Undoes what a program that had the terminal has left behind, so that it does not outlive Quire.
pub fn restore_settings() {
    if let Some(Some(settings)) = FIRST_SETTINGS.get() {
        let _ = tcsetattr(io::stdin(), OptionalActions::Now, settings);
    }
}

pub fn write(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes)?;
    stdout.flush()
}

pub fn is_in_tmux() -> bool {
    std::env::var_os("TMUX").is_some()
}

fn modes() -> impl DoubleEndedIterator<Item = (&'static str, &'static str)> {
    MODES.into_iter().chain(is_in_tmux().then_some(EXTENDED_KEYS))
}

/// A panic on a worker thread costs only that piece of work, and must not write over the screen.
fn restore_on_panic() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let (report, screen_thread) = (std::panic::take_hook(), std::thread::current().id());
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().id() == screen_thread {
                leave();
            }
            if !IS_ON.load(Ordering::SeqCst) {
                report(panic);
            }
        }));
    });
}
