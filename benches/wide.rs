//! Each feature on a large input and on ten times that: how long it takes, and the longest that a key waits meanwhile.

pub mod common;

use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use common::content::Writer;
use common::is_wanted;
use common::probes::{megabytes, milliseconds};
use common::support::{Key, Scene, Terminal};
use quire::scripted::{Step, run, say};

const PATIENCE: Duration = Duration::from_secs(180);
/// What a person takes between two steps, and longer than a key counts as held.
const PAUSE: Duration = Duration::from_millis(300);

/// Each takes 1 or 10.
type Case = fn(&Scene, usize);

const CASES: [(&str, Case); 7] = [
    ("files", files),
    ("answer", |scene, scale| answer(scene, &format!("{scale} MB answer"), Writer::default().markdown(scale << 20))),
    ("line", |scene, scale| answer(scene, &format!("{scale} MB line"), "word ".repeat((scale << 20) / 5))),
    ("output", output),
    ("changes", changes),
    ("items", items),
    ("threads", threads),
];

fn main() {
    println!("| Input | Step | Done, ms | Longest key, ms | Quire, MB |\n|---|---|--:|--:|--:|");
    for (_, case) in CASES.into_iter().filter(|(name, _)| is_wanted(name)) {
        [1, 10].into_iter().for_each(|scale| case(&Scene::new(), scale));
    }
}

struct Timed<'a> {
    input: &'a str,
    terminal: Terminal,
}

impl<'a> Timed<'a> {
    fn open(scene: &Scene, input: &'a str, arguments: &[&str]) -> Self {
        let terminal = scene.quire_sized(arguments, 120, 40);
        terminal.expect("›");
        Self { input, terminal }
    }

    /// Times some keys until a text shows. Ctrl+L is the probe, since it works on every screen and changes nothing.
    fn step(&self, name: &str, keys: &str, shown: &str) {
        let (began, mut longest) = (Instant::now(), 0.0f64);
        self.terminal.type_text(keys);
        let done = loop {
            let pressed = Instant::now();
            let repainted = self.terminal.type_text("\x0c").written_at('J', pressed);
            longest = longest.max(milliseconds(pressed, repainted));
            if self.terminal.screen().contains(shown) {
                break repainted;
            }
            assert!(began.elapsed() < PATIENCE, "{name} never showed {shown}:\n{}", self.terminal.screen());
        };
        let (input, memory) = (self.input, megabytes([self.terminal.pid()]));
        println!("| {input} | {name} | {:.0} | {longest:.1} | {memory:.0} |", milliseconds(began, done));
        sleep(PAUSE);
    }

    fn close(&self) {
        self.terminal.press(Key::ESC);
    }

    fn settle(&self) {
        self.terminal.expect("% left");
        sleep(PAUSE);
    }
}

fn command(scene: &Scene, input: &str, arguments: &[&str]) {
    let began = Instant::now();
    scene.run(arguments).success();
    println!("| {input} | `quire {}` | {:.0} | | |", arguments[0], milliseconds(began, Instant::now()));
}

fn files(scene: &Scene, scale: usize) {
    (0..scale * 10_000).for_each(|number| scene.write(format!("part{}/file{number}.rs", number / 100), ""));
    scene.write("part7/needle.rs", "");
    let input = format!("{}0,000 files", scale);
    let timed = Timed::open(scene, &input, &[]);
    timed.settle();
    timed.step("`@`", "@needle", "part7/needle.rs");
    timed.step("palette", "\x15/", "❯ /model");
    timed.step("model picker", "\r", "Type to filter");
}

fn answer(scene: &Scene, input: &str, text: String) {
    scene.model.on("go", [say(format!("Beginning. {text} Finis.")).paced(2_000, Duration::from_millis(1))]);
    let mut timed = Timed::open(scene, input, &[]);
    timed.settle();
    timed.step("streaming", "go\r", "Done ·");
    timed.step("find", "\x06beginning", "1 of 1");
    timed.close();
    let thread = timed.terminal.quit();
    Timed::open(scene, input, &["resume", &thread]).step("resume", "", "% left");
    command(scene, input, &["export", &thread]);
}

