//! Each feature on a large input and on ten times that: how long it takes, and the longest that a key waits meanwhile.

#[path = "../common/mod.rs"]
pub mod common;
mod report;
mod trial;

use std::thread::{self, sleep};
use std::time::Duration;

use common::content::Writer;
use common::is_wanted;
use common::support::{Scene, Terminal};
use quire::scripted::{Step, run, run_escalated, say};
use report::Report;
use serde_json::json;
use trial::{PAUSE, Trial, close};

type Case = fn(&mut Trial);

const CASES: [(&str, &str, Case); 8] = [
    ("files", "10,000 files, 100 skills", files),
    ("answer", "1 MB answer", |trial| answer(trial, Writer::default().markdown(trial.scale << 20))),
    ("line", "1 MB line", |trial| answer(trial, "word ".repeat((trial.scale << 20) / 5))),
    ("output", "10 MB of output", output),
    ("changes", "50 changed files", changes),
    ("items", "10,000 items", items),
    ("threads", "200 threads", threads),
    ("fixed", "None", fixed),
];

/// Each with a text that shows once it is filled.
const SMALL_PICKERS: [(&str, &str); 16] = [
    ("/model", "╭ Model"),
    ("/effort", "╭ Effort"),
    ("/permissions", "╭ Permissions"),
    ("/theme", "╭ Theme"),
    ("/settings", "╭ Settings"),
    ("/footer", "╭ Footer"),
    ("/providers", "OpenAI API key"),
    ("/login", "╭ Sign in"),
    ("/mcp", "There is no MCP server"),
    ("/hooks", "There is no hook"),
    ("/plugins", "There is no plugin"),
    ("/rules", "There is no such grant"),
    ("/ps", "No command is running"),
    ("/queue", "Nothing is queued"),
    ("/status", "╭ Status"),
    ("/help", "╭ Keys"),
];

fn main() {
    println!("{}", Report::HEADING);
    for (_, input, case) in CASES.into_iter().filter(|(name, ..)| is_wanted(name)) {
        let mut report = Report::default();
        for scale in [1, 10] {
            case(&mut Trial { scene: &Scene::new(), scale, report: &mut report });
        }
        report.print(input);
    }
}

fn files(trial: &mut Trial) {
    let scene = trial.scene;
    (0..trial.scale * 10_000).for_each(|number| scene.write(format!("part{}/file{number}.rs", number / 100), ""));
    scene.write("part7/needle.rs", "");
    for number in 0..trial.scale * 100 {
        let skill = format!("---\nname: craft{number}\ndescription: Does craft number {number}\n---\n");
        scene.write(format!(".agents/skills/craft{number}/SKILL.md"), skill);
    }
    let terminal = trial.open(&[]);
    trial.step(&terminal, "`@`", "@needle", "part7/needle.rs");
    trial.step(&terminal, "palette", "\x15/craft77", "Does craft number 77");
    terminal.type_text("\x15");
    trial.visit(&terminal, "/skills", "Does craft number");
}

fn answer(trial: &mut Trial, text: String) {
    trial.scene.model.on("go", [say(format!("Beginning. {text} Finis.")).paced(2_000, Duration::from_millis(1))]);
    let mut terminal = trial.open(&[]);
    trial.step(&terminal, "streaming", "go\r", "Done ·");
    trial.step(&terminal, "find", "\x06beginning.", "1 of 1");
    close(&terminal);
    restyle_and_export(trial, &terminal);
    let thread = terminal.quit();
    trial.step(&trial.launch(&["resume", &thread]), "resume", "", "% left");
    trial.command(&["export", &thread]).success();
}

fn restyle_and_export(trial: &mut Trial, terminal: &Terminal) {
    terminal.resize(100, 30);
    trial.step(terminal, "resize", "", "% left");
    terminal.submit("/theme").expect("Type to filter");
    trial.step(terminal, "theme change", "ember", "❯ ember");
    close(terminal);
    trial.visit(terminal, "/copy", "╭ Copy");
    trial.step(terminal, "`/export`", "\x1b[1;5F/export thread.md\r", "Exported to");
}

fn output(trial: &mut Trial) {
    let (mut terminal, bytes) = (trial.open(&[]), trial.scale * 10_000_000);
    trial.step(&terminal, "`$`", &format!("$yes one line of what a build prints | head -c {bytes}\r"), "✓ $ yes");
    terminal.quit();
    let line = format!("$yes | tr -d '\\n' | head -c {bytes}\r");
    trial.step(&trial.open(&[]), "`$`, in one line", &line, "✓ $ yes");
}

