//! The state of the whole screen, and the ways in which a feature asks for work.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use ratatui::layout::Rect;

use super::commands::Keymap;
use super::input::Keyboard;
use super::layer::Layer;
use super::tab::Tab;
use super::{Effect, Program, account, extras, lifecycle, review, threads};
use crate::codex::{Address, Client, Ticket};
use crate::config::{Background, ColourDepth, Folders, Settings, Theme};
use crate::conversation::{Conversation, ConversationId, Level, Options};
use crate::jobs::Job;
use crate::protocol::{CallError, Method, Reply};
use crate::text::Colours;

/// Long enough to read a line.
const FLASH_FOR: Duration = Duration::from_secs(4);

/// What the screen starts with.
pub struct Setup {
    pub settings: Settings,
    pub folders: Folders,
    pub theme: Theme,
    pub depth: ColourDepth,
    pub background: Background,
    /// How this launch opens threads. Its target is replaced each time.
    pub options: Options,
    /// Mistakes in the settings, to be told in the transcript.
    pub problems: Vec<String>,
    /// Stands in the header throughout, as the demo's word that its model is scripted does.
    pub banner: Option<String>,
    pub is_over_ssh: bool,
    /// The server that this launch has joined, in place of starting one.
    pub remote: Option<Address>,
}

type Continuation = Box<dyn FnOnce(&mut App, Box<dyn Any + Send>)>;
type Timer = (Instant, Box<dyn FnOnce(&mut App)>);

pub struct App {
    pub(super) setup: Setup,
    /// Never empty.
    pub(super) tabs: Vec<Tab>,
    pub(super) active: usize,
    /// The last is on top, and takes the keys.
    pub(super) layers: Vec<Box<dyn Layer>>,
    pub(super) keymap: Keymap,
    pub(super) keyboard: Keyboard,
    pub(super) colours: Colours,
    pub(super) now: Instant,
    pub(super) flash: Option<(Level, String, Instant)>,
    pub(super) composer_area: Rect,
    pub(super) lifecycle: lifecycle::State,
    pub(super) account: account::State,
    pub(super) extras: extras::State,
    pub(super) review: review::State,
    pub(super) threads: threads::State,
    pub(super) effects: VecDeque<Effect>,
    pub(super) continuations: HashMap<Ticket, Continuation>,
    pub(super) timers: Vec<Timer>,
    issued: u64,
}

impl App {
    pub(super) fn with_no_tab(setup: Setup, now: Instant) -> Self {
        Self {
            keymap: Keymap::new(&setup.settings),
            setup,
            tabs: Vec::new(),
            active: 0,
            layers: Vec::new(),
            keyboard: Keyboard::default(),
            colours: Colours::default(),
            now,
            flash: None,
            composer_area: Rect::ZERO,
            lifecycle: lifecycle::State::default(),
            account: account::State::default(),
            extras: extras::State::default(),
            review: review::State::default(),
            threads: threads::State::default(),
            effects: VecDeque::new(),
            continuations: HashMap::new(),
            timers: Vec::new(),
            issued: 0,
        }
    }

    pub(super) fn tab(&self) -> &Tab {
        &self.tabs[self.active]
    }

    pub(super) fn tab_mut(&mut self) -> &mut Tab {
        &mut self.tabs[self.active]
    }

    /// A tab may have been closed by the time a reply comes.
    pub(super) fn tab_by_id(&mut self, id: ConversationId) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    pub(super) fn conversation(&mut self) -> &mut Conversation {
        &mut self.tab_mut().conversation
    }

    pub(super) fn effect(&mut self, effect: Effect) {
        self.effects.push_back(effect);
    }

    /// Calls the server of the active tab.
    pub(super) fn call<M: Method>(
        &mut self,
        params: M,
        then: impl FnOnce(&mut Self, Result<M::Response, CallError>) + 'static,
    ) {
        self.call_for(self.tab().id, params, then);
    }

    pub(super) fn call_for<M: Method>(
        &mut self,
        tab: ConversationId,
        params: M,
        then: impl FnOnce(&mut Self, Result<M::Response, CallError>) + 'static,
    ) {
        let ticket = self.expect(|app, reply: Reply| then(app, reply.decode()));
        self.effect(Effect::Call(tab, params.into(), ticket));
    }

    pub(super) fn job<J: Job>(&mut self, job: J, then: impl FnOnce(&mut Self, J::Output) + 'static) {
        let ticket = self.expect(then);
        self.effect(Effect::Job(Box::new(job), ticket));
    }

    /// For a job that makes calls of its own to the server of a tab.
    pub(super) fn with_client(&mut self, tab: ConversationId, then: impl FnOnce(&mut Self, Client) + 'static) {
        let ticket = self.expect(then);
        self.effect(Effect::Client(tab, ticket));
    }

    /// Hands the terminal to another program until it ends.
    pub(super) fn run(&mut self, program: Program, then: impl FnOnce(&mut Self, String) + 'static) {
        let ticket = self.expect(|app, outcome: Result<String, String>| match outcome {
            Ok(text) => then(app, text),
            Err(problem) => app.flash(Level::Error, problem),
        });
        self.effect(Effect::Run(program, ticket));
    }

    pub(super) fn after(&mut self, delay: Duration, then: impl FnOnce(&mut Self) + 'static) {
        self.timers.push((self.now + delay, Box::new(then)));
    }

    /// Says something in passing, above the composer. What should stay belongs in the transcript.
    pub(super) fn flash(&mut self, level: Level, text: impl Into<String>) {
        self.flash = Some((level, text.into(), self.now + FLASH_FOR));
    }

    pub(super) fn open(&mut self, layer: impl Layer) {
        self.layers.push(Box::new(layer));
    }

    pub(super) fn is_open<L: Layer>(&self) -> bool {
        self.layers.iter().any(|layer| is::<L>(layer.as_ref()))
    }

    pub(super) fn close<L: Layer>(&mut self) {
        self.layers.retain(|layer| !is::<L>(layer.as_ref()));
    }

    /// Works on the topmost layer of a type, if one is open. Meanwhile that layer is off the stack.
    pub(super) fn with_layer<L: Layer>(&mut self, work: impl FnOnce(&mut L, &mut Self)) {
        let Some(at) = self.layers.iter().rposition(|layer| is::<L>(layer.as_ref())) else { return };
        let mut layer = self.layers.remove(at);
        if let Some(layer) = (layer.as_mut() as &mut dyn Any).downcast_mut() {
            work(layer, self);
        }
        self.layers.insert(at.min(self.layers.len()), layer);
    }

    pub(super) fn next_number(&mut self) -> u64 {
        self.issued += 1;
        self.issued
    }

    fn expect<T: 'static>(&mut self, then: impl FnOnce(&mut Self, T) + 'static) -> Ticket {
        let ticket = Ticket(self.next_number());
        let continuation = |app: &mut Self, output: Box<dyn Any + Send>| {
            if let Ok(output) = output.downcast() {
                then(app, *output);
            }
        };
        self.continuations.insert(ticket, Box::new(continuation));
        ticket
    }
}

fn is<L: Layer>(layer: &dyn Layer) -> bool {
    (layer as &dyn Any).is::<L>()
}
