use serde_json::json;

use super::*;

fn verdict(scene: &Scene, findings: &[(&str, &str, u32)]) -> Step {
    let finding = |&(title, path, line): &(&str, &str, u32)| {
        let place =
            json!({ "absolute_file_path": scene.project.join(path), "line_range": { "start": line, "end": line } });
        json!({ "title": title, "body": "It breaks.", "priority": 1, "confidence_score": 0.9, "code_location": place })
    };
    let findings: Vec<_> = findings.iter().map(finding).collect();
    let verdict = json!({
        "findings": findings,
        "overall_correctness": "patch is incorrect",
        "overall_explanation": "Not quite.",
        "overall_confidence_score": 0.8,
    });
    say(verdict.to_string())
}

#[test]
fn findings_stand_at_their_lines_even_outside_the_diff_and_can_be_sent_back() {
    let scene = Scene::new();
    scene.commit(&[("a.txt", &numbered(&[])), ("b c.txt", &numbered(&[]))]);
    scene.write("a.txt", numbered(&[(5, "five")]));
    scene
        .model
        .on("staged, unstaged", [verdict(&scene, &[("[P1] Wrong word", "a.txt", 5), ("[P2] Stale", "b c.txt", 33)])]);
    let terminal = scene.open(&[]);
    terminal.submit("/review").expect("What should Codex review?");
    confirm(&terminal).expect_idle("/diff shows the 2 findings at their lines.");
    let screen = terminal.submit("/diff").expect("Codex · line 5");
    assert_eq!(screen.position("Codex ·").row, screen.position("+ five").row + 1);
    screen.snapshot("review_finding");
    terminal.type_text("}").expect("[P2] Stale");
    expect_cursor(&terminal, "line 33");
    scene.model.on("Please address", [say("Mended.")]);
    terminal.type_text("aS").expect("Send 1 comment");
    confirm(&terminal).expect_idle("Mended.");
    let sent = scene.model.requests().pop().unwrap().prompt();
    assert!(sent.ends_with("b c.txt:33\n```diff\n line 33\n```\n[P2] Stale\nIt breaks."), "{sent}");
}

#[test]
fn a_review_is_of_a_branch_a_commit_or_instructions_and_counts_as_no_prompt() {
    let scene = Scene::new();
    scene.git(&["switch", "--create", "feature"]);
    scene.commit(&[("a.txt", &numbered(&[]))]);
    let commit = scene.git(&["rev-parse", "HEAD"]);
    scene.model.on("base branch 'main'", [verdict(&scene, &[("Of the branch", "a.txt", 2)])]);
    scene.model.on(commit.trim(), [verdict(&scene, &[("Of the commit", "a.txt", 3)])]);
    scene.model.on("mind the gaps", [verdict(&scene, &[("Of the words", "a.txt", 4)])]);
    let terminal = scene.open(&[]);
    take_turn(&scene, &terminal, "alpha", []);
    for (kind, choice, title, finding) in [
        ("this branch", "main", "against main", "Of the branch"),
        ("a commit", "Add files", "Uncommitted", "Of the commit"),
    ] {
        terminal.submit("/review").expect("What should Codex review?");
        terminal.submit(kind).expect(&format!("❯ {choice}"));
        confirm(&terminal)
            .expect_that(|it| it.text().split_once(finding).is_some_and(|(_, rest)| rest.contains("/diff shows")));
        let screen = terminal.submit("/diff").expect(&format!("▌ {finding}"));
        assert!(screen.contains(title) && screen.contains("1 finding"), "{screen}");
        terminal.type_text("q").expect_idle("Ask Codex");
    }
    terminal.submit("/review mind the gaps").expect_idle("Of the words");
    terminal.submit("/rewind").expect("1 of 1");
    // A fork lists the two turns of a review the other way round.
    let mut codex = scene.app_server();
    let thread = codex.request("thread/list", json!({}))["data"][0]["id"].clone();
    let fork =
        codex.request("thread/fork", json!({ "threadId": thread, "excludeTurns": true }))["thread"]["id"].clone();
    assert!(scene.run(&["rewind", fork.as_str().unwrap()]).success().contains("turn 1  alpha"));
}
