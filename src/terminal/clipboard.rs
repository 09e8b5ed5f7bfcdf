//! The clipboards that the terminal's own sequence may not reach: this machine's, and tmux's.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;

use super::modes::is_in_tmux;

pub struct Clipboard {
    is_over_ssh: bool,
    /// To a thread that lives on, since under X11 and Wayland the text is served by whoever copied it.
    texts: Option<mpsc::Sender<String>>,
}

impl Clipboard {
    pub fn new(is_over_ssh: bool) -> Self {
        Self { is_over_ssh, texts: None }
    }

    /// None of the ways says whether it worked, so all are tried.
    pub fn copy(&mut self, text: String) {
        let is_local = !self.is_over_ssh;
        let texts = self.texts.get_or_insert_with(|| {
            let (sender, texts) = mpsc::channel::<String>();
            thread::spawn(move || {
                let mut local = is_local.then(arboard::Clipboard::new).and_then(Result::ok);
                for text in texts {
                    let _ = is_in_tmux().then(|| copy_through_tmux(&text));
                    let _ = local.as_mut().map(|local| local.set_text(text));
                }
            });
            sender
        });
        let _ = texts.send(text);
    }
}

/// By default tmux ignores a program's own clipboard sequence, but passes on what is loaded into it.
fn copy_through_tmux(text: &str) -> std::io::Result<()> {
    let mut tmux = Command::new("tmux");
    let mut tmux = tmux
        .args(["load-buffer", "-w", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let written = tmux.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(text.as_bytes()));
    tmux.wait().and(written)
}
