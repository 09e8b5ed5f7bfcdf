use super::*;

/// Picks a prompt, and waits for the preview.
fn preview(terminal: &Terminal, prompt: &str) {
    terminal.submit("/rewind").expect("Rewind to before which prompt?");
    terminal.submit(prompt).expect("Files and conversation");
}

fn undo(terminal: &Terminal) -> Screen {
    terminal.press(Key::ctrl('u')).submit("/rewind undo").expect("Undo the rewind");
    confirm(terminal).expect_idle("Undid the rewind")
}

#[test]
fn esc_esc_rewinds_files_and_conversation_and_that_is_undone() {
    let scene = Scene::new();
    let thread = two_turns(&scene);
    let mut terminal = scene.open(&["resume", &thread, "--policy", "ask", "--model", "gpt-6-sol", "--effort", "high"]);
    let footer = terminal.expect("Ask permissions").rows().pop().unwrap();
    eventually("Esc Esc opens the picker", || terminal.press(Key::ESC).screen().contains("Rewind to before"));
    terminal.expect("❯ 2. beta");
    confirm(&terminal).expect("+ line 30").snapshot("rewind_preview");
    assert!(scene.exists("b.txt"));
    let screen = confirm(&terminal).expect("Rewound 1 turn of the conversation and 2 files.");
    assert!(screen.contains("› beta") && !screen.contains("did beta"), "{screen}");
    terminal.expect("did alpha");
    assert_eq!((scene.read("a.txt"), scene.exists("b.txt")), (numbered(&[(5, "five")]), false));

    let screen = undo(&terminal);
    assert!(screen.contains("did beta") && !screen.contains("archived"), "{screen}");
    assert_eq!(screen.rows().pop().unwrap(), footer);
    assert_eq!((scene.read("a.txt"), scene.read("b.txt")), (numbered(&[(5, "five"), (30, "thirty")]), "made\n".into()));
    assert_eq!(remembered(&scene, &terminal), ["alpha", "beta"]);
    assert_eq!(terminal.quit(), thread);
}

#[test]
fn the_files_or_the_conversation_are_rewound_alone() {
    let scene = Scene::new();
    let terminal = scene.open(&["resume", &two_turns(&scene)]);
    preview(&terminal, "alpha");
    terminal.press(Key::RIGHT).press(Key::ENTER).expect("Rewound 2 files.");
    assert_eq!((scene.read("a.txt"), scene.exists("b.txt")), (numbered(&[]), false));
    assert!(undo(&terminal).contains("did beta"));

    preview(&terminal, "alpha");
    terminal.press(Key::LEFT).press(Key::ENTER).expect("Rewound 2 turns of the conversation.");
    terminal.expect("› alpha");
    assert!(scene.exists("b.txt"));
    assert_eq!(remembered(&scene, terminal.press(Key::ctrl('u'))), [""; 0]);
}

#[test]
fn the_users_edits_are_kept_conflicts_are_named_and_a_file_can_be_left_out() {
    let scene = Scene::new();
    let text = numbered(&[]);
    scene.commit(&[("clash.txt", &text), ("merged.txt", &text), ("out.txt", &text), (".gitignore", "*.log\n")]);
    let edits = ["clash.txt", "merged.txt", "out.txt"].map(|path| edit(path, &[(5, "five")]));
    let thread = run_turn(&scene, None, "alpha", edits.into_iter().chain([run("echo x > build.log")]));
    scene.write("merged.txt", numbered(&[(5, "five"), (15, "between")]));
    scene.write("mine.txt", "mine");
    run_turn(&scene, Some(&thread), "beta", [edit("merged.txt", &[(25, "agent")])]);
    scene.write("merged.txt", numbered(&[(5, "five"), (15, "between"), (25, "agent"), (35, "after")]));
    scene.write("clash.txt", numbered(&[(5, "my five")]));

    let terminal = scene.open(&["resume", &thread]);
    preview(&terminal, "alpha");
    terminal.press(Key::DOWN).press(Key::DOWN).type_text(" ").expect("─ out.txt").snapshot("rewind_conflict");
    confirm(&terminal).expect("Left alone: clash.txt: has other edits that do not merge");
    assert_eq!(scene.read("merged.txt"), numbered(&[(15, "between"), (35, "after")]));
    assert_eq!(scene.read("clash.txt"), numbered(&[(5, "my five")]));
    assert_eq!((scene.read("out.txt"), scene.read("mine.txt")), (numbered(&[(5, "five")]), "mine".into()));
}

#[test]
fn what_another_thread_patched_meanwhile_is_left_out_and_a_running_turn_is_not_rewound() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.commit(&[("ours.txt", &numbered(&[])), ("theirs.txt", &numbered(&[]))]);
    plan_turn(&scene, "alpha", [hold(&gate).and(edit("ours.txt", &[(5, "five")]))]);
    let terminal = scene.open(&["alpha"]);
    scene.model.wait_for_request(|request| request.prompt() == "alpha");
    terminal.submit("/rewind").expect("The thread is still working.");
    run_turn(&scene, None, "beta", [edit("theirs.txt", &[(6, "six")])]);
    gate.open();
    terminal.expect_idle("did alpha");
    preview(&terminal, "alpha");
    assert!(terminal.screen().row_with("another thread patched it meanwhile").contains("[ ] keep     theirs.txt"));
    confirm(&terminal).expect("Rewound");
    assert_eq!((scene.read("ours.txt"), scene.read("theirs.txt")), (numbered(&[]), numbered(&[(6, "six")])));
}

#[test]
fn an_undo_keeps_the_turns_made_since_and_all_can_be_rewound_again() {
    let scene = Scene::new();
    let thread = two_turns(&scene);
    let mut terminal = scene.open(&["resume", &thread]);
    preview(&terminal, "beta");
    confirm(&terminal).expect("Rewound");
    take_turn(&scene, terminal.press(Key::ctrl('u')), "gamma", [edit("a.txt", &[(15, "fifteen")])]);
    undo(&terminal);
    assert_eq!(scene.read("a.txt"), numbered(&[(5, "five"), (15, "fifteen"), (30, "thirty")]));
    assert_eq!(remembered(&scene, &terminal), ["alpha", "beta", "gamma"]);
    terminal.quit();
    scene.run(&["rewind", &thread, "--turns", "4", "--yes"]).success();
    assert_eq!(scene.git(&["status", "--short"]), "");
}
