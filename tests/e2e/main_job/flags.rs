use quire::scripted::*;

use super::{codex_config, request_for};
use crate::support::*;

#[test]
fn each_permission_flag_gives_what_it_names_and_no_more() {
    let scene = Scene::new();
    let cases: [(&[&str], &str); 9] = [
        (&["-s", "read-only"], "Read only"),
        (&["-s", "danger-full-access"], "No sandbox, asks on request"),
        (&["-a", "never"], "Sandboxed, never asks"),
        (&["-a", "untrusted"], "Ask permissions"),
        (&["-a", "on-failure"], "Sandboxed auto"),
        (&["-s", "read-only", "-a", "never"], "Read only, never asks"),
        (&["--approve-for-me"], "Approve for me"),
        (&["--yolo"], "Full access"),
        (&["--dangerously-bypass-approvals-and-sandbox"], "Full access"),
    ];
    for (flags, label) in cases {
        let mut terminal = scene.quire(flags);
        terminal.expect(&format!("· {label} ·"));
        terminal.quit();
    }
    assert_eq!(scene.run(&["--yolo", "-s", "read-only"]).code, 2);
}

#[test]
fn the_model_the_effort_the_search_and_an_image_reach_the_model() {
    let scene = Scene::new();
    image::save_buffer(scene.project.join("dot.png"), &[0; 4], 1, 1, image::ColorType::Rgba8).unwrap();
    let terminal = scene.quire(&["-m", "gpt-5.5", "--reasoning-effort", "high", "--search", "-i", "dot.png", "look"]);
    terminal.expect("[1 image]");
    let request = request_for(&scene, "look");
    assert_eq!((request.model(), request.effort()), ("gpt-5.5", Some("high")));
    assert!(request.text.contains("data:image/png") && request.text.contains(r#""external_web_access":true"#));
}

#[test]
fn a_profile_and_overrides_apply_and_the_config_is_left_alone() {
    let scene = Scene::new();
    let config = codex_config(&scene);
    let profile = "\u{feff}model = 'gpt-5.5'\r\nmodel_reasoning_effort = 'low'\r\nsandbox_mode = 'read-only'\r\n";
    std::fs::write(scene.codex_home.join("quick.config.toml"), profile).unwrap();
    scene.quire(&["-p", "quick", "-c", "model_reasoning_effort=xhigh"]).expect("GPT-5.5 xhigh · Read only");
    assert_eq!(codex_config(&scene), config);
}

#[test]
fn the_folder_and_extra_folders() {
    let scene = Scene::new();
    scene.write("inner/keep", "");
    std::fs::create_dir(scene.home.join("extra")).unwrap();
    let touch = |place: &str| format!("touch {} 2>&-;", scene.home.join(place).display());
    scene.model.on("go", [run(format!("touch here; {}{} true", touch("extra/yes"), touch("no"))), say("Over.")]);
    scene.quire(&["-C", "inner", "--add-dir", "../extra", "go"]).expect_idle("Over.");
    assert!(scene.exists("inner/here") && scene.home.join("extra/yes").exists() && !scene.home.join("no").exists());
    std::fs::remove_file(scene.home.join("extra/yes")).unwrap();
    scene.quire(&["-s", "read-only", "--add-dir", "../extra", "go"]).expect_idle("Over.");
    assert!(!scene.home.join("extra/yes").exists());
}

#[test]
fn a_bad_flag_is_named_before_anything_starts() {
    let scene = Scene::new();
    scene.write("fake.png", "words");
    let cases: [(&[&str], &str); 5] = [
        (&["-p", "nope"], "there is no profile nope"),
        (&["-C", "nowhere"], "cannot use the folder nowhere"),
        (&["-i", "gone.png"], "cannot read the image gone.png"),
        (&["-i", "fake.png"], "is not a PNG"),
        (&["-c", "model"], "-c takes KEY=VALUE"),
    ];
    for (flags, message) in cases {
        let mut terminal = scene.quire(flags);
        assert_eq!(terminal.wait_exit(), 2);
        terminal.expect(message);
    }
}
