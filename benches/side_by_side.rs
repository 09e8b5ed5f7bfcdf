//! Quire beside the stock Codex UI, and beside Codex with no UI, on the same scripted model and a 120x40 terminal.

pub mod common;

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

use common::content::Writer;
use common::probes::{cpu_ms, key_ms, megabytes, milliseconds, typing_ms};
use common::support::{Key, QUIRE, Scene, Terminal, TerminalOptions};
use common::{is_wanted, percentile, setting};
use quire::scripted::{Gate, Step, call, patch, reach, say};
use serde_json::json;

/// Long enough for whatever a program does after it has shown a thing, such as loading its catalog.
const SETTLE: Duration = Duration::from_millis(1200);
const FAST: Duration = Duration::from_millis(4);

type Figures = Vec<(&'static str, f64)>;
type Case = fn(&Scene, Program) -> Figures;

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Program {
    Stock,
    Quire,
    NoUi,
}

const CASES: [(&str, Case); 9] = [
    ("start", start),
    ("keys", keys),
    ("answer", |scene, program| {
        turn(scene, program, say(Writer::default().markdown(6_000)).paced(6, Duration::from_millis(7)))
    }),
    ("long_answer", |scene, program| turn(scene, program, say(Writer::default().markdown(100_000)).paced(50, FAST))),
    ("code_block", |scene, program| {
        turn(scene, program, say(format!("```rust\n{}```\n", Writer::default().code(2_000))).paced(70, FAST))
    }),
    ("long_table", |scene, program| turn(scene, program, say(Writer::default().table(500)).paced(30, FAST))),
    ("big_patch", big_patch),
    ("flood", flood),
    ("long_thread", long_thread),
];

fn main() {
    println!("| Case | Figure | Stock | Quire | No UI | Stock / Quire |\n|---|---|--:|--:|--:|--:|");
    for (name, case) in CASES.into_iter().filter(|(name, _)| is_wanted(name)) {
        let mut samples: BTreeMap<&str, BTreeMap<Program, Vec<f64>>> = BTreeMap::new();
        // The programs take turns, so that a drift of the machine hits them alike.
        for program in (0..setting("QUIRE_BENCH_RUNS", 3)).flat_map(|_| [Program::Stock, Program::Quire, Program::NoUi])
        {
            let scene = Scene::new();
            scene.model.on("hello", [say("Here ¤\n")]);
            for (figure, value) in case(&scene, program) {
                samples.entry(figure).or_default().entry(program).or_default().push(value);
            }
        }
        for (figure, samples) in samples {
            let median = |program| samples.get(&program).map(|values| percentile(values, 0.5));
            let (stock, quire) = (median(Program::Stock).unwrap(), median(Program::Quire).unwrap());
            let floor = median(Program::NoUi).map_or_else(String::new, |floor| format!("{floor:.1}"));
            println!("| {name} | {figure} | {stock:.1} | {quire:.1} | {floor} | {:.1} |", stock / quire);
        }
    }
}

fn launch(scene: &Scene, program: Program, arguments: &[&str]) -> Terminal {
    let command = match program {
        Program::Quire => scene.program(QUIRE, arguments),
        _ => scene.program(scene.bin.join("codex"), &[arguments, &["--no-daemon"]].concat()),
    };
    Terminal::start(&command, TerminalOptions::sized(120, 40))
}

fn greeted(scene: &Scene, program: Program) -> Terminal {
    let began = Instant::now();
    let terminal = launch(scene, program, &["hello"]);
    terminal.written_at('¤', began);
    sleep(SETTLE);
    terminal
}

fn memory(scene: &Scene) -> (&'static str, f64) {
    ("memory, MB", megabytes(scene.processes().iter().map(|process| process.pid)))
}

fn start(scene: &Scene, program: Program) -> Figures {
    // The first start in a home sets it up, which is no part of a usual start.
    drop(greeted(scene, if program == Program::NoUi { Program::Stock } else { program }));
    scene.expect_no_processes();
    let began = Instant::now();
    if program == Program::NoUi {
        let mut server = scene.app_server();
        let thread = server.start_thread();
        server.turn(&thread, "hello");
        return vec![("first reply, ms", milliseconds(began, Instant::now()))];
    }
    let first_reply = milliseconds(began, launch(scene, program, &["hello"]).written_at('¤', began));
    scene.expect_no_processes();
    let began = Instant::now();
    let terminal = launch(scene, program, &[]);
    let first_output = milliseconds(began, terminal.written_at('\x1b', began));
    vec![("first reply, ms", first_reply), ("first output and a key, ms", first_output + key_ms(&terminal, 0))]
}

fn keys(scene: &Scene, program: Program) -> Figures {
    if program == Program::NoUi {
        return Vec::new();
    }
    let terminal = greeted(scene, program);
    let (echoes, text, began) = (typing_ms(&terminal, 33), Writer::default().code(20_000), Instant::now());
    let pasted = milliseconds(began, terminal.paste(&text).type_text("§").written_at('§', began));
    vec![
        ("key p50, ms", percentile(&echoes, 0.5)),
        ("key p95, ms", percentile(&echoes, 0.95)),
        ("1 MB paste, ms", pasted),
    ]
}

fn turn(scene: &Scene, program: Program, answer: Step) -> Figures {
    turn_after(scene, program, None, answer)
}

/// Lag runs from the model's last word to that word on the screen.
fn turn_after(scene: &Scene, program: Program, work: Option<Step>, answer: Step) -> Figures {
    let (is_streamed, last_word) = (work.is_none(), Gate::new());
    scene.model.on("work", work.into_iter().chain([answer.and(reach(&last_word)).and(say("Over §\n"))]));
    if program == Program::NoUi {
        let mut server = scene.app_server();
        let thread = server.start_thread();
        server.turn(&thread, "hello");
        sleep(SETTLE);
        let before = cpu_ms(scene);
        server.turn(&thread, "work");
        sleep(SETTLE);
        return vec![("CPU, ms", cpu_ms(scene) - before), memory(scene)];
    }
    let terminal = greeted(scene, program);
    // The stock UI takes an Enter that follows typing at once for part of a paste.
    terminal.type_text("work");
    sleep(SETTLE);
    let (before, began) = (cpu_ms(scene), Instant::now());
    terminal.press(Key::ENTER);
    let mut figures = Vec::from_iter(is_streamed.then(|| ("key p95, ms", percentile(&typing_ms(&terminal, 33), 0.95))));
    let shown = terminal.written_at('§', began);
    sleep(SETTLE);
    figures.extend([
        ("lag, ms", milliseconds(last_word.opened_at().unwrap(), shown)),
        ("CPU, ms", cpu_ms(scene) - before),
        memory(scene),
    ]);
    figures
}

fn big_patch(scene: &Scene, program: Program) -> Figures {
    let mut writer = Writer::default();
    let file = |number| format!("*** Add File: part{number}.rs\n+{}", writer.code(500).trim_end().replace('\n', "\n+"));
    turn_after(scene, program, Some(patch((0..10).map(file).collect::<Vec<_>>().join("\n"))), Step::default())
}

fn flood(scene: &Scene, program: Program) -> Figures {
    let command =
        r#"for round in $(seq 100); do seq 1000 | sed 's/.*/\x1b[1mcase\x1b[0m & is fine/'; sleep 0.03; done"#;
    turn_after(
        scene,
        program,
        Some(call("exec_command", json!({ "cmd": command, "yield_time_ms": 30_000 }))),
        Step::default(),
    )
}

fn long_thread(scene: &Scene, program: Program) -> Figures {
    const TURNS: usize = 300;
    if program == Program::NoUi {
        return Vec::new();
    }
    let (mut server, mut writer) = (scene.app_server(), Writer::default());
    let thread = server.start_thread();
    for number in 1..=TURNS {
        let (first, last) = (if number == 1 { "¶\n\n" } else { "" }, if number == TURNS { "§\n" } else { "" });
        scene.model.on("work", [say(format!("{first}{}{last}", writer.markdown(1_500))).paced(9_999, Duration::ZERO)]);
        server.turn(&thread, "work");
    }
    drop(server);
    let began = Instant::now();
    let terminal = launch(scene, program, &["resume", &thread]);
    let resumed = milliseconds(began, terminal.written_at('§', began));
    sleep(SETTLE);
    let pressed = Instant::now();
    let to_top = milliseconds(pressed, terminal.press(Key::CTRL_HOME).written_at('¶', pressed));
    vec![
        ("resume, ms", resumed),
        ("to the top, ms", to_top),
        ("key p95, ms", percentile(&typing_ms(&terminal, 33), 0.95)),
        memory(scene),
    ]
}
