//! The thread's options, what is refused, and what is rejected.

use quire::scripted::{patch, run, run_escalated, say};

use super::{assert_ended, events, newest_record, records};
use crate::support::{DIRECT_TOOLS_MODEL, Finished, Scene};

#[test]
fn the_model_effort_profile_and_overrides_reach_the_model() {
    let scene = Scene::builder().quire_config("[models]\nsmall = { model = \"gpt-5.5\", effort = \"low\" }").build();
    scene
        .write(scene.codex_home.join("deep.config.toml"), "model = \"gpt-5.6-sol\"\nmodel_reasoning_effort = \"high\"");
    for (arguments, model, effort) in [
        (&["run", "-m", "small", "hi"][..], DIRECT_TOOLS_MODEL, "low"),
        (&["-m", "gpt-5.5", "--effort", "high", "run", "hi"], DIRECT_TOOLS_MODEL, "high"),
        (&["run", "-p", "deep", "hi"], "gpt-5.6-sol", "high"),
        (&["run", "-p", "deep", "-c", "model_reasoning_effort=xhigh", "hi"], "gpt-5.6-sol", "xhigh"),
    ] {
        scene.run(arguments).success();
        let request = scene.model.requests().pop().unwrap();
        assert_eq!((request.model(), request.effort()), (model, Some(effort)), "{arguments:?}");
        assert_eq!(newest_record(&scene)["model"], model);
    }
}

#[test]
fn the_folder_extra_folders_and_images_are_used() {
    let scene = Scene::new();
    let extra = scene.home.join("extra");
    scene.write(extra.join("keep"), "");
    image::RgbImage::new(2, 2).save(scene.home.join("shot.png")).unwrap();
    scene.model.on("write", [run("touch here ../extra/there"), say("Done.")]);
    let arguments = ["run", "--full-auto", "-C", "project", "--add-dir", "extra", "-i", "shot.png", "write"];
    Finished::of(scene.command(&arguments).current_dir(&scene.home)).success();
    assert!(scene.exists("here") && scene.exists(extra.join("there")));
    assert!(scene.model.requests()[0].mentions("data:image/png"));
}

#[test]
fn mistakes_are_refused_before_the_model_is_called() {
    let scene = Scene::new();
    scene.write("broken.json", "{");
    scene.write("wrong.json", r#"{"type": "strnig"}"#);
    for (options, words) in [
        (&["--schema", "missing.json"][..], "cannot read the schema missing.json"),
        (&["--schema", "broken.json"], "is not JSON"),
        (&["--schema", "wrong.json"], "the schema is not valid: at /type"),
        (&["-i", "missing.png"], "cannot read the image missing.png"),
        (&["-p", "nobody"], "there is no profile nobody"),
        (&["-m", "large"], "Add `large = \"MODEL\"` under [models]"),
        (&["-o", "missing/answer.txt"], "cannot write the answer to missing/answer.txt"),
        (&["-o", "."], "cannot write the answer to ."),
        (&["--stop-on", "("], "no regular expression"),
        (&["--timeout", "0"], "above 0"),
        (&["--validate", " "], "the validating command is empty"),
        (&["--retry-on-invalid"], "--validate"),
        (&["--full-auto", "--yolo"], "no other option may"),
        (&["--policy", "full-access"], "--yolo"),
        (&["--resume", "nothing"], "there is no thread nothing"),
    ] {
        assert_ended(&scene.run(&[&["run", "hi"], options].concat()), 2, words);
    }
    assert_ended(&scene.run(&["run"]), 2, "the prompt is empty");
    assert!(scene.model.requests().is_empty());
    scene.expect_no_processes();
}

#[test]
fn a_folder_outside_git_needs_the_flag() {
    let scene = Scene::builder().without_git().build();
    assert_ended(&scene.run(&["run", "hi"]), 2, "--skip-git-repo-check");
    assert!(records(&scene).is_empty());
    assert_eq!(scene.run(&["run", "--skip-git-repo-check", "hi"]).success(), "Okay.\n");
}

#[test]
fn an_unknown_folder_is_read_only_and_never_becomes_trusted() {
    let scene = Scene::builder().untrusted().build();
    let config = scene.read(scene.codex_home.join("config.toml"));
    scene.model.on("write", [run("touch made"), say("Done.")]);
    assert!(scene.run(&["run", "write"]).stderr.contains(" · Read only · "));
    assert!(!scene.exists("made"));
    assert!(scene.run(&["run", "--full-auto", "write"]).stderr.contains(" · Sandboxed auto · "));
    assert!(scene.exists("made"));
    assert_eq!(scene.read(scene.codex_home.join("config.toml")), config);
}

#[test]
fn full_auto_stays_in_the_sandbox_and_a_request_to_leave_it_is_rejected_and_reported() {
    let scene = Scene::new();
    scene.model.on("leave", [run("touch ../quietly"), run_escalated("touch ../openly"), say("I could not.")]);
    let finished = scene.run(&["run", "--full-auto", "leave"]);
    assert!(finished.stderr.contains("rejected, with nobody to ask: touch ../openly"), "{finished:#?}");
    assert_eq!(finished.success(), "I could not.\n");
    assert!(!scene.exists("../quietly") && !scene.exists("../openly"));
    let record = newest_record(&scene);
    assert_eq!(record["rejected"], serde_json::json!(["touch ../openly"]));
    scene.quire(&["resume", record["thread_id"].as_str().unwrap()]).expect("rejected, with nobody to ask");
}

#[test]
fn a_policy_settles_what_it_can() {
    let scene = Scene::new();
    scene.model.on("work", [run("ls"), patch("*** Add File: a.txt\n+a"), run("touch b.txt"), say("Done.")]);
    let rejections = |options: &[&str]| {
        let finished = scene.run(&[&["run", "--json", "work"], options].concat());
        events(&finished).iter().filter(|event| event["type"] == "rejected").count()
    };
    assert_eq!(rejections(&["--policy", "ask"]), 2);
    assert_eq!(rejections(&["-s", "read-only", "-a", "never"]), 0);
    assert!(!scene.exists("a.txt"));
    assert_eq!(rejections(&["--policy", "edit"]), 1);
    assert!(scene.exists("a.txt") && !scene.exists("b.txt"));
}

#[test]
fn the_sandbox_is_left_only_by_a_flag_that_says_so() {
    let scene = Scene::new();
    scene.model.on("leave", [run("echo out >> ../outside"), say("Done.")]);
    scene.run(&["run", "--yolo", "leave"]).success();
    scene.run(&["run", "-s", "danger-full-access", "leave"]).success();
    assert_eq!(scene.read("../outside"), "out\nout\n");
}

#[test]
fn a_run_and_its_check_work_in_a_worktree() {
    let scene = Scene::new();
    scene.model.on("write", [run("touch made"), say("Done.")]);
    scene.run(&["run", "--worktree", "--full-auto", "--validate", "test -e made", "write"]).success();
    assert!(!scene.exists("made"));
}
