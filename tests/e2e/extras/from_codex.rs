use crate::support::*;

#[test]
fn a_command_that_is_left_out_says_so_and_runs_no_lookalike() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    for name in ["rc", "approve", "IDE"] {
        terminal.submit(&format!("/{name}")).expect(&format!("Quire leaves out /{}.", name.to_lowercase()));
        terminal.press(Key::ctrl('u'));
    }
    assert!(scene.model.requests().is_empty());
}

#[test]
fn a_subcommand_or_flag_that_is_left_out_says_so_and_is_no_prompt() {
    let scene = Scene::new();
    for (arguments, instead) in [
        (&["mcp", "list"][..], "Run `codex mcp`"),
        (&["update"], "Run `codex update`"),
        (&["--no-alt-screen"], "always full screen"),
        (&["resume", "--include-non-interactive"], "always listed"),
    ] {
        let Finished { code, stderr, .. } = scene.run(arguments);
        assert!(code == 2 && stderr.contains("Quire leaves out") && stderr.contains(instead), "{stderr}");
    }
}

#[test]
fn completions_work_in_bash_and_are_made_for_other_shells() {
    let scene = Scene::builder().without_codex().build();
    scene.write("quire.bash", scene.run(&["completions", "bash"]).success());
    let complete =
        r#". ./quire.bash; COMP_WORDS=(quire ""); COMP_CWORD=1; _quire quire "" quire; echo ${COMPREPLY[@]}"#;
    let offered = Finished::of(&mut scene.program("bash", &["-c", complete])).success();
    assert!(offered.contains("export") && offered.contains("--policy") && !offered.contains("keeper"), "{offered}");
    for shell in ["zsh", "Fish", "elvish", "powershell"] {
        assert!(scene.run(&["completion", shell]).success().contains("export"), "{shell}");
    }
}

#[test]
fn the_man_pages_come_from_the_arguments() {
    let scene = Scene::builder().without_codex().build();
    let page = scene.run(&["man"]).success();
    assert!(page.contains(".TH quire 1") && page.contains(r"\-\-policy") && !page.contains("keeper"));
    scene.run(&["man", "man1"]).success();
    assert!(scene.read("man1/quire-search.1").contains(r"\-\-json"));
}
