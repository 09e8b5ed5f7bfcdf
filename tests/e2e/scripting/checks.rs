//! Schemas and validating commands.

use quire::scripted::{run, say};
use serde_json::json;

use super::{ENDLESS, assert_ended, newest_record, process, start, wait_for_endless};
use crate::support::{Finished, Scene, Signal};

const PERSON: &str =
    r#"{"type":"object","properties":{"name":{"type":"string"},"age":{"type":"integer"}},"required":["name"]}"#;

fn scene_with_schema(schema: &str) -> Scene {
    let scene = Scene::new();
    scene.write("schema.json", format!("\u{feff}{schema}\r\n"));
    scene
}

#[test]
fn a_schema_with_an_optional_field_is_sent_strict_and_the_answer_fits_the_original() {
    let scene = scene_with_schema(PERSON);
    scene.model.on("who", [say(r#"{"name":"Ada","age":null}"#)]);
    assert_eq!(scene.run(&["run", "--schema", "schema.json", "who"]).success(), "{\"name\":\"Ada\"}\n");
    let format = &scene.model.requests()[0].body["text"]["format"];
    assert_eq!((&format["strict"], &format["schema"]["required"]), (&json!(true), &json!(["name", "age"])));
    assert_eq!(format["schema"]["additionalProperties"], false);
}

#[test]
fn a_schema_with_no_strict_form_is_asked_for_in_words() {
    let scene = scene_with_schema(r#"{"type":"array"}"#);
    scene.model.on("list", [say("```json\n[1]\n```")]);
    assert_eq!(scene.run(&["run", "--schema", "schema.json", "list"]).success(), "[1]\n");
    let request = &scene.model.requests()[0];
    assert!(request.body["text"]["format"].is_null() && request.prompt().ends_with(r#"{"type":"array"}"#));
}

#[test]
fn an_invalid_answer_goes_back_with_its_errors_in_the_same_thread() {
    let scene = scene_with_schema(PERSON);
    scene.model.on("who", [say("Ada")]).on("not JSON", [say(r#"{"name":5}"#)]);
    scene.model.on("at /name: 5 is not of type", [say(r#"{"name":"Ada"}"#)]);
    assert_eq!(scene.run(&["run", "--schema", "schema.json", "who"]).success(), "{\"name\":\"Ada\"}\n");
    let last = scene.model.requests().pop().unwrap();
    assert!(last.user_texts().len() == 3 && last.body["text"]["format"].is_object());
    assert_eq!(newest_record(&scene)["attempts"], 3);
}

#[test]
fn an_answer_that_stays_invalid_exits_with_5() {
    let scene = scene_with_schema(PERSON);
    scene.model.on("", [say("{}")]);
    assert_ended(&scene.run(&["run", "--schema", "schema.json", "who"]), 5, "\"name\" is a required property");
    assert_eq!(scene.model.requests().len(), 3);
    assert_ended(&scene.run(&["run", "--schema", "schema.json", "--schema-retries", "0", "who"]), 5, "does not fit");
    assert_eq!(scene.model.requests().len(), 4);
    let record = newest_record(&scene);
    assert_eq!((&record["result"], &record["last_answer"]), (&json!(null), &json!("{}")));
}

#[test]
fn a_validator_gets_the_answer_and_its_failure_ends_the_run() {
    let scene = Scene::new();
    scene.model.on("", [say("$(touch injected)")]);
    scene.run(&["run", "--validate", "cat > got", "hi"]).success();
    assert!(scene.read("got") == "$(touch injected)\n" && !scene.exists("injected"));
    assert_ended(&scene.run(&["run", "--validate", "true", "--validate", "seq 77 78 >&2; exit 9", "hi"]), 5, "77\n78");
    assert_eq!(scene.model.requests().len(), 2);
}

#[test]
fn a_failed_check_goes_back_until_it_passes_or_the_retries_are_spent() {
    let scene = Scene::new();
    scene.model.on("fix", [say("Fixed.")]).on("No such file", [run("touch mended"), say("Really fixed.")]);
    let finished = scene.run(&["run", "--full-auto", "--validate", "cat mended", "--retry-on-invalid", "fix"]);
    assert_eq!(finished.success(), "Really fixed.\n");
    assert_eq!(scene.model.requests().pop().unwrap().user_texts()[0], "fix");
    for (options, attempts) in [(&[][..], 4), (&["--max-retries", "1"], 2)] {
        let arguments = [&["run", "--validate", "false", "--retry-on-invalid", "fix"], options].concat();
        assert_ended(&scene.run(&arguments), 5, "the check `false` failed");
        assert_eq!(newest_record(&scene)["attempts"], attempts);
    }
}

#[test]
fn megabytes_from_a_check_reach_the_model_as_their_start_and_their_end() {
    let scene = Scene::new();
    let arguments = ["run", "--validate", "seq 2000000; false", "--retry-on-invalid", "--max-retries", "1", "hi"];
    assert_eq!(scene.run(&arguments).code, 5);
    let feedback = scene.model.requests()[1].prompt();
    assert!(feedback.len() < 40_000, "{}", feedback.len());
    assert!(["\n1\n2\n", "bytes left out", "1999999\n2000000\n"].iter().all(|part| feedback.contains(part)));
}

#[test]
fn a_check_that_hangs_is_ended_with_all_that_it_started() {
    let scene = Scene::new();
    let check = format!("{ENDLESS} & wait");
    let child = start(&scene, &["run", "--validate", &check, "hi"]);
    wait_for_endless(&scene);
    process(&child).signal(Signal::TERM);
    assert_ended(&Finished::wait_for(child), 4, "cancelled");
    assert_ended(&scene.run(&["run", "--validate", &check, "--timeout", "4", "hi"]), 4, "timed out");
    scene.expect_no_processes();
}

#[test]
fn a_daemon_that_a_check_leaves_behind_is_not_waited_for() {
    let scene = Scene::new();
    assert_eq!(scene.run(&["run", "--validate", &format!("{ENDLESS} &"), "hi"]).success(), "Okay.\n");
}
