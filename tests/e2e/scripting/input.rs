//! The prompt and standard input.

use std::process::Stdio;

use super::{assert_ended, newest_record};
use crate::support::{Finished, Scene};

#[test]
fn piped_input_is_added_to_the_prompt_or_is_all_of_it() {
    let scene = Scene::new();
    for (arguments, prompt) in
        [(&["run", "Explain"][..], "Explain\n\na log"), (&["run", "-"], "a log"), (&["run"], "a log")]
    {
        scene.run_with_input(arguments, "\u{feff}a log\n").success();
        assert_eq!(scene.model.requests().pop().unwrap().prompt(), prompt);
    }
}

#[test]
fn input_that_is_endless_too_long_or_not_text_is_refused() {
    let scene = Scene::new();
    let endless = std::fs::File::open("/dev/zero").unwrap();
    assert_ended(&Finished::of(scene.command(&["run", "hi"]).stdin(endless)), 2, "Put it in a file");
    assert_ended(&scene.run_with_input(&["run", "hi"], "x".repeat(1 << 20)), 2, "Put it in a file");
    assert_ended(&scene.run_with_input(&["run", "hi"], b"\xff\xfea\0"), 2, "not UTF-8");
    assert!(scene.model.requests().is_empty());
}

#[test]
fn input_that_never_ends_is_told_of_and_the_timeout_covers_it() {
    let scene = Scene::new();
    let mut child = scene.command(&["run", "--timeout", "3", "hi"]).stdin(Stdio::piped()).spawn().unwrap();
    let _left_open = child.stdin.take();
    assert_ended(&Finished::wait_for(child), 4, "waiting for the end of standard input");
    assert_eq!(newest_record(&scene)["stop_reason"], "timeout");
    assert!(scene.model.requests().is_empty());
    scene.expect_no_processes();
}
