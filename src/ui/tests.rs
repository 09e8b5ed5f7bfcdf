//! Any keys, pastes and sizes, with anything happening in the thread meanwhile.

use std::time::{Duration, Instant};

use crossterm::event::{Event as Terminal, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use regex::Regex;
use tempfile::TempDir;

use super::*;
use crate::codex::{Input, Machine};
use crate::config::{Background, ColourDepth, Folders, Key, Settings, Theme};
use crate::conversation::tests::{Happening, Simulation, happening};
use crate::conversation::{ConversationId, Options, Target};
use crate::protocol::Reply;

/// The screen with a simulated Codex behind its first tab. Only quick jobs run, in a scratch folder.
struct Bench {
    app: App,
    codex: Simulation,
    machine: Machine,
    size: Rect,
    now: Instant,
    _root: TempDir,
}

const FIRST: ConversationId = ConversationId(1);

impl Bench {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let (folders, now) = (Folders::under(root.path()), Instant::now());
        let (background, depth) = (Background::Dark, ColourDepth::True);
        let setup = Setup {
            settings: Settings::load(&folders, &[]).0,
            folders: folders.clone(),
            theme: Theme::builtin(background, depth),
            depth,
            background,
            options: Options::new(Target::New, "/project".into()),
            problems: Vec::new(),
            banner: None,
            is_over_ssh: false,
            remote: None,
        };
        let app = App::new(setup, Start::Thread { target: Target::New, prompt: None, wants_full_access: false }, now);
        let mut bench = Self {
            app,
            codex: Simulation::new(),
            machine: Machine::new(folders, None),
            size: Rect::new(0, 0, 80, 24),
            now,
            _root: root,
        };
        bench.update(Event::Tick);
        (0..20).for_each(|_| bench.happen(Happening::Read));
        bench
    }

    fn happen(&mut self, happening: Happening) {
        if let Some(event) = self.codex.happen(happening) {
            self.update(Event::Codex(Input::Conversation(FIRST, event)));
        }
    }

    fn press(&mut self, key: impl Into<KeyEvent>) {
        self.update(Event::Terminal(Terminal::Key(key.into())));
    }

    fn update(&mut self, event: Event) {
        self.app.update(event, self.now);
        while let Some(effect) = self.app.next_effect() {
            let next = match effect {
                Effect::Conversation(FIRST, effect) => {
                    self.codex.perform(effect).map(|it| Event::Codex(Input::Conversation(FIRST, it)))
                }
                Effect::Call(_, _, ticket) => Some(Event::Codex(Input::Reply(ticket, Reply::lost()))),
                Effect::Job(job, ticket) if job.is_quick() => Some(Event::Done(ticket, job.run(&self.machine))),
                _ => None,
            };
            next.into_iter().for_each(|event| self.app.update(event, self.now));
        }
    }

    fn draw(&mut self) -> Buffer {
        let mut buffer = Buffer::empty(self.size);
        self.app.draw(&mut buffer, None, self.now);
        buffer
    }
}

