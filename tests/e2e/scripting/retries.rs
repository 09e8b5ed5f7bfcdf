//! Failures of the model, of the sign-in and of Codex.

use quire::scripted::{Gate, attempts, cut, fail, hold, http_error, run, say};

use super::{assert_ended, events, newest_record, start};
use crate::support::{ClosedPort, Finished, Scene};

#[test]
fn a_passing_failure_is_retried_with_back_off_and_nothing_is_done_twice() {
    let scene = Scene::new();
    let flaky = attempts([http_error(500, "busy"), say("Half").and(cut()), say("Done.")]);
    scene.model.on("go", [run("echo once >> log"), flaky]);
    let events = events(&scene.run(&["run", "--json", "--full-auto", "go"]));
    let delays: Vec<_> = events.iter().filter(|it| it["reason"] == "failure").map(|it| &it["delay_ms"]).collect();
    assert_eq!(delays, [1000, 2000]);
    assert_eq!(events.last().unwrap()["result"], "Done.");
    assert_eq!(scene.read("log"), "once\n");
    assert_eq!(scene.model.requests().pop().unwrap().user_texts(), ["go"]);
}

#[test]
fn failures_and_failed_checks_share_one_number_of_retries() {
    let scene = Scene::new();
    scene.model.on("go", [say("Done.")]).on("not accepted", [http_error(503, "down")]);
    let arguments = ["run", "--validate", "false", "--retry-on-invalid", "--max-retries", "2", "go"];
    assert_ended(&scene.run(&arguments), 1, "503");
    assert_eq!(scene.model.requests().len(), 3);
}

#[test]
fn a_spent_quota_and_a_refused_key_are_not_retried() {
    let scene = Scene::new();
    scene.model.on("quota", [fail("insufficient_quota", "Quota exceeded")]).on("key", [http_error(401, "bad key")]);
    assert_ended(&scene.run(&["run", "quota"]), 1, "Quota exceeded");
    assert_ended(&scene.run(&["run", "key"]), 3, "quire login");
    assert_eq!(scene.model.requests().len(), 2);
    assert_eq!(newest_record(&scene)["exit_code"], 3);
}

#[test]
fn a_user_who_is_signed_out_gets_3_at_once() {
    let scene = Scene::builder().codex_config("[model_providers.scripted]\nrequires_openai_auth = true").build();
    assert_ended(&scene.run(&["run", "hi"]), 3, "quire login");
    assert!(scene.model.requests().is_empty());
    scene.expect_no_processes();
}

#[test]
fn a_model_that_cannot_be_reached_fails_the_run() {
    let scene = Scene::new();
    let closed = ClosedPort::reserve();
    let address = format!("model_providers.scripted.base_url={}/v1", closed.url());
    assert_ended(&scene.run(&["run", "-c", &address, "--max-retries", "1", "hi"]), 1, "trying again");
}

#[test]
fn a_codex_that_dies_is_restarted_and_the_run_goes_on() {
    let scene = Scene::new();
    scene.model.on("go", [run("echo once >> log"), attempts([hold(&Gate::new()), say("Done.")])]);
    let child = start(&scene, &["run", "--full-auto", "go"]);
    scene.model.wait_for_request(|request| !request.tool_outputs().is_empty());
    scene.server().kill();
    assert_eq!(Finished::wait_for(child).success(), "Done.\n");
    assert_eq!(scene.read("log"), "once\n");
    scene.expect_no_processes();
}
