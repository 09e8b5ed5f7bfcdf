//! Quire's own rules with no terminal attached, and the limits on policies.

use super::*;

/// Plays `steps` one after another with nobody attached, rejects whatever asks, and gives those requests.
fn asked_for(scene: &Scene, policy: &str, steps: Vec<Step>) -> (String, Vec<String>) {
    let gate = Gate::new();
    scene.model.on("go", [hold(&gate).and(run("pwd"))].into_iter().chain(steps));
    let id = start(scene, &["go", "--policy", policy]);
    gate.open();
    // Only the keeper can have answered the first command, since nothing else follows the thread yet.
    scene.model.wait_for_request(|request| !request.tool_outputs().is_empty());
    let mut asked = Vec::new();
    while scene.run(&["wait", &id]).code == 3 {
        asked.push(scene.run(&["pending", &id]).success());
        scene.run(&["reject", &id]).success();
    }
    scene.expect_no_processes();
    (id, asked)
}

#[track_caller]
fn assert_each_mentions(requests: &[String], words: &[&str]) {
    let is_match = requests.len() == words.len() && requests.iter().zip(words).all(|(it, word)| it.contains(word));
    assert!(is_match, "{requests:#?}");
}

#[test]
fn the_safe_list_passes_only_what_plainly_reads() {
    let scene = Scene::new();
    scene.commit(&[("a.txt", "one\n")]);
    let unsafe_ones = ["cat a.txt > b", "echo $(touch b)", "X=1 ls", "/bin/ls", "find . -delete", "sort -o b a.txt"];
    let steps = unsafe_ones.iter().map(run).chain([run_escalated("ls -a"), run("cat a.txt | wc -l")]);
    let (id, asked) = asked_for(&scene, "ask", steps.collect());
    assert_each_mentions(&asked, &[&unsafe_ones[..], &["ls -a"]].concat());
    assert!(scene.exists("a.txt") && !scene.exists("b"));
    let terminal = scene.quire_sized(&["attach", &id], 100, 50);
    assert_eq!(terminal.expect_idle("Okay.").count("allowed as read-only"), 2);
    terminal.expect("% left");
    leave(&scene, terminal);
}

#[test]
fn the_edit_policy_passes_only_plain_edits_inside_the_project() {
    let scene = Scene::new();
    scene.commit(&[("a.txt", "one\n"), ("b.txt", "two\n")]);
    std::os::unix::fs::symlink(&scene.home, scene.project.join("link")).unwrap();
    let add = |path: &str| patch(format!("*** Add File: {path}\n+text"));
    let steps = vec![
        patch("*** Delete File: b.txt"),
        patch("*** Update File: b.txt\n*** Move to: c.txt\n@@\n-two\n+three"),
        add("../up.txt"),
        add("link/through.txt"),
        add(".git/hooks/pre-commit"),
        add(".codex/config.toml"),
        run("touch d.txt"),
        patch("*** Add File: src/new.txt\n+new\n*** Update File: a.txt\n@@\n-one\n+uno"),
    ];
    let (id, asked) = asked_for(&scene, "edit", steps);
    assert_each_mentions(
        &asked,
        &["Delete", "Move", "up.txt", "through.txt", "pre-commit", "config.toml", "touch d.txt"],
    );
    assert_eq!(scene.git(&["status", "--short"]), " M a.txt\n?? link\n?? src/\n");
    let terminal = scene.open(&["attach", &id]);
    terminal.expect_idle("allowed as a project edit");
    leave(&scene, terminal);
}

#[test]
fn allowed_policies_limit_flags_pickers_and_resumed_threads() {
    let scene = Scene::new();
    scene.model.on("escape", [run("touch ../out 2>&-; true")]);
    let id = start(&scene, &["hello", "--yolo"]);
    scene.expect_no_processes();
    scene.write(&scene.quire_config, r#"allowed_policies = ["read-only", "ask", "auto"]"#);
    for flags in [&["--yolo"][..], &["--policy", "edit"], &["--sandbox", "danger-full-access"]] {
        let refused = scene.run(&[&["start", "hello"], flags].concat());
        assert!(refused.code == 2 && refused.stderr.contains("allowed_policies"), "{refused:?}");
    }
    assert!(scene.run(&["send", &id, "escape"]).stderr.contains("Full access is not allowed"));
    scene.run(&["wait", &id]).success();
    assert!(!scene.home.join("out").exists());
    let terminal = scene.open(&["attach", &id]);
    assert!(!terminal.submit("/permissions").expect(" of 3").contains("Edit in project"));
    kill(terminal);
    scene.expect_no_processes();
}

#[test]
fn allowing_full_access_never_selects_it() {
    let scene = Scene::builder().quire_config(r#"allowed_policies = ["full-access"]"#).build();
    scene.model.on("escape", [run("touch ../out 2>&-; true")]);
    scene.run(&["wait", &start(&scene, &["escape"])]).success();
    assert!(!scene.home.join("out").exists());
    scene.expect_no_processes();
}

/// Codex reads its requirements only from /etc, so this Codex is given an /etc of its own.
#[cfg(target_os = "linux")]
#[test]
fn codexs_own_requirements_limit_flags_and_pickers() {
    let scene = Scene::new();
    let etc = scene.root.join("etc");
    scene.write(etc.join("codex/requirements.toml"), r#"allowed_sandbox_modes = ["read-only", "workspace-write"]"#);
    let (etc, codex) = (etc.display(), tested_codex().path.display());
    scene.install_script("codex", &format!(r#"exec bwrap --dev-bind / / --ro-bind "{etc}" /etc "{codex}" "$@""#));
    let refused = scene.run(&["start", "hello", "--yolo"]);
    assert!(refused.code == 1 && refused.stderr.contains("requirements"), "{refused:?}");
    assert!(scene.model.requests().is_empty());
    let terminal = scene.open(&[]);
    assert!(!terminal.submit("/permissions").expect(" of 5").contains("Full access"));
    kill(terminal);
    scene.expect_no_processes();
}