fn changes(trial: &mut Trial) {
    let (scene, mut writer) = (trial.scene, Writer::default());
    let files: Vec<_> = (0..trial.scale * 50).map(|number| (format!("file{number:03}.rs"), writer.code(100))).collect();
    scene.commit(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    scene.model.on("go", [run("sed -i 's/^/ /' file*.rs"), say("Changed.")]);
    let mut terminal = trial.open(&["go"]);
    terminal.expect_idle("Done ·");
    sleep(4 * PAUSE);
    trial.visit(&terminal, "/diff", "file001.rs");
    terminal.submit("/rewind").expect("Type to filter");
    sleep(PAUSE);
    trial.step(&terminal, "rewind's preview", "\r", "file001.rs");
    close(&terminal);
    close(&terminal);
    let thread = terminal.quit();
    trial.command(&["diff", &thread]).success();
    trial.command(&["rewind", &thread, "--yes"]).success();
}

fn items(trial: &mut Trial) {
    const A_TURN: usize = 500;
    let (mut server, mut writer) = (trial.seeder(), Writer::default());
    let thread = server.start_thread();
    let answers = (0..A_TURN).map(|_| say(writer.words(4))).fold(Step::default(), Step::and);
    trial.scene.model.on("the first prompt", [answers.clone()]).on("one more turn", [answers]);
    for turn in 0..trial.scale * 10_000 / A_TURN {
        server.turn(&thread, if turn == 0 { "the first prompt" } else { "one more turn" });
        // Each request holds all that was said since the last compaction.
        if turn % 5 == 2 {
            server.request("thread/compact/start", json!({ "threadId": thread }));
            server.finish_turn(&thread);
        }
        server.forget();
    }
    drop(server);
    let mut terminal = trial.launch(&["resume", &thread]);
    trial.step(&terminal, "resume", "", "% left");
    trial.step(&terminal, "Ctrl+Home", "\x1b[1;5H", "the first prompt");
    trial.step(&terminal, "find, while history loads", "\x06first prompt", "1 of 1 ");
    close(&terminal);
    trial.visit(&terminal, "/outline", "Your prompts");
    trial.visit(&terminal, "/rewind", "one more turn  ");
    restyle_and_export(trial, &terminal);
    trial.step(&terminal, "a turn", "and now this\r", "Okay.");
    terminal.expect_idle("Okay.");
    terminal.quit();
    trial.command(&["export", &thread]).success();
    trial.command(&["run", "--resume", &thread, "and this"]).success();
    trial.command(&["diff", &thread]).success();
    trial.command(&["rewind", &thread, "--yes"]).success();
    trial.command(&["rewind", &thread, "--undo"]).success();
}

fn threads(trial: &mut Trial) {
    /// A server keeps its threads loaded for a while, and slows down under many.
    const A_SERVER: usize = 100;
    let seed = |name: &str| {
        for hundred in 0..trial.scale {
            let mut server = trial.seeder();
            for number in hundred * A_SERVER..(hundred + 1) * A_SERVER {
                let thread = server.start_thread();
                server.turn(&thread, &format!("task {name}{number}."));
                server.forget();
            }
        }
    };
    drop(trial.seeder());
    thread::scope(|scope| drop(["a", "b"].map(|name| scope.spawn(move || seed(name)))));
    let mut terminal = trial.open(&[]);
    trial.step(&terminal, "`/resume`", "/resume\r", &format!("1 of {}", trial.scale * 2 * A_SERVER));
    trial.step(&terminal, "its search", "task a7.", "❯ task a7.");
    close(&terminal);
    terminal.quit();
    trial.command(&["search", "task a7."]).success();
    trial.command(&["ls", "--all"]).success();
    drive_a_thread(trial);
}

/// By its name, which has to be looked for among all the others.
fn drive_a_thread(trial: &mut Trial) {
    trial.scene.model.on("ask twice", [run_escalated("true"), run_escalated("false"), run_escalated("sleep 60")]);
    trial.command(&["start", "ask twice", "--name", "asker"]).success();
    let wait_for_request = |trial: &Trial| assert_eq!(trial.scene.run(&["wait", "asker"]).code, 3);
    wait_for_request(trial);
    trial.command(&["ls"]).success();
    trial.command(&["pending", "asker"]).success();
    let mut terminal = trial.launch(&["attach", "asker"]);
    trial.step(&terminal, "`quire attach`", "", "Yes, once");
    terminal.hang_up();
    terminal.wait_exit();
    for answer in ["approve", "reject"] {
        trial.command(&[answer, "asker"]).success();
        wait_for_request(trial);
    }
    trial.command(&["stop", "asker"]).success();
    trial.command(&["send", "asker", "hello"]).success();
    trial.command(&["wait", "asker"]).success();
    trial.command(&["end", "asker"]).success();
}

/// What has no input that grows. It is simply timed twice.
fn fixed(trial: &mut Trial) {
    let terminal = trial.open(&["hello"]);
    terminal.expect_idle("Okay.");
    SMALL_PICKERS.into_iter().for_each(|(command, shown)| trial.visit(&terminal, command, shown));
    trial.visit(&terminal, "/threads", "tab 1");
    trial.visit(&terminal, "/review", "Uncommitted changes");
    terminal.submit("again").expect_idle("▌ again");
    trial.visit(&terminal, "/history", "│ ❯ ");
    for arguments in [&["run", "hello"][..], &["runs"], &["completions", "bash"], &["man"], &["licences"], &["logout"]]
    {
        trial.command(arguments).success();
    }
    trial.command(&["doctor"]);
}
