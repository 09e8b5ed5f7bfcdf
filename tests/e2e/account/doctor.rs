//! `quire doctor`.

use super::KEY;
use super::issuer::{EMAIL, signed_in, signed_out};
use crate::support::Scene;

#[track_caller]
fn expect_failure(scene: &Scene, words: &[&str]) -> String {
    let doctor = scene.run(&["doctor"]);
    assert!(doctor.code == 1 && words.iter().all(|word| doctor.stdout.contains(word)), "{}", doctor.stdout);
    doctor.stdout
}

#[test]
fn a_good_set_up_passes() {
    let (scene, _) = signed_in();
    let mut doctor = scene.quire_sized(&["doctor"], 160, 30);
    assert_eq!(doctor.wait_exit(), 0, "{}", doctor.text());
    for words in
        ["✓ Codex config", "✓ Sandbox", EMAIL, "✓ Quire config", "✓ Git", "xterm-256color, 160x30", "true colour"]
    {
        doctor.expect(words);
    }
    scene.expect_no_processes();
}

#[test]
fn a_missing_or_damaged_login_fails_and_a_key_in_the_environment_passes() {
    let (mut scene, _) = signed_out();
    expect_failure(&scene, &["✗ Login", "not signed in", "`quire login`"]);
    scene.write(scene.codex_home.join("auth.json"), "{");
    expect_failure(&scene, &["auth.json is damaged"]);
    scene.set_env("OPENAI_API_KEY", KEY);
    assert!(scene.run(&["doctor"]).success().contains("from OPENAI_API_KEY"));
}

#[test]
fn a_gateways_unset_variable_fails() {
    let scene = Scene::builder().codex_config("model_providers.scripted.env_key = 'ACME_KEY'").build();
    expect_failure(&scene, &["ACME_KEY, which is not set"]);
}

#[test]
fn both_config_files_are_checked_and_not_quoted() {
    let scene = Scene::builder().quire_config("\ntheem = 'dark'").build();
    scene.write(scene.codex_home.join("config.toml"), format!("\n\nexperimental_bearer_token = \"{KEY}"));
    let said =
        expect_failure(&scene, &["✗ Codex config", "codex/config.toml:3", "✗ Quire config", "quire/config.toml:2"]);
    assert!(!said.contains(KEY), "{said}");
}

#[test]
fn a_missing_codex_and_a_missing_git_fail() {
    let mut scene = Scene::builder().without_codex().build();
    scene.set_env("PATH", scene.bin.clone());
    expect_failure(&scene, &["✗ Codex", "`quire install`", "✗ Git", "Install git", "2 failures"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_sandbox_that_cannot_start_fails() {
    let scene = Scene::new();
    let body = r#"[ "$1" = --help ] && echo --argv0 --perms --as-pid-1 --ro-bind-fd && exit; echo "bwrap: no permission" >&2; exit 1"#;
    scene.install_script("bwrap", body);
    expect_failure(&scene, &["✗ Sandbox", "user namespaces"]);
}
