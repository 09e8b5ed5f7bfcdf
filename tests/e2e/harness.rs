//! The scripted model, the demo and the test terminal, checked against the real Codex with no Quire in between.

use std::time::Duration;

use quire::codex::executable;
use quire::scripted::demo::Demo;
use quire::scripted::*;
use serde_json::{Value, json};

use crate::support::*;

/// One line for each completed item: its type, and its status or text.
fn outline(server: &AppServer) -> Vec<String> {
    let line = |item: &Value| {
        let detail = item["status"].as_str().or(item["text"].as_str()).unwrap_or_default();
        format!("{} {detail}", item["type"].as_str().unwrap()).trim_end().to_owned()
    };
    server.items().into_iter().map(line).collect()
}

#[test]
fn the_version_in_the_manifest_is_the_one_that_codex_reports() {
    let scene = Scene::new();
    let found = executable::find(Some(&scene.bin.join("codex")), &scene.root).unwrap();
    assert_eq!(&found, tested_codex());
    assert_eq!(scene.codex(&["--version"]).success().trim(), format!("codex-cli {}", found.version));
}

#[test]
fn a_script_plays_step_by_step_on_both_kinds_of_model() {
    for model in [CODE_MODE_MODEL, DIRECT_TOOLS_MODEL] {
        let scene = Scene::builder().model(model).build();
        let look = think("Hm.").and(web_search("quire")).and(run("echo one")).and(run("echo two"));
        scene.model.on("go", [look, patch("*** Add File: a.txt\n+a"), say("Dóne.").paced(1, Duration::ZERO)]);
        let mut server = scene.app_server();
        let thread = server.start_thread();
        server.turn(&thread, "go");

        let command = "commandExecution completed";
        let expected =
            ["userMessage", "reasoning", "webSearch", command, command, "fileChange completed", "agentMessage Dóne."];
        assert_eq!(outline(&server), expected);
        assert_eq!(scene.read("a.txt"), "a\n");
        let requests = scene.model.requests();
        assert_eq!((requests.len(), requests[2].model(), requests[2].user_texts()), (3, model, vec!["go".into()]));
        assert!(requests[2].tool_outputs()[1].contains("two"));
    }
}

#[test]
fn javascript_runs_in_code_mode() {
    let scene = Scene::new();
    scene.model.on("go", [script("text(await tools.exec_command({cmd: 'echo $((6 * 7))x'}))"), say("Done.")]);
    assert_eq!(scene.codex(&["exec", "go"]).success(), "Done.\n");
    assert!(scene.model.requests()[1].tool_outputs()[0].contains("42x"));
}

#[test]
fn failures_reach_the_client_as_codex_names_them() {
    let scene = Scene::new();
    let failures = [http_error(500, "oops"), fail("insufficient_quota", "Pay."), say("Half").and(cut())];
    scene.model.on("go", [attempts(failures.into_iter().chain([say("At last.")]))]);
    let mut server = scene.app_server();
    let thread = server.start_thread();
    for cause in ["internalServerError", "usageLimitExceeded", "other"] {
        assert_eq!(server.turn(&thread, "go")["error"]["codexErrorInfo"], cause);
    }
    assert_eq!(server.turn(&thread, "go")["status"], "completed");
    assert_eq!(outline(&server)[3..], ["userMessage", "agentMessage At last."]);
}

#[test]
fn a_gate_holds_a_message_and_usage_follows_it() {
    let (scene, gate) = (Scene::new(), Gate::new());
    let step = say("Before, after.").held_after("Before,", &gate).tokens(5000);
    scene.model.on("go", [step.header("x-codex-primary-used-percent", "41")]);
    let mut server = scene.app_server();
    let thread = server.start_thread();
    server.start_turn(&thread, "go");
    assert_eq!(server.next("item/agentMessage/delta")["params"]["delta"], "Before,");
    gate.open();
    assert_eq!(server.next("item/agentMessage/delta")["params"]["delta"], " after.");
    assert_eq!(server.next("thread/tokenUsage/updated")["params"]["tokenUsage"]["last"]["totalTokens"], 5000);
    assert_eq!(server.next("account/rateLimits/updated")["params"]["rateLimits"]["primary"]["usedPercent"], 41);
}