#[derive(Clone, Debug)]
enum Move {
    Codex(Happening),
    Key(KeyEvent),
    Command(&'static str, String),
    Paste(String),
    Mouse(MouseEventKind, u16, u16),
    Resize(u16, u16),
    Wait,
}

fn any_move() -> impl Strategy<Value = Move> {
    use KeyCode::*;
    let bound = commands::all().flat_map(|command| command.keys.iter().chain(command.idle_keys));
    let bound: Vec<KeyEvent> = bound.map(|key| Key::parse(key).unwrap().into()).collect();
    let plain = vec![
        Enter,
        Enter,
        Enter,
        Up,
        Down,
        Left,
        Right,
        Home,
        End,
        Backspace,
        Delete,
        Char('/'),
        Char('$'),
        Char('@'),
        Char(' '),
    ];
    let text = "(?s)(.|\\x1b\\[31m|\\x1b\\]0;|[\\r\\n\\t\\x07\\x{9b}\\x{202e}名👨\\x{200d}\\x{301}`*|#-]|https://a\\.b/){0,24}";
    let button = MouseButton::Left;
    let mouse = vec![
        MouseEventKind::Down(button),
        MouseEventKind::Drag(button),
        MouseEventKind::Up(button),
        MouseEventKind::ScrollUp,
    ];
    prop_oneof![
        10 => happening().prop_map(Move::Codex),
        2 => text.prop_map(|text| Move::Codex(Happening::Say(text))),
        4 => prop::sample::select(bound).prop_map(Move::Key),
        6 => prop::sample::select(plain).prop_map(|code| Move::Key(code.into())),
        3 => any::<char>().prop_map(|letter| Move::Key(Char(letter).into())),
        3 => (prop::sample::select(command_names()), prop_oneof![Just(String::new()), text]).prop_map(|(name, text)| Move::Command(name, text)),
        2 => text.prop_map(Move::Paste),
        2 => (prop::sample::select(mouse), 0..90u16, 0..30u16).prop_map(|(kind, x, y)| Move::Mouse(kind, x, y)),
        2 => (prop_oneof![1..12u16, 1..120u16], 1..30u16).prop_map(|(columns, rows)| Move::Resize(columns, rows)),
        2 => Just(Move::Wait),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_panics_and_no_cell_holds_a_control_sequence(moves in prop::collection::vec(any_move(), 0..120)) {
        let link = Regex::new(r"\x1b\]8;(id=[0-9a-f]+)?;[!-~]*\x1b\\").unwrap();
        let mut bench = Bench::new();
        for next in moves {
            match next {
                Move::Codex(happening) => bench.happen(happening),
                Move::Key(key) => bench.press(key),
                Move::Command(name, argument) => {
                    bench.update(Event::Terminal(Terminal::Paste(format!("/{name} {argument}"))));
                    bench.press(KeyCode::Enter);
                }
                Move::Paste(text) => bench.update(Event::Terminal(Terminal::Paste(text))),
                Move::Mouse(kind, column, row) => {
                    bench.update(Event::Terminal(Terminal::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })));
                }
                Move::Resize(columns, rows) => bench.size = Rect::new(0, 0, columns, rows),
                Move::Wait => {
                    bench.now += Duration::from_secs(1);
                    bench.update(Event::Tick);
                }
            }
            for cell in bench.draw().content.iter().filter(|cell| cell.symbol().contains(char::is_control)) {
                prop_assert!(!link.replace_all(cell.symbol(), "").contains(char::is_control), "{:?}", cell.symbol());
            }
            prop_assert!(!bench.app.title().contains(char::is_control));
        }
    }
}

#[test]
fn an_idle_screen_arms_no_timer() {
    let mut bench = Bench::new();
    for key in [KeyCode::Char('a'), KeyCode::Enter, KeyCode::Char('b')] {
        bench.press(key);
    }
    (0..9).for_each(|_| bench.happen(Happening::Read));
    assert!(bench.app.deadline().is_some());
    bench.happen(Happening::End("completed"));
    (0..9).for_each(|_| bench.happen(Happening::Read));
    bench.now += Duration::from_secs(10);
    bench.update(Event::Tick);
    bench.draw();
    assert_eq!(bench.app.deadline(), None);
}

#[test]
fn the_manual_lists_the_commands_as_they_are() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md");
    let page = std::fs::read_to_string(path).unwrap();
    let generated =
        format!("{}{}", page.split_once("\n## ").map_or(page.as_str(), |(opening, _)| opening), key_table());
    if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        std::fs::write(path, &generated).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == generated,
        "`INSTA_UPDATE=always cargo test manual` rewrites docs/keys.md"
    );
}

/// The table of commands and their default keys, in markdown, for the manual.
fn key_table() -> String {
    let mut table = String::new();
    for (group, lists) in commands::GROUPS {
        table += &format!("\n## {group}\n\n| Command | Keys | What it does |\n|---|---|---|\n");
        for command in lists.iter().copied().flatten() {
            let slash = if command.is_key_only { "" } else { "/" };
            let argument =
                command.argument.map(|argument| format!(" [{}]", argument.replace('|', "\\|"))).unwrap_or_default();
            let aliases: String = command.aliases.iter().map(|alias| format!(", `/{alias}`")).collect();
            let spell = |mark: &'static str| move |key: &&str| Key::parse(key).ok().map(|key| format!("{key}{mark}"));
            let keys: Vec<_> = command
                .keys
                .iter()
                .filter_map(spell(""))
                .chain(command.idle_keys.iter().filter_map(spell("†")))
                .collect();
            table += &format!(
                "| `{slash}{}{argument}`{aliases} | {} | {} |\n",
                command.name,
                keys.join(", "),
                command.description
            );
        }
    }
    table
}
