//! Timing steps on the screen and commands in the shell, on one input.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::common::probes::{megabytes, milliseconds};
use crate::common::support::{AppServer, Finished, Key, Scene, Terminal};
use crate::report::{Figures, Report};

const PATIENCE: Duration = Duration::from_secs(90);
/// What a person takes between two steps, and longer than a key counts as held.
pub const PAUSE: Duration = Duration::from_millis(300);

pub struct Trial<'a> {
    pub scene: &'a Scene,
    /// 1 or 10.
    pub scale: usize,
    pub report: &'a mut Report,
}

impl Trial<'_> {
    pub fn launch(&self, arguments: &[&str]) -> Terminal {
        let terminal = self.scene.quire_sized(arguments, 120, 40);
        terminal.expect("›");
        terminal
    }

    pub fn open(&self, arguments: &[&str]) -> Terminal {
        let terminal = self.launch(arguments);
        terminal.expect("% left");
        sleep(PAUSE);
        terminal
    }

    /// A Codex that only makes input, and so can do without a snapshot of the shell for each thread.
    pub fn seeder(&self) -> AppServer {
        AppServer::start(self.scene.program("codex", &["app-server", "--disable", "shell_snapshot"]))
    }

    /// Times some keys until a text shows. Ctrl+L is the probe, since it works on every screen and changes nothing.
    pub fn step(&mut self, terminal: &Terminal, name: &str, keys: &str, shown: &str) {
        let (began, mut longest) = (Instant::now(), 0.0f64);
        terminal.type_text(keys);
        let done = loop {
            let pressed = Instant::now();
            let repainted = terminal.type_text("\x0c").written_at('J', pressed);
            longest = longest.max(milliseconds(pressed, repainted));
            if terminal.screen().contains(shown) {
                break repainted;
            }
            assert!(began.elapsed() < PATIENCE, "{name} never showed {shown}:\n{}", terminal.screen());
        };
        let on_screen = Some((longest, megabytes([terminal.pid()])));
        self.report.add(name, Figures { done_ms: milliseconds(began, done), on_screen });
        sleep(PAUSE);
    }

    /// Times a command of the palette until what it opens shows a text, and closes that again.
    pub fn visit(&mut self, terminal: &Terminal, command: &str, shown: &str) {
        self.step(terminal, &format!("`{command}`"), &format!("{command}\r"), shown);
        close(terminal);
    }

    /// Times a subcommand, which is named by its first word and its options.
    pub fn command(&mut self, arguments: &[&str]) -> Finished {
        let began = Instant::now();
        let finished = Finished::of(&mut self.scene.command(arguments));
        let figures = Figures { done_ms: milliseconds(began, Instant::now()), on_screen: None };
        let options = arguments.iter().filter(|word| word.starts_with("--"));
        let name: Vec<&str> = arguments[..1].iter().chain(options).copied().collect();
        self.report.add(&format!("`quire {}`", name.join(" ")), figures);
        finished
    }
}

pub fn close(terminal: &Terminal) {
    terminal.press(Key::ESC);
    sleep(PAUSE);
}
