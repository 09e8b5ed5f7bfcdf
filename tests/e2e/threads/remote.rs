//! `--remote`.

use std::io::{BufRead, BufReader};

use super::*;

#[test]
fn the_shared_daemons_socket_is_joined_and_left_running() {
    let scene = Scene::new();
    scene.model.on("go", [run_escalated("echo colour=$COLOUR"), computed(|it| say(it.tool_outputs().concat()))]);
    let mut server =
        scene.program("codex", &["app-server", "--listen", "unix://"]).env("COLOUR", "red").spawn().unwrap();
    eventually("it listens", || scene.run(&["ls", "--remote", "unix://"]).code == 0);
    let id = start(&scene, &["go", "--remote", "unix://"]);
    assert_eq!(scene.run(&["wait", &id, "--remote", "unix://"]).code, 3);
    assert_eq!(listed(&scene, &["--remote", "unix://"])[0]["state"], "needs-you");
    let mut terminal = scene.open(&["--remote", "unix://"]);
    terminal.press(Key::LEFT).expect("needs-you (approval)");
    narrow(&terminal, "approval").press(Key::ENTER).choose("Yes, once");
    terminal.expect_idle("colour=red");
    terminal.quit();
    assert!(server.try_wait().unwrap().is_none());
    scene.processes().iter().filter(|it| it.pid == server.id()).for_each(|it| it.signal(Signal::TERM));
    server.wait().unwrap();
    scene.expect_no_processes();
}

#[test]
fn a_server_on_a_port_takes_its_token_from_a_variable() {
    let scene = Scene::builder().env("RIGHT", "a-token-for-this-test").env("WRONG", "another").build();
    let token = scene.root.join("token");
    scene.write(&token, "a-token-for-this-test");
    let listen = ["app-server", "--listen", "ws://127.0.0.1:0", "--ws-auth", "capability-token", "--ws-token-file"];
    let mut server = scene.program("codex", &listen).arg(&token).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let pattern = regex::Regex::new(r"ws://127\.0\.0\.1:\d+").unwrap();
    let address = log.find_map(|line| Some(pattern.find(&line.unwrap())?.as_str().to_owned())).unwrap();
    let run = |variable, arguments: &[&str]| {
        scene.run(&[arguments, &["--remote", &address, "--remote-auth-token-env", variable]].concat())
    };
    assert!(run("WRONG", &["ls"]).stderr.contains("401"));
    assert_eq!(run("UNSET", &["ls"]).code, 2);
    let id = run("RIGHT", &["start", "hello"]).success();
    assert_eq!(run("RIGHT", &["wait", id.trim()]).success(), "Okay.\n");
    assert_eq!(scene.run(&["ls", "--remote", "localhost:1"]).code, 2);
    server.kill().unwrap();
    server.wait().unwrap();
    scene.expect_no_processes();
}