fn output(scene: &Scene, scale: usize) {
    let input = format!("{}0 MB of output", scale);
    let timed = Timed::open(scene, &input, &[]);
    timed.settle();
    timed.step("`$`", &format!("$yes one line of what a build prints | head -c {scale}0000000\r"), "✓ $ yes");
}

fn changes(scene: &Scene, scale: usize) {
    let mut writer = Writer::default();
    let files: Vec<_> = (0..scale * 50).map(|number| (format!("file{number:03}.rs"), writer.code(100))).collect();
    scene.commit(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    scene.model.on("go", [run("sed -i 's/^/ /' file*.rs"), say("Changed.")]);
    let input = format!("{} changed files", files.len());
    let mut timed = Timed::open(scene, &input, &["go"]);
    timed.terminal.expect_idle("Done ·");
    sleep(4 * PAUSE);
    timed.step("`/diff`", "/diff\r", "file001.rs");
    timed.close();
    timed.terminal.submit("/rewind").expect("Type to filter");
    sleep(PAUSE);
    timed.step("rewind's preview", "\r", "file001.rs");
    timed.close();
    timed.close();
    let thread = timed.terminal.quit();
    command(scene, &input, &["diff", &thread]);
    command(scene, &input, &["rewind", &thread, "--yes"]);
}

fn items(scene: &Scene, scale: usize) {
    const A_TURN: usize = 500;
    let (mut server, mut writer) = (scene.app_server(), Writer::default());
    let thread = server.start_thread();
    let answers = (0..A_TURN).map(|_| say(writer.words(4))).fold(Step::default(), Step::and);
    scene.model.on("the first prompt", [answers.clone()]).on("one more turn", [answers]);
    for turn in 0..scale * 10_000 / A_TURN {
        server.turn(&thread, if turn == 0 { "the first prompt" } else { "one more turn" });
        // Each request holds all that was said since the last compaction.
        if turn % 5 == 2 {
            server.request("thread/compact/start", serde_json::json!({ "threadId": thread }));
            server.finish_turn(&thread);
        }
        server.forget();
    }
    drop(server);
    let input = format!("{scale}0,000 items");
    let timed = Timed::open(scene, &input, &["resume", &thread]);
    timed.step("resume", "", "Done ·");
    timed.settle();
    timed.step("Ctrl+Home", "\x1b[1;5H", "the first prompt");
    timed.step("find, with loading", "\x06first prompt", "1 of 1 ");
    timed.close();
    timed.terminal.resize(100, 30);
    timed.step("resize", "", "% left");
    timed.terminal.submit("/theme").expect("Type to filter");
    timed.step("theme change", "ember", "❯ ember");
    timed.close();
    timed.step("outline", "\x1bOQ", "Your prompts");
}

fn threads(scene: &Scene, scale: usize) {
    let seed = |name: &str| {
        let mut server = scene.app_server();
        for number in 0..scale * 100 {
            let thread = server.start_thread();
            server.turn(&thread, &format!("task {name}{number}."));
            server.request("thread/unsubscribe", serde_json::json!({ "threadId": thread }));
            server.forget();
        }
    };
    drop(scene.app_server());
    thread::scope(|scope| drop(["a", "b"].map(|name| scope.spawn(move || seed(name)))));
    let input = format!("{} threads", scale * 200);
    let timed = Timed::open(scene, &input, &[]);
    timed.settle();
    timed.step("resume picker, first rows", "/resume\r", "task ");
    timed.step("its search", "task a7.", "❯ task a7.");
    command(scene, &input, &["search", "task a7."]);
    command(scene, &input, &["ls", "--all"]);
}
