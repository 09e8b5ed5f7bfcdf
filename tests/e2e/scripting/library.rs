//! `quire::Run`, as a program uses it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::StreamExt;
use quire::scripted::{Gate, Model, hold, run, say};
use quire::{EntryStatus, ErrorKind, Event, Middleware, Run, Status, StopReason};

use super::{ENDLESS, endless_step};
use crate::support::{Finished, Scene, eventually};

const IS_THE_PROGRAM: &str = "QUIRE_TEST_IS_THE_PROGRAM";

/// The library takes its folders from the environment, so the test runs again in a process that has a scene's.
fn as_a_program<Body: FnOnce(&Model)>(body: Body) {
    if std::env::var_os(IS_THE_PROGRAM).is_some() {
        let (model, codex_home) = (Model::start().unwrap(), std::env::var_os("CODEX_HOME").unwrap());
        model.write_config(codex_home.as_ref(), Some(&std::env::current_dir().unwrap()), "").unwrap();
        return body(&model);
    }
    let (_binary, test) = std::any::type_name::<Body>().trim_end_matches("::{{closure}}").split_once("::").unwrap();
    let scene = Scene::new();
    let mut program = scene.program(std::env::current_exe().unwrap(), &["--exact", test]);
    assert!(Finished::of(program.env(IS_THE_PROGRAM, "1")).success().contains("1 passed"));
    scene.expect_no_processes();
}

#[derive(Debug, PartialEq, schemars::JsonSchema, serde::Deserialize)]
struct Count {
    files: u8,
    note: Option<String>,
    #[serde(default)]
    is_exact: bool,
}

#[test]
fn the_result_is_a_rust_type_that_a_closure_has_checked_with_no_runtime() {
    as_a_program(|model| {
        model.on("count", [say(r#"{"files":"many"}"#)]).on("the schema", [say(r#"{"files":0}"#)]);
        model.on("Look harder", [say(r#"{"files":3,"note":null,"is_exact":null}"#)]);
        let is_some = |count: &Count| if count.files > 0 { Ok(()) } else { Err("Look harder.".to_owned()) };
        let mut run = Run::new("count").output::<Count>().validate(is_some).retry_on_invalid(true).start().unwrap();
        assert!(matches!(run.events().blocking_next(), Some(Event::Started { .. })));
        assert_eq!(run.wait(), Ok(Count { files: 3, note: None, is_exact: false }));
        assert_eq!(model.requests()[0].body["text"]["format"]["schema"]["properties"]["files"]["type"], "integer");
    });
}

#[test]
fn an_extra_folder_can_be_written_to() {
    as_a_program(|model| {
        let extra = std::env::home_dir().unwrap().join("extra");
        std::fs::create_dir(&extra).unwrap();
        model.on("write", [run("touch ../extra/inside ../outside"), say("Done.")]);
        Run::new("write").full_auto().extra_folder(&extra).start().unwrap().wait().unwrap();
        assert!(extra.join("inside").exists() && !extra.with_file_name("outside").exists());
    });
}

#[test]
fn the_state_can_be_watched_and_the_events_streamed_on_a_runtime() {
    as_a_program(|model| {
        let gate = Gate::new();
        model.on("go", [run("seq 5"), hold(&gate).and(say("Done."))]);
        // With no I/O and no timers, since the run must need nothing of it.
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            let mut run = Run::new("go").model("gpt-5.5").tail_lines(2).start().unwrap();
            let mut watch = run.watch();
            let state = watch.wait_for(|it| it.tail.iter().any(|it| it.text == "4\n5")).await.unwrap().clone();
            assert_eq!((state.status, state.model.as_deref()), (Status::Running, Some("gpt-5.5")));
            gate.open();
            let events: Vec<Event> = run.events().collect().await;
            assert_eq!(events[0], Event::Started { run_id: state.run_id });
            assert_eq!(events.last(), Some(&Event::Result(Box::new(run.state()))));
            assert_eq!(tokio::spawn(run).await.unwrap().unwrap(), "Done.");
            assert_eq!((watch.borrow().status, &watch.borrow().thread_id), (Status::Complete, &state.thread_id));
        });
    });
}

struct Wrap(&'static str, Arc<Mutex<Vec<Event>>>);

impl Middleware for Wrap {
    fn prompt(&mut self, prompt: String) -> String {
        format!("{prompt} {}", self.0)
    }

    fn event(&mut self, event: &Event) {
        self.1.lock().unwrap().push(event.clone());
    }

    fn result(&mut self, answer: String) -> String {
        format!("{answer} {}", self.0)
    }
}

#[test]
fn middleware_changes_the_prompt_sees_every_event_and_changes_the_result() {
    as_a_program(|model| {
        let seen = Arc::default();
        let run = Run::new("go").middleware(Wrap("outer", Arc::clone(&seen))).middleware(Wrap("inner", Arc::default()));
        let mut run = run.start().unwrap();
        let events: Vec<Event> = std::iter::from_fn(|| run.events().blocking_next()).collect();
        assert_eq!(events, *seen.lock().unwrap());
        assert_eq!(run.wait().unwrap(), "Okay. inner outer");
        assert_eq!(model.requests()[0].prompt(), "go outer inner");
    });
}

#[test]
fn cancelling_dropping_a_closure_and_a_panic_each_stop_the_run_and_its_command() {
    as_a_program(|model| {
        model.on("go", [endless_step()]);
        let is_under_way = |state: &quire::State| state.tail.iter().any(|entry| entry.title == ENDLESS);
        let start = || {
            let run = Run::new("go").start().unwrap();
            eventually("the command runs", || is_under_way(&run.state()));
            run
        };
        let mut cancelled = start();
        cancelled.cancel();
        assert_eq!(cancelled.wait().unwrap_err().kind(), ErrorKind::Stopped(StopReason::Cancelled));

        let dropped = start().watch();
        eventually("the run has ended", || dropped.borrow().status.has_ended());
        assert_eq!(dropped.borrow().stop_reason, Some(StopReason::Cancelled));
        assert_eq!(dropped.borrow().tail[0].status, EntryStatus::Interrupted);

        let stopped = Run::new("go").stop_when(is_under_way).start().unwrap().wait();
        assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Stopped(StopReason::Condition));

        let panicked = Run::new("go").stop_when(move |state| is_under_way(state) && panic!("a bug")).start().unwrap();
        assert_eq!(panicked.wait().unwrap_err().kind(), ErrorKind::Failed);
    });
}

#[test]
fn the_timeout_covers_a_closure_that_never_returns() {
    as_a_program(|_| {
        let hang = |_: &String| loop {
            std::thread::park();
        };
        let run = Run::new("go").validate(hang).timeout(Duration::from_secs(4)).start().unwrap();
        assert_eq!(run.wait().unwrap_err().kind(), ErrorKind::Stopped(StopReason::Timeout));
    });
}
