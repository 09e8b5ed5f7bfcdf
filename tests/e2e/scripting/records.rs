//! `quire runs`.

use std::collections::HashSet;

use quire::scripted::{Gate, hold, say};
use serde_json::{Value, json};

use super::{assert_ended, endless_step, newest_record, process, records, start, wait_for_endless};
use crate::support::{CODE_MODE_MODEL, Finished, Scene, Signal, eventually};

#[test]
fn a_run_is_recorded_unless_it_opts_out() {
    let scene = Scene::new();
    scene.run(&["run", "--no-record", "a secret"]).success();
    assert_ended(&scene.run(&["runs"]), 0, "There are no runs yet");
    scene.run(&["run", "the task"]).success();
    let [record] = &records(&scene)[..] else { panic!("one run is on record") };
    let (id, thread) = (record["run_id"].as_str().unwrap(), record["thread_id"].as_str().unwrap());
    assert!(record["started_at_ms"].as_u64().unwrap() < record["ended_at_ms"].as_u64().unwrap());
    let list = scene.run(&["runs"]).success();
    assert!(list.contains(&format!("\n{id}  complete")) && list.ends_with("1k  the task\n"), "{list}");
    let details = scene.run(&["runs", &id[..4]]).success();
    assert!([thread, CODE_MODE_MODEL, "Attempts     1", "Result       Okay."].iter().all(|it| details.contains(it)));
    assert_eq!(serde_json::from_str::<Value>(&scene.run(&["runs", id, "--json"]).success()).unwrap(), *record);
    assert_ended(&scene.run(&["runs", "nothing"]), 1, "there is no run nothing");
}

#[test]
fn a_killed_run_reads_as_an_error_and_leaves_nothing_running() {
    let scene = Scene::new();
    scene.model.on("go", [endless_step()]);
    let child = start(&scene, &["run", "--yolo", "go"]);
    wait_for_endless(&scene);
    eventually("it reads as running", || newest_record(&scene)["status"] == "running");
    process(&child).signal(Signal::KILL);
    Finished::wait_for(child);
    let record = newest_record(&scene);
    assert_eq!((&record["status"], &record["error"]), (&json!("error"), &json!("the run's process was killed")));
    scene.expect_no_processes();
}

#[test]
fn eight_runs_at_once_keep_eight_right_records() {
    let (scene, gate) = (Scene::new(), Gate::new());
    let runs = [1, 2, 3, 4, 5, 6, 7, 8].map(|number| {
        let prompt = format!("task {number}");
        scene.model.on(&prompt, [hold(&gate).and(say(format!("answer {number}"))).tokens(100 * number)]);
        (number, start(&scene, &["run", &prompt]))
    });
    for (number, _) in &runs {
        scene.model.wait_for_request(|request| request.prompt() == format!("task {number}"));
    }
    gate.open();
    for (number, child) in runs {
        assert_eq!(Finished::wait_for(child).success(), format!("answer {number}\n"));
        let record = records(&scene).into_iter().find(|it| it["prompt"] == format!("task {number}")).unwrap();
        assert_eq!((&record["status"], &record["result"]), (&json!("complete"), &json!(format!("answer {number}"))));
        assert_eq!(record["tokens"]["total"], 100 * number);
    }
    let threads: Vec<_> = records(&scene).iter().map(|record| record["thread_id"].to_string()).collect();
    assert_eq!((threads.len(), HashSet::<&String>::from_iter(&threads).len()), (8, 8));
    scene.expect_no_processes();
}