#[test]
fn the_approval_reviewer_has_a_script_of_its_own() {
    let scene = Scene::builder().codex_config("approvals_reviewer = 'auto_review'").build();
    let prompt = "a prompt that is longer than the trigger of the reviewer";
    scene.model.on(prompt, [run_escalated("touch ../outside"), say("Done.")]);
    scene.model.on(APPROVAL_REVIEW, [say(r#"{"outcome":"allow"}"#)]);
    let mut server = scene.app_server();
    let thread = server.start_thread();
    server.turn(&thread, prompt);
    assert!(scene.exists("../outside"));
}

#[test]
fn a_route_serves_another_address() {
    let scene = Scene::new();
    scene.model.route("POST", "/gateway/responses", |request| Response::new(400, format!("no {}", request.model())));
    let base_url = format!("model_providers.scripted.base_url='{}/gateway'", scene.model.url());
    let finished = scene.codex(&["exec", "-c", &base_url, "go"]);
    assert!(finished.stderr.contains(&format!("no {CODE_MODE_MODEL}")), "{finished:#?}");
}

/// Plays the tour up to its approval, and answers that.
fn tour(scene: &Scene, decision: &str) -> (Demo, AppServer, String) {
    let demo = Demo::prepare(&scene.root.join("demo")).unwrap();
    let mut codex = scene.program("codex", &["app-server"]);
    codex.current_dir(&demo.project).env("CODEX_HOME", &demo.codex_home);
    let mut server = AppServer::start(codex);
    let thread = server.start_thread();
    server.start_turn(&thread, demo.prompt);
    let approval = server.next("item/commandExecution/requestApproval");
    server.answer(&approval, json!({"decision": decision}));
    server.finish_turn(&thread);
    (demo, server, thread)
}

fn last_line(server: &AppServer) -> String {
    outline(server).pop().unwrap()
}

#[test]
fn the_demo_really_mends_a_failing_test() {
    let scene = Scene::new();
    let (demo, mut server, thread) = tour(&scene, "accept");
    let mut work = outline(&server);
    work.retain(|line| !line.starts_with("agentMessage") && line != "reasoning");
    let (failed, done) = ("commandExecution failed", "commandExecution completed");
    assert_eq!(work, ["userMessage", failed, done, "fileChange completed", done, "contextCompaction", done]);
    assert!(last_line(&server).contains("The tests now run before every commit."));
    let plan = &server.seen.iter().rfind(|message| message["method"] == "turn/plan/updated").unwrap()["params"]["plan"];
    assert!(plan.as_array().unwrap().iter().all(|task| task["status"] == "completed"), "{plan}");
    let hook = Finished::of(scene.program("sh", &[".git/hooks/pre-commit"]).current_dir(&demo.project));
    assert!(hook.success().ends_with("4 passed, 0 failed\n"));

    server.turn(&thread, "Now write a compiler.");
    assert!(last_line(&server).contains("scripted") && last_line(&server).contains("/diff"));
    server.turn(&thread, demo.prompt);
    assert!(last_line(&server).contains("already fixed"));
    let is_warning = |message: &&Value| message["method"] == "warning" || message["method"] == "configWarning";
    let warnings: Vec<_> = server.seen.iter().filter(is_warning).collect();
    assert!(warnings.is_empty(), "{warnings:?}");
}

#[test]
fn the_demo_goes_on_after_a_rejection() {
    let scene = Scene::new();
    let (demo, server, _) = tour(&scene, "decline");
    assert!(last_line(&server).contains("The hook is not installed"));
    assert!(!scene.exists(demo.project.join(".git/hooks/pre-commit")));
}

#[test]
fn the_demo_ends_its_tour_once_after_a_stop() {
    let scene = Scene::new();
    let (_demo, mut server, thread) = tour(&scene, "cancel");
    server.turn(&thread, "No hooks, please.");
    assert!(last_line(&server).contains("The hook is not installed"));
    server.turn(&thread, "And now?");
    assert!(last_line(&server).contains("scripted") && !last_line(&server).contains("hook"));
}

#[test]
fn the_terminal_drives_the_stock_ui() {
    let scene = Scene::new();
    scene.model.on("hello", [say("A **bold** answer.")]);
    let mut terminal = scene.launch("codex", &["hello"]);
    assert!(terminal.style("bold answer").bold);
    assert!(terminal.modes().is_raw() && terminal.modes().bracketed_paste);
    terminal.resize(100, 30).paste("/quit").expect("/quit");
    terminal.press(Key::ENTER);
    assert_eq!(terminal.wait_exit(), 0);
    terminal.expect_restored();
    scene.expect_no_processes();
}

#[test]
fn a_hang_up_types_nothing_and_what_outlives_it_is_still_listed() {
    let scene = Scene::new();
    let script = "trap '' HUP; sleep 600 <&- >&- 2>&- & echo ready; if read line; then exit 1; else exit 7; fi";
    let mut terminal = scene.launch("sh", &["-c", script]);
    terminal.expect("ready");
    terminal.hang_up();
    assert_eq!(terminal.wait_exit(), 7);
    eventually("only the sleep is left", || matches!(&scene.processes()[..], [one] if one.command_line == "sleep 600"));
}

#[test]
fn a_process_is_listed_even_as_it_turns_into_another_program() {
    let scene = Scene::new();
    let script = r#"exec /bin/sh -c "$0" "$0" $(($1 + 1))"#;
    let mut changing = scene.program("/bin/sh", &["-c", script, script, "0"]).spawn().unwrap();
    let missed = (0..100).filter(|_| scene.processes().is_empty()).count();
    changing.kill().unwrap();
    changing.wait().unwrap();
    assert_eq!(missed, 0);
}

#[test]
fn a_scene_ends_its_own_processes_and_no_others() {
    let (scene, neighbour) = (Scene::new(), Scene::new());
    let stubborn = scene.program("sh", &["-c", "trap '' TERM; touch ready; exec sleep 600"]).spawn().unwrap();
    let mut spared = neighbour.launch("sleep", &["600"]);
    eventually("it ignores SIGTERM", || scene.exists("ready"));
    let root = scene.root.clone();
    drop(scene);
    assert_eq!(Finished::wait_for(stubborn).code, 128 + Signal::KILL.as_raw());
    assert!(!root.exists() && spared.is_running());
}

#[test]
fn the_terminal_answers_late_and_keeps_title_and_clipboard() {
    let scene = Scene::new();
    let script = r"stty raw -echo; printf '\033]2;a;b\a\033]52;c;aGk=\a\033[?1004h\033]11;?\aasked'; head -c 24 > got";
    let options = TerminalOptions::default().light().silent();
    let mut terminal = Terminal::start(&scene.program("sh", &["-c", script]), options);
    terminal.expect("asked");
    terminal.press(Key::ESC).answer_queries();
    assert_eq!(terminal.wait_exit(), 0);
    assert_eq!(scene.read("got"), "\x1b\x1b]11;rgb:ffff/ffff/ffff");
    assert_eq!((terminal.title(), terminal.clipboard()), ("a;b".into(), Some("hi".into())));
    assert!(terminal.modes().is_raw() && terminal.modes().others.contains(&1004));
}

#[test]
fn snapshots_do_not_depend_on_durations_or_scratch_paths() {
    let script =
        r#"printf '  test%33s\n  took %s, \033[1;31m名前\033[m\n%s\nend' "exit 1, $0" "$0" "${HOME#/private}""#;
    for duration in ["3s", "12.5s", "840ms", "1m 02s"] {
        let scene = Scene::new();
        let terminal = Terminal::start(&scene.program("sh", &["-c", script, duration]), TerminalOptions::sized(40, 4));
        let screen = terminal.expect("end");
        insta::allow_duplicates!(screen.styled_snapshot("stable_screen"));
    }
}
