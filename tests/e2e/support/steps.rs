//! What a user of Quire does again and again.

use super::{Key, Scene, Screen, Terminal};

impl Scene {
    /// Starts Quire, and waits until its thread is open.
    #[track_caller]
    pub fn open(&self, arguments: &[&str]) -> Terminal {
        let terminal = self.quire(arguments);
        terminal.expect("% left");
        terminal
    }
}

impl Terminal {
    /// Waits until some text shows and nothing runs.
    #[track_caller]
    pub fn expect_idle(&self, text: &str) -> Screen {
        self.expect_that(|screen| screen.contains(text) && screen.contains("/ commands"))
    }

    /// Waits until the card or dialog with this text takes keys.
    #[track_caller]
    pub fn expect_question(&self, text: &str) -> Screen {
        self.expect_that(|screen| screen.contains(text) && screen.contains("Enter answer"))
    }

    /// Moves to a choice of the open card or dialog, and presses Enter.
    #[track_caller]
    pub fn choose(&self, label: &str) {
        let chosen = |screen: &Screen| screen.text().split_once('❯').map(|(_, rest)| rest.to_owned());
        let mut screen = self.expect_question(label);
        while !screen.contains(&format!("❯ {label}")) {
            let before = chosen(&screen);
            screen = self.press(Key::DOWN).expect_that(|screen| chosen(screen) != before);
        }
        self.press(Key::ENTER);
    }

    /// Quits an idle Quire, and gives the id of the thread that it says how to resume.
    #[track_caller]
    pub fn quit(&mut self) -> String {
        self.submit("/quit");
        assert_eq!(self.wait_exit(), 0);
        self.text().split_once("quire resume ").map(|(_, rest)| rest[..36].to_owned()).unwrap_or_default()
    }
}
