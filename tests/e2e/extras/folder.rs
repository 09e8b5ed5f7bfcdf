use quire::scripted::*;

use super::ask;
use crate::support::*;

#[track_caller]
fn touch(scene: &Scene, terminal: &Terminal, name: &str) {
    scene.model.on(name, [run(format!("touch {name} 2>&-; true")), say(format!("Tried {name}."))]);
    terminal.submit(name).expect_idle(&format!("Tried {name}."));
}

fn beside_an_unknown_folder() -> (Scene, Terminal) {
    let scene = Scene::new();
    scene.write("../other/.codex/config.toml", "developer_instructions = 'FROM THE FOLDER'");
    scene.write("src/lib.rs", "");
    let terminal = scene.open(&[]);
    terminal.expect("GPT-6-Sol");
    (scene, terminal)
}

#[test]
fn cd_into_a_subfolder_asks_nothing_and_keeps_the_thread() {
    let (scene, terminal) = beside_an_unknown_folder();
    ask(&scene, &terminal, "before");
    terminal.submit("/cd src").expect("Folder: ~/project/src");
    touch(&scene, &terminal, "made");
    assert!(scene.exists("src/made"));
    assert!(scene.model.requests()[1].mentions("Heard before."));
    terminal.submit("/cd nowhere").expect("cannot use the folder");
}

#[test]
fn cd_elsewhere_writes_there_only_if_told_to_and_trusts_nothing() {
    let (scene, terminal) = beside_an_unknown_folder();
    terminal.submit("/cd ~/other").expect_question("Move this thread?").snapshot("cd_question");
    terminal.choose("Move, and let it write");
    assert!(!terminal.expect("Folder: ~/other").contains("Read only"));
    terminal.expect_gone("· main");
    touch(&scene, &terminal, "made");
    assert!(scene.exists("../other/made"));
    assert!(!scene.model.requests()[0].text.contains("FROM THE FOLDER"));
    assert!(!scene.read(scene.codex_home.join("config.toml")).contains("other"));
}

#[test]
fn cd_read_only_holds_after_a_resume() {
    let (scene, mut terminal) = beside_an_unknown_folder();
    terminal.submit("/cd ../other").choose("Move, read only");
    terminal.expect("Folder: ~/other");
    touch(&scene, &terminal, "first");
    let thread = terminal.quit();
    let terminal = scene.open(&["resume", &thread]);
    touch(&scene, &terminal, "second");
    terminal.expect("~/other");
    assert!(!scene.exists("../other/first") && !scene.exists("../other/second"));
}

#[test]
fn cd_asks_about_a_link_that_leads_out_and_about_a_protected_folder() {
    let (scene, terminal) = beside_an_unknown_folder();
    std::os::unix::fs::symlink(scene.home.join("other"), scene.project.join("link")).unwrap();
    for (typed, shown) in [("link", "~/other"), (".git", "~/project/.git")] {
        terminal.submit(&format!("/cd {typed}")).expect_question(shown);
        assert!(!super::enter(&terminal).expect_gone("Move this thread?").contains("Folder:"));
    }
}

#[test]
fn cd_takes_no_wider_sandbox_from_a_folders_own_settings() {
    let (scene, terminal) = beside_an_unknown_folder();
    scene.write("src/.codex/config.toml", "sandbox_mode = 'danger-full-access'");
    let screen = terminal.submit("/cd src").expect_question("other permissions");
    assert!(screen.contains("Move, read only") && !screen.contains("let it write"));
}

#[test]
fn init_asks_for_a_guide_and_asks_first_if_there_is_one() {
    let scene = Scene::new();
    scene.model.on("Write an AGENTS.md", [patch("*** Add File: AGENTS.md\n+Run make."), say("Written.")]);
    let terminal = scene.open(&[]);
    terminal.expect("GPT-6-Sol");
    terminal.submit("/init").expect_idle("Written.");
    assert_eq!(scene.read("AGENTS.md"), "Run make.\n");
    terminal.submit("/init").expect_question("This folder has an AGENTS.md").snapshot("init_question");
    terminal.choose("Bring it up to date");
    scene.model.wait_for_request(|request| request.prompt().starts_with("Check this folder's AGENTS.md"));
}
