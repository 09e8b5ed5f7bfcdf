//! Kills the screen, the keeper or Codex at random moments. `QUIRE_SOAK_KILLS` says how often, in all.

use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use quire::scripted::*;

use crate::support::*;

const ACTIVITIES: u64 = 4;
const USUAL_KILLS: u64 = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Victim {
    Screen,
    Keeper,
    Codex,
}

struct Round {
    scene: Scene,
    victim: Victim,
    rng: Rng,
}

fn soak(activity: impl Fn(&mut Round) -> Terminal) {
    let kills = std::env::var("QUIRE_SOAK_KILLS").map_or(USUAL_KILLS, |kills| kills.parse().unwrap());
    let victims = [Victim::Screen, Victim::Keeper, Victim::Codex].into_iter().cycle();
    for (seed, victim) in (0..kills.div_ceil(ACTIVITIES)).zip(victims) {
        println!("round {seed}: {victim:?}");
        let mut round = Round { scene: Scene::new(), victim, rng: Rng::with_seed(seed) };
        let mut terminal = activity(&mut round);
        terminal.signal(Signal::TERM);
        terminal.wait_exit();
        round.scene.expect_no_processes();
    }
}

impl Round {
    /// Kills at some moment in the next milliseconds, and gives a terminal that has the thread open again.
    fn kill_within(&mut self, milliseconds: u64, mut terminal: Terminal, again: &[&str]) -> Terminal {
        let process = if self.victim == Victim::Keeper { self.scene.keeper() } else { self.scene.server() };
        sleep(Duration::from_micros(self.rng.u64(..milliseconds * 1000)));
        if self.victim != Victim::Screen {
            process.kill();
            return terminal;
        }
        terminal.signal(Signal::KILL);
        terminal.wait_exit();
        self.open(again)
    }

    fn open(&self, arguments: &[&str]) -> Terminal {
        let terminal = self.scene.quire_sized(arguments, 100, 60);
        terminal.expect("% left");
        terminal
    }

    /// Waits until the thread is open and nothing runs.
    fn at_rest(&self, terminal: &Terminal) -> Screen {
        if self.victim == Victim::Codex {
            terminal.expect("Codex stopped unexpectedly");
        }
        let thread = self.thread();
        let waited = self.scene.run(&["wait", &thread, "--timeout", "20"]);
        assert_ne!(waited.code, 4, "the thread never came to rest:\n{}", terminal.screen());
        terminal.expect_that(|screen| !screen.contains("─ ●"))
    }

    fn thread(&self) -> String {
        let threads: serde_json::Value =
            serde_json::from_str(&self.scene.run(&["ls", "--all", "--json"]).success()).unwrap();
        threads[0]["id"].as_str().unwrap().to_owned()
    }
}

#[test]
fn while_typing_the_draft_is_whole_but_for_its_last_half_second() {
    soak(|round| {
        let terminal = round.open(&[]);
        terminal.type_text("the old words").expect("the old words");
        sleep(Duration::from_millis(500));
        terminal.type_text(", and new ones");
        let terminal = round.kill_within(400, terminal, &[]);
        terminal.expect(if round.victim == Victim::Screen {
            "› the old words"
        } else {
            "› the old words, and new ones"
        });
        if round.victim == Victim::Codex {
            terminal.expect("Codex stopped unexpectedly");
        }
        terminal.press(Key::ENTER).expect_idle("Okay.");
        assert_eq!(round.scene.model.requests().len(), 1);
        terminal
    });
}

#[test]
fn while_streaming_each_message_is_sent_once_or_is_still_there() {
    soak(|round| {
        let gate = Gate::new();
        let answer = || say("word ".repeat(40)).paced(10, Duration::from_millis(5));
        round.scene.model.on("go", [hold(&gate).and(answer())]).on("message", [answer()]);
        let terminal = round.open(&["go"]);
        terminal.expect("▌ go");
        terminal.type_text("message one").press(Key::TAB).type_text("message two").press(Key::TAB);
        terminal.expect_that(|screen| screen.count("queued") == 2);
        let thread = round.thread();
        gate.open();
        let terminal = round.kill_within(600, terminal, &["resume", &thread]);
        round.at_rest(&terminal);
        // Once in the transcript, the queue or the composer.
        terminal.expect_that(|screen| {
            let places =
                |text| ["▌", "↳", "›"].iter().map(|mark| screen.count(&format!("{mark} {text}"))).sum::<usize>();
            places("message one") == 1 && places("message two") == 1
        });
        let prompts: Vec<String> = round.scene.model.requests().iter().map(|request| request.prompt()).collect();
        assert!(["go", "message one", "message two"].map(String::from).starts_with(&prompts), "{prompts:?}");
        assert!(round.victim == Victim::Codex || prompts.len() == 3, "{prompts:?}");
        terminal
    });
}

#[test]
fn while_approving_the_command_runs_at_most_once() {
    soak(|round| {
        round.scene.model.on("go", [run_escalated("echo ran >> ../count"), say("Over.")]);
        let terminal = round.open(&["go"]);
        terminal.expect_question("Yes, once");
        let thread = round.thread();
        terminal.press(Key::ENTER);
        let terminal = round.kill_within(300, terminal, &["resume", &thread]);
        if round.victim == Victim::Screen && terminal.expect_regex("Over\\.|Enter answer").contains("Enter answer") {
            terminal.press(Key::ENTER);
        }
        terminal.expect(if round.victim == Victim::Codex { "Codex stopped unexpectedly" } else { "Over." });
        round.at_rest(&terminal);
        let count = std::fs::read_to_string(round.scene.home.join("count")).unwrap_or_default();
        assert!(count == "ran\n" || count.is_empty() && round.victim == Victim::Codex, "{count:?}");
        terminal
    });
}

#[test]
fn while_rewinding_every_file_is_whole_and_the_rewind_can_be_undone() {
    soak(|round| {
        let names: Vec<String> = (0..40).map(|number| format!("file{number}")).collect();
        round.scene.commit(&names.iter().map(|name| (name.as_str(), "old\n")).collect::<Vec<_>>());
        round.scene.model.on("go", [run("for file in file*; do echo new > $file; done"), say("Changed.")]);
        let terminal = round.open(&["hello"]);
        terminal.expect_idle("Okay.");
        terminal.submit("go").expect_idle("Changed.");
        let thread = round.thread();
        round.scene.write("mine", "my own\n");
        terminal.submit("/rewind").expect("Type to filter");
        terminal.submit("go").expect("restore");
        sleep(Duration::from_millis(600));
        terminal.press(Key::ENTER);
        let mut terminal = round.kill_within(250, terminal, &["resume", &thread]);
        round.at_rest(&terminal);
        assert!(names.iter().all(|name| ["old\n", "new\n"].contains(&round.scene.read(name).as_str())));
        terminal.signal(Signal::TERM);
        terminal.wait_exit();
        round.scene.expect_no_processes();
        // There is nothing to undo if the kill came before the rewind began.
        let undone = round.scene.run(&["rewind", &thread, "--undo"]);
        assert!(names.iter().all(|name| round.scene.read(name) == "new\n"), "{}", undone.stderr);
        assert_eq!(round.scene.read("mine"), "my own\n");
        let terminal = round.open(&["resume", &thread]);
        terminal.expect("Changed.");
        terminal
    });
}
