//! What goes into the screen, and what it asks of the event loop.

use std::any::Any;
use std::path::PathBuf;

use crate::codex::{Input, Ticket};
use crate::config::Background;
use crate::conversation::{self, ConversationId};
use crate::jobs::AnyJob;
use crate::protocol::Call;
use crate::text::{HighlightJob, Highlighted};

pub enum Event {
    Terminal(crossterm::event::Event),
    /// The terminal has said what colour its background is.
    Background(Background),
    Codex(Input),
    /// The output of the effect with this ticket.
    Done(Ticket, Box<dyn Any + Send>),
    Highlighted(Highlighted),
    /// [`App::deadline`](super::App::deadline) has come.
    Tick,
    /// Quire has the terminal again, after a suspension or another program.
    CameBack,
    /// A signal or a closed terminal ends the program. Work goes on without it.
    Terminated,
}

pub enum Effect {
    Conversation(ConversationId, conversation::Effect),
    /// Stop delivering this conversation's events.
    Forget(ConversationId),
    /// Call the server that this conversation is on.
    Call(ConversationId, Call, Ticket),
    /// Give a client of the server that this conversation is on.
    Client(ConversationId, Ticket),
    Job(Box<dyn AnyJob>, Ticket),
    Highlight(Vec<HighlightJob>),
    Copy(String),
    Notify(String),
    CaptureMouse(bool),
    /// Hand the terminal to another program. Its output is a `Result<String, String>`.
    Run(Program, Ticket),
    Suspend,
    Repaint,
    /// Restore the terminal, then print this and exit, with success if it is `Ok`.
    Quit(Result<String, String>),
}

#[derive(Debug)]
pub enum Program {
    /// The user's editor on this text, which gives the text as edited.
    EditText(String),
    EditFile {
        path: PathBuf,
        line: u32,
    },
    /// A command line, or an interactive shell.
    Shell {
        command: Option<String>,
        cwd: PathBuf,
    },
}
