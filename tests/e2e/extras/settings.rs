use quire::scripted::*;

use super::{ask, close, enter};
use crate::support::*;

fn with(config: &str) -> (Scene, Terminal) {
    let scene = Scene::builder().quire_config(config).build();
    let terminal = scene.quire(&[]);
    terminal.expect("GPT-");
    (scene, terminal)
}

#[track_caller]
fn may_write(scene: &Scene, terminal: &Terminal) -> bool {
    scene.model.on("write", [run("touch made 2>&-; true"), say("Tried.")]);
    terminal.submit("write").expect_idle("Tried.");
    scene.exists("made")
}

#[test]
fn any_command_can_be_rebound_and_the_help_follows() {
    let (_scene, terminal) = with("\u{feff}[Keys]\r\nPlan = 'F9'\r\nsettings = ['ctrl-s']\r\n");
    terminal.press(Key::SHIFT_TAB).press(Key::ctrl('s'));
    assert!(!terminal.expect("Default policy").contains("Plan mode"));
    close(&terminal);
    terminal.press(Key::function(9)).expect("Plan mode");
    terminal.type_text("?").expect("╭ Keys");
    terminal.press(Key::END).expect_regex("F9 +Switch plan mode");
}

#[test]
fn the_footer_and_the_density_follow_the_file() {
    let gap = |config: &str| {
        let (scene, terminal) = with(config);
        ask(&scene, &terminal, "hello");
        let screen = terminal.screen();
        (screen.position("Heard hello.").row - screen.position("▌ hello").row, screen.rows().pop().unwrap())
    };
    assert_eq!(gap("").0, 2);
    let compact = gap("density = 'compact'\nfooter = ['folder', 'model']");
    assert_eq!((compact.0, compact.1.trim()), (1, "~/project · GPT-6-Sol medium"));
}

#[test]
fn a_new_thread_has_the_default_model_effort_and_policy() {
    let (scene, terminal) = with("model = 'gpt-5.5'\neffort = 'high'\npolicy = 'read-only'");
    assert!(!may_write(&scene, &terminal));
    let request = &scene.model.requests()[0];
    assert_eq!((request.model(), request.effort()), ("gpt-5.5", Some("high")));
}

#[test]
fn a_mistake_is_told_with_its_file_its_line_and_a_suggestion() {
    let scene = Scene::builder().quire_config("# mine\nthme = 'ember'\n").build();
    scene.quire_sized(&[], 160, 45).expect("config.toml:2: unknown setting \"thme\". Did you mean \"theme\"?");
}

#[test]
fn a_config_that_cannot_be_read_leaves_only_read_only_and_is_not_overwritten() {
    let broken = "allowed_policies = ['ask'\n";
    let (scene, terminal) = with(broken);
    assert!(!may_write(&scene, &terminal));
    terminal.submit("/theme ember").expect("Not saved.");
    terminal.submit("/permissions auto").expect("Sandboxed auto is not allowed");
    assert_eq!(scene.read(&scene.quire_config), broken);
}

#[test]
fn no_file_in_a_project_changes_a_setting() {
    let scene = Scene::builder().quire_config("policy = 'read-only'").build();
    for path in ["config.toml", "quire.toml", ".quire/config.toml", ".config/quire/config.toml", "quire/config.toml"] {
        scene.write(path, "policy = 'auto'\nfooter = []");
    }
    scene.write(".codex/config.toml", "sandbox_mode = 'danger-full-access'");
    assert!(!may_write(&scene, &scene.open(&[])));
}

#[test]
fn settings_saves_at_once_keeps_comments_and_applies_to_the_next_thread() {
    let (scene, terminal) = with("# Mine.\ndensity = 'comfortable' # roomy\n# Thinks.\neffort = 'high' # for now\n");
    terminal.submit("/config").expect("Default policy").snapshot("settings");
    let change = |row: &str| {
        terminal.press(Key::ctrl('u')).type_text(row).expect(&format!("❯ {row}"));
        enter(&terminal)
    };
    change("Density").expect("compact");
    change("Default effort").expect("The effort of new threads");
    terminal.submit("own").expect_regex("Default effort +Codex's own");
    change("Default policy").expect("The policy of new threads");
    assert!(!terminal.screen().contains("Full access"));
    terminal.submit("read").expect_regex("Default policy +Read only");
    change("Footer").expect("branch ✓").snapshot("settings_footer");
    terminal.submit("folder").expect("· main · ~/project");
    terminal.press(Key::ESC).expect("╭ Settings");
    close(&terminal);
    assert_eq!(
        scene.read(&scene.quire_config),
        "# Mine.\ndensity = \"compact\" # roomy\npolicy = \"read-only\"\n\
         footer = [\"model\", \"policy\", \"context\", \"limits\", \"branch\", \"folder\"]\n\
         # Thinks.\n# effort = 'high' # for now\n"
    );
    ask(&scene, &terminal, "hello");
    terminal.submit("/new").expect("GPT-6-Sol medium · Read only");
}

#[test]
fn the_file_is_read_again_after_the_editor() {
    let mut scene = Scene::new();
    let editor = scene.install_script("edit", r#"for file; do :; done; printf '[keys]\nplan = "f9"\n' > "$file""#);
    scene.set_env("EDITOR", editor);
    let terminal = scene.open(&[]);
    terminal.submit("/settings").submit("keys");
    eventually("the editor has run", || scene.quire_config.exists());
    terminal.expect("╭ Settings");
    close(&terminal);
    terminal.press(Key::function(9)).expect("Plan mode");
}
