//! No secret is left where it does not belong.

use std::fs;
use std::path::Path;

use quire::scripted::{Model, computed, http_error};

use super::issuer::{TOKEN_MARK, bearer, signed_out};
use super::{CARD, GATEWAY_KEY, KEY, answer, fill};

/// The files under `root` that hold `secret`, relative to it.
pub fn files_with(root: &Path, secret: &str) -> Vec<String> {
    let files = ignore::WalkBuilder::new(root).standard_filters(false).build().flatten();
    let holds_it = |path: &Path| fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(secret));
    let found = files.filter(|file| file.file_type().is_some_and(|kind| kind.is_file()) && holds_it(file.path()));
    found.map(|file| file.path().strip_prefix(root).unwrap().display().to_string()).collect()
}

#[test]
fn nothing_that_quire_writes_holds_a_secret_even_when_providers_quote_them() {
    let ((scene, issuer), gateway) = (signed_out(), Model::start().unwrap());
    let quoting = || [computed(|request| http_error(401, format!("We do not know {}", bearer(request))))];
    scene.model.on("", quoting());
    gateway.on("", quoting());
    issuer.state().device_is_approved = true;

    let mut quire = scene.quire_sized(&["hello"], 200, 50);
    answer(&quire, CARD, 2);
    quire.expect("platform.openai.com");
    quire.submit(KEY).expect("We do not know");
    answer(&quire, CARD, 1);
    quire.expect_that(|screen| screen.count("We do not know") == 2);
    let arguments = ["login", "--endpoint", &format!("{}/v1", gateway.url()), "--with-api-key"];
    let printed = scene.run_with_input(&arguments, "first-key-1");
    let mut other = scene.quire_sized(&["hello"], 200, 50);
    answer(&other, "Enter a key", 0);
    fill(&other, "Key for", GATEWAY_KEY);
    other.expect_that(|screen| screen.count("We do not know") == 2);
    let doctor = scene.run(&["doctor"]);

    let search = |terminals: String| {
        let seen = format!("{terminals} {printed:?} {doctor:?} {:?}", scene.processes());
        for secret in [KEY, GATEWAY_KEY, "first-key-1", TOKEN_MARK] {
            assert!(!seen.contains(secret), "{secret} was shown");
            let mut files = files_with(&scene.root, secret);
            // Codex keeps the credentials, and its own record of what a provider said.
            files.retain(|file| !file.starts_with("codex/") || file == "codex/config.toml");
            assert_eq!(files, [""; 0], "{secret}");
        }
    };
    search(String::new());
    for terminal in [&mut quire, &mut other] {
        terminal.submit("/quit");
        terminal.wait_exit();
    }
    search(String::from_utf8_lossy(&[quire.raw(), other.raw()].concat()).into_owned());
    assert!(!files_with(&scene.codex_home, GATEWAY_KEY).is_empty(), "the search should find what is there");
}
