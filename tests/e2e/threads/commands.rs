//! `quire start`, `ls`, `send`, `wait`, `stop` and `end`.

use super::*;

#[test]
fn a_started_thread_is_listed_waited_for_and_remembered() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("build", [hold(&gate).and(say("Built."))]);
    let output = scene.run(&["start", "build it", "--name", "nightly", "-m", DIRECT_TOOLS_MODEL]);
    let id = output.stdout.trim_end().to_owned();
    assert_eq!((output.code, output.stdout.len(), output.stderr.as_str()), (0, 37, ""));
    let thread = &listed(&scene, &[])[0];
    assert_eq!(
        ["id", "name", "cwd", "model", "state"].map(|key| thread[key].as_str().unwrap()),
        [&id, "nightly", scene.project.to_str().unwrap(), DIRECT_TOOLS_MODEL, "working"]
    );
    assert_eq!(scene.run(&["wait", "nightly", "--timeout", "0.1"]).code, 4);
    let waiter = scene.command(&["wait", &id[..18]]).spawn().unwrap();
    gate.open();
    assert_eq!(Finished::wait_for(waiter).success(), "Built.\n");
    scene.expect_no_processes();
    assert_eq!(std::fs::read_dir(scene.root.join("run/quire/servers")).unwrap().count(), 0);

    assert_eq!(scene.run(&["wait", "nightly", "--timeout", "0"]).success(), "Built.\n");
    let table = scene.run(&["ls"]).success();
    let row: Vec<_> = table.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(row[..4], [&id[..18], "done", "nightly", DIRECT_TOOLS_MODEL]);
    assert!(scene.run(&["stop", "nightly"]).stderr.contains("Nothing is running"));
    scene.run(&["end", "nightly"]).success();
    assert!(listed(&scene, &[]).is_empty());
    assert!(scene.run(&["end", "nightly"]).stderr.contains("archived already"));
    scene.expect_no_processes();
}

#[test]
fn listing_live_threads_starts_no_codex() {
    let scene = Scene::new();
    scene.model.on("go", [hold(&Gate::new())]);
    let id = start(&scene, &["go"]);
    assert_eq!(listed(&scene, &["--codex", "/none"])[0]["id"], id);
    scene.run(&["stop", &id]).success();
    scene.expect_no_processes();
}

#[test]
fn each_state_is_the_same_while_live_and_once_the_server_has_gone() {
    let scene = Scene::new();
    scene.model.on("break", [fail("invalid_prompt", "That went wrong.")]);
    scene.model.on("expire", [http_error(401, "expired")]);
    scene.model.on("dawdle", [hold(&Gate::new())]);
    for (prompt, state, code) in
        [("hello", "done", 0), ("break", "failed", 1), ("expire", "needs-you", 3), ("dawdle", "stopped", 1)]
    {
        let terminal = scene.open(&[prompt]);
        scene.model.wait_for_request(|it| it.prompt() == prompt);
        if state == "stopped" {
            scene.run(&["stop", &id_of(&listed_as(&scene, "working"))]).success();
        }
        let live = listed_as(&scene, state);
        let id = id_of(&live);
        assert_eq!(scene.run(&["wait", &id]).code, code, "{prompt}");
        kill(terminal);
        scene.expect_no_processes();
        let gone = listed(&scene, &["--all"]).into_iter().find(|it| it["id"] == id).unwrap();
        assert_eq!((&gone["state"], &gone["why"], &gone["live"]), (&live["state"], &live["why"], &json!(false)));
        let waited = scene.run(&["wait", &id]);
        assert_eq!((waited.code, waited.stderr.contains("That went wrong.")), (code, state == "failed"), "{prompt}");
        scene.run(&["end", &id]).success();
    }
    scene.expect_no_processes();
}

#[test]
fn waiting_for_several_prints_each_answer_and_gives_the_worst_code() {
    let scene = Scene::new();
    scene.model.on("one", [say("First.")]).on("two", [say("Second.")]).on("bad", [fail("invalid_prompt", "No.")]);
    scene.model.on("ask", [run_escalated("true")]).on("slow", [hold(&Gate::new())]);
    for name in ["one", "two", "bad", "ask", "slow"] {
        start(&scene, &[name, "--name", name]);
    }
    assert_eq!(scene.run(&["wait", "one", "two"]).success(), "==> one <==\nFirst.\n==> two <==\nSecond.\n");
    assert_eq!(scene.run(&["wait", "one", "bad"]).code, 1);
    assert_eq!(scene.run(&["wait", "slow", "ask"]).code, 3);
    for name in ["ask", "slow"] {
        scene.run(&["stop", name]).success();
        assert_eq!(scene.run(&["wait", name]).code, 1);
    }
    scene.expect_no_processes();
}

