//! A program in a pseudo-terminal: keys go in, and screens come out.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use regex::Regex;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};
use rustix::termios::{self, OptionalActions, SpecialCodeIndex};

use super::emulator::Emulator;
use super::{Key, Modes, PATIENCE, Position, Screen, Signal, Style, TerminalOptions, eventually, poll, processes};

/// Only silence tells a lone Esc from the start of a sequence. This is longer than a program listens for more.
const SILENCE_AFTER_ESC: Duration = Duration::from_millis(200);

type Input = Mutex<Box<dyn Write + Send>>;

/// Dropping it kills the program, but nothing that the program detached.
pub struct Terminal {
    child: Child,
    emulator: Arc<Mutex<Emulator>>,
    /// Gone after a hang-up.
    line: Option<Line>,
    initial_modes: Modes,
}

struct Line {
    master: Box<dyn MasterPty + Send>,
    input: Arc<Input>,
    reader: JoinHandle<()>,
}

impl Terminal {
    /// Starts a command that a [`Scene`](super::Scene) made.
    pub fn start(command: &Command, options: TerminalOptions) -> Self {
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap());
        builder.env_clear();
        for (name, value) in command.get_envs() {
            value.into_iter().for_each(|value| builder.env(name, value));
        }
        let pty = native_pty_system().openpty(size(options.columns, options.rows)).unwrap();
        let emulator = Emulator::new(options);
        let initial_modes = emulator.modes(termios_of(&*pty.master));
        let child: Box<dyn portable_pty::Child> = pty.slave.spawn_command(builder).unwrap();
        let child = *child.downcast::<Child>().unwrap();

        let emulator = Arc::new(Mutex::new(emulator));
        let input = Arc::new(Mutex::new(pty.master.take_writer().unwrap()));
        let (output, shared, answers) =
            (pty.master.try_clone_reader().unwrap(), emulator.clone(), Arc::downgrade(&input));
        let reader = thread::spawn(move || read(output, &shared, &answers));
        Self { child, emulator, line: Some(Line { master: pty.master, input, reader }), initial_modes }
    }

    pub fn send_bytes(&self, bytes: impl AsRef<[u8]>) -> &Self {
        lock(&self.line().input).write_all(bytes.as_ref()).unwrap();
        self
    }

    pub fn type_text(&self, text: &str) -> &Self {
        self.send_bytes(text)
    }

    /// Returns when the program has read the key, so that no two presses arrive as one burst.
    #[track_caller]
    pub fn press(&self, key: Key) -> &Self {
        self.wait_until_read();
        self.send_bytes(&*key.0).wait_until_read();
        if key == Key::ESC {
            thread::sleep(SILENCE_AFTER_ESC);
        }
        self
    }

    pub fn paste(&self, text: &str) -> &Self {
        self.send_bytes(format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Types `text` and presses Enter. Wait for the first screen before this: until then the kernel edits the line.
    #[track_caller]
    pub fn submit(&self, text: &str) -> &Self {
        self.type_text(text).press(Key::ENTER)
    }

    pub fn resize(&self, columns: u16, rows: u16) -> &Self {
        lock(&self.emulator).resize(columns, rows);
        self.line().master.resize(size(columns, rows)).unwrap();
        self
    }

    /// Makes a [silent](TerminalOptions::silent) terminal answer now, as soon as it has been asked anything.
    #[track_caller]
    pub fn answer_queries(&self) -> &Self {
        eventually("the program asks the terminal something", || !lock(&self.emulator).extras().answers.is_empty());
        let answers = {
            let mut emulator = lock(&self.emulator);
            emulator.extras().options.silent = false;
            std::mem::take(&mut emulator.extras().answers)
        };
        self.send_bytes(answers)
    }

    /// Each `expect` returns the screen that met it.
    #[track_caller]
    pub fn expect(&self, text: &str) -> Screen {
        self.wait_for(&format!("showed {text:?}"), |screen| screen.contains(text))
    }

    #[track_caller]
    pub fn expect_regex(&self, pattern: &str) -> Screen {
        let regex = Regex::new(pattern).unwrap();
        self.wait_for(&format!("matched {pattern:?}"), |screen| regex.is_match(&screen.text()))
    }

    #[track_caller]
    pub fn expect_gone(&self, text: &str) -> Screen {
        self.wait_for(&format!("lost {text:?}"), |screen| !screen.contains(text))
    }

    #[track_caller]
    pub fn expect_that(&self, condition: impl FnMut(&Screen) -> bool) -> Screen {
        self.wait_for("met the condition", condition)
    }

    /// For benchmarks: waits until a rare mark is written after `since`, and gives the very moment.
    #[track_caller]
    pub fn written_at(&self, mark: char, since: Instant) -> Instant {
        let (mark, mut searched) = (regex::bytes::Regex::new(&regex::escape(&mark.to_string())).unwrap(), None);
        let found = poll(4 * PATIENCE, || {
            let emulator = lock(&self.emulator);
            let earlier = emulator.arrivals[..emulator.arrivals.partition_point(|(_, at)| *at < since)].last();
            let from =
                searched.replace(emulator.raw.len().saturating_sub(3)).unwrap_or(0).max(earlier.map_or(0, |it| it.0));
            let end = mark.find_at(&emulator.raw, from)?.end();
            Some(emulator.arrivals[emulator.arrivals.partition_point(|(length, _)| *length < end)].1)
        });
        found.unwrap_or_else(|| panic!("{mark} was never written:\n{}", self.screen()))
    }

    pub fn screen(&self) -> Screen {
        Screen::of(&self.emulator)
    }

    pub fn text(&self) -> String {
        self.screen().text()
    }

    /// Waits for `text`, and returns the style of its first cell.
    #[track_caller]
    pub fn style(&self, text: &str) -> Style {
        self.expect(text).style(text)
    }

    pub fn cursor(&self) -> Option<Position> {
        self.screen().cursor()
    }

    /// Every byte that the program has written.
    pub fn raw(&self) -> Vec<u8> {
        lock(&self.emulator).raw.clone()
    }

    pub fn has_written(&self, bytes: &str) -> bool {
        String::from_utf8_lossy(&lock(&self.emulator).raw).contains(bytes)
    }

    pub fn title(&self) -> String {
        lock(&self.emulator).extras().title.clone()
    }

    /// What was last copied with OSC 52.
    pub fn clipboard(&self) -> Option<String> {
        lock(&self.emulator).extras().clipboard.clone()
    }

    pub fn bells(&self) -> usize {
        lock(&self.emulator).extras().bells
    }

    pub fn modes(&self) -> Modes {
        lock(&self.emulator).modes(termios_of(&*self.line().master))
    }

    /// Waits until termios and all modes are as they were before the program started.
    #[track_caller]
    pub fn expect_restored(&self) {
        poll(PATIENCE, || (self.modes() == self.initial_modes).then_some(()));
        assert_eq!(self.modes(), self.initial_modes, "the terminal was not restored");
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    #[track_caller]
    pub fn signal(&mut self, signal: Signal) {
        assert!(self.is_running(), "the program has already ended:\n{}", self.screen());
        processes::send(self.pid(), signal);
    }

    /// Closes the terminal, as closing its window or losing an SSH link does.
    pub fn hang_up(&mut self) {
        let Some(Line { master, input, reader }) = self.line.take() else { return };
        let Some(mut slave) = open_slave(&*master) else { return };
        // When dropped, the writer types Enter and the end-of-file character, if the terminal has one.
        if let Ok(mut settings) = termios::tcgetattr(&slave) {
            settings.special_codes[SpecialCodeIndex::VEOF] = 0;
            let _ = termios::tcsetattr(&slave, OptionalActions::Now, &settings);
        }
        drop(input);
        // The reader holds the terminal open too, and needs a byte to notice that the input is gone.
        let _ = slave.write(b"\0");
        poll(PATIENCE, || reader.is_finished().then_some(()));
    }

    /// Waits for the exit and the last output. Returns the exit code, or as in a shell 128 plus the signal.
    #[track_caller]
    pub fn wait_exit(&mut self) -> i32 {
        let Some(status) = poll(PATIENCE, || self.child.try_wait().unwrap()) else {
            panic!("the program did not exit:\n{}", self.screen());
        };
        eventually("no process holds the terminal", || self.is_closed());
        processes::exit_code(status)
    }

    #[track_caller]
    fn wait_for(&self, what: &str, mut condition: impl FnMut(&Screen) -> bool) -> Screen {
        let mut seen = None;
        let outcome = poll(PATIENCE, || {
            let (closed, written) = (self.is_closed(), lock(&self.emulator).raw.len());
            // Reading the screen takes milliseconds, which the programs under test need more.
            if seen.replace(written) == Some(written) && !closed {
                return None;
            }
            let screen = self.screen();
            if condition(&screen) { Some(Some(screen)) } else { closed.then_some(None) }
        });
        match outcome {
            Some(Some(screen)) => screen,
            Some(None) => panic!("the program ended, and the screen never {what}:\n{}", self.screen()),
            None => panic!("the screen never {what}:\n{}", self.screen()),
        }
    }

    #[track_caller]
    pub fn wait_until_read(&self) {
        let has_unread_input = |slave: File| {
            let mut waiting = [PollFd::new(&slave, PollFlags::IN)];
            rustix::event::poll(&mut waiting, Some(&Timespec::default())).is_ok_and(|ready| ready > 0)
        };
        let is_read = || self.is_closed() || !open_slave(&*self.line().master).is_some_and(has_unread_input);
        assert!(poll(PATIENCE, || is_read().then_some(())).is_some(), "the program reads no keys:\n{}", self.screen());
    }

    fn is_closed(&self) -> bool {
        self.line.as_ref().is_none_or(|line| line.reader.is_finished())
    }

    fn line(&self) -> &Line {
        self.line.as_ref().expect("the terminal was hung up")
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        self.hang_up();
        let _ = self.child.wait();
    }
}

fn read(mut output: impl Read, emulator: &Mutex<Emulator>, input: &Weak<Input>) {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = output.read(&mut buffer) {
        let Some(input) = input.upgrade() else { return };
        let mut emulator = lock(emulator);
        emulator.feed(&buffer[..length]);
        let extras = emulator.extras();
        if !extras.options.silent && !extras.answers.is_empty() {
            let _ = lock(&input).write_all(std::mem::take(&mut extras.answers).as_bytes());
        }
    }
}

fn open_slave(master: &dyn MasterPty) -> Option<File> {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC | OFlags::NONBLOCK;
    rustix::fs::open(master.tty_name()?, flags, Mode::empty()).ok().map(File::from)
}

fn termios_of(master: &dyn MasterPty) -> String {
    let termios = master.get_termios().unwrap();
    format!("{:?}", (termios.input_flags, termios.output_flags, termios.local_flags, termios.control_chars))
}

fn size(columns: u16, rows: u16) -> PtySize {
    PtySize { rows, cols: columns, ..PtySize::default() }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