#[test]
fn sending_steers_queues_or_starts_a_turn() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [hold(&gate).and(run("true"))]);
    scene.model.on("steer", [say("Steered.")]).on("later", [say("Queued.")]).on("again", [say("Once more.")]);
    let id = start(&scene, &["go"]);
    scene.run(&["send", &id, "later", "--queue"]).success();
    scene.run(&["send", &id, "steer"]).success();
    gate.open();
    assert_eq!(scene.run(&["wait", &id]).success(), "Queued.\n");
    scene.expect_no_processes();
    scene.run(&["send", &id, "again"]).success();
    assert_eq!(scene.run(&["wait", &id]).success(), "Once more.\n");
    assert_eq!(scene.model.requests().last().unwrap().user_texts(), ["go", "steer", "later", "again"]);
    scene.expect_no_processes();
}

#[test]
fn ending_stops_the_work_and_its_commands_and_can_be_resumed() {
    let scene = Scene::new();
    scene.model.on("serve", [run_on("sleep 4711"), say("Serving.").and(hold(&Gate::new()))]);
    let terminal = scene.open(&["--yolo", "serve"]);
    terminal.expect("Serving.");
    let id = id_of(&listed_as(&scene, "working"));
    scene.run(&["send", &id, "never sent", "--queue"]).success();
    assert!(is_running(&scene, "sleep 4711"));
    assert!(scene.run(&["end", &id]).stderr.contains("unsent: never sent"));
    eventually("the command has ended", || !is_running(&scene, "sleep 4711"));
    terminal.expect("This thread was archived.");
    assert_eq!(listed(&scene, &["--all"])[0]["state"], "stopped");
    leave(&scene, terminal);

    let terminal = scene.open(&["resume", &id]);
    terminal.submit("hello again").expect_idle("Okay.");
    assert_eq!(scene.model.requests().last().unwrap().user_texts(), ["serve", "hello again"]);
    leave(&scene, terminal);
}

#[test]
fn sending_to_a_live_thread_says_that_an_override_cannot_reach_it() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("build", [hold(&gate).and(say("Built."))]);
    let id = start(&scene, &["build it"]);
    assert_eq!(scene.run(&["send", &id, "one"]).stderr, "");
    let overriding = scene.run(&["-c", "model_verbosity=low", "send", &id, "two"]);
    assert!(overriding.code == 0 && overriding.stderr.contains("keeps its own settings"), "{overriding:?}");
    gate.open();
    scene.run(&["wait", &id]).success();
    scene.expect_no_processes();
}

#[test]
fn a_name_or_a_prefix_must_mean_one_thread() {
    let scene = Scene::new();
    let ids = [start(&scene, &["a", "--name", "twin"]), start(&scene, &["b", "--name", "twin"])];
    for wanted in ["twin", &ids[0][..2]] {
        let refused = scene.run(&["end", wanted]);
        assert!(refused.code == 1 && ids.iter().all(|id| refused.stderr.contains(id)), "{refused:?}");
    }
    assert!(scene.run(&["wait", "nobody"]).stderr.contains("there is no thread nobody"));
    for mistake in [&["start", " "][..], &["start", "a", "--name", ""], &["wait", "twin", "--timeout=-1"]] {
        assert_eq!(scene.run(mistake).code, 2, "{mistake:?}");
    }
    scene.expect_no_processes();
}

#[test]
fn starting_never_trusts_a_folder() {
    let scene = Scene::builder().untrusted().build();
    scene.model.on("go", [run("touch made"), say("Over.")]);
    let config = scene.read(scene.codex_home.join("config.toml"));
    for (flags, writes) in [(&[][..], false), (&["--sandbox", "workspace-write"], true)] {
        let started = scene.run(&[&["start", "go"], flags].concat());
        assert!(started.stderr.contains("not trusted"), "{started:?}");
        scene.run(&["wait", started.stdout.trim()]).success();
        assert_eq!(scene.exists("made"), writes);
    }
    scene.expect_no_processes();
    assert_eq!(scene.read(scene.codex_home.join("config.toml")), config);
}

#[test]
fn starting_while_signed_out_fails_and_leaves_nothing() {
    let scene = Scene::builder().codex_config("[model_providers.scripted]\nrequires_openai_auth = true").build();
    let started = scene.run(&["start", "go"]);
    assert!(started.code == 1 && started.stdout.is_empty() && started.stderr.contains("not signed in"), "{started:?}");
    scene.expect_no_processes();
}

#[test]
fn a_turn_in_another_program_is_not_taken_for_a_stopped_one() {
    let scene = Scene::new();
    scene.model.on("go", [hold(&Gate::new())]);
    let mut other = scene.app_server();
    let id = other.start_thread();
    other.start_turn(&id, "go");
    scene.model.wait_for_request(|it| it.prompt() == "go");
    eventually("it is listed as working", || listed(&scene, &["--all"]).iter().any(|it| it["state"] == "working"));
    for command in [&["wait", &id][..], &["stop", &id], &["end", &id], &["send", &id, "hello"]] {
        let refused = scene.run(command);
        assert!(refused.code == 1 && refused.stderr.contains("open in another program"), "{refused:?}");
    }
    drop(other);
    scene.expect_no_processes();
}
