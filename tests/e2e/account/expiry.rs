//! Back to work after credentials stop working.

use quire::scripted::{Gate, Response, computed, hold, http_error, run, say};

use super::issuer::{Issuer, bearer, signed_in, signed_out};
use super::{CARD, KEY, answer};
use crate::support::{Key, Scene, Terminal};

/// A turn has run its command when the login expires, and a message is queued behind it.
fn expire_in_a_turn(scene: &Scene, issuer: &Issuer) -> Terminal {
    let gate = Gate::new();
    let first = hold(&gate).and(run("echo ran >> log"));
    scene.model.on("work", [first, issuer.guard(say("Finished."))]).on("next", [issuer.guard(say("Queue done."))]);
    let quire = scene.quire(&["work"]);
    scene.model.wait_for_request(|_| true);
    quire.type_text("next").press(Key::TAB).expect("queued");
    issuer.expire("refresh_token_expired");
    gate.open();
    quire.expect(CARD);
    quire
}

fn expect_work_to_go_on(scene: &Scene, quire: &Terminal) {
    let screen = quire.expect("Queue done.");
    assert!(screen.contains("Finished.") && !screen.contains(CARD), "{}", screen.text());
    assert_eq!(scene.read("log"), "ran\n");
    assert_eq!(scene.model.requests().pop().unwrap().user_texts(), ["work", "next"]);
    assert!(!quire.has_written("Trying again"));
}

#[test]
fn expiry_in_a_turn_is_one_failure_and_signing_in_here_goes_on() {
    let (scene, issuer) = signed_in();
    let quire = expire_in_a_turn(&scene, &issuer);
    let screen = quire.expect_question("queued, held");
    assert_eq!(screen.count("login has expired"), 1);
    screen.snapshot("sign_in_expired");
    answer(&quire, CARD, 1);
    expect_work_to_go_on(&scene, &quire);
}

#[test]
fn signing_in_again_in_another_terminal_goes_on() {
    let (scene, issuer) = signed_in();
    let quire = expire_in_a_turn(&scene, &issuer);
    quire.submit("$echo meanwhile | tr a-z A-Z").expect_question("MEANWHILE");
    scene.run(&["login", "--device-auth"]).success();
    expect_work_to_go_on(&scene, &quire);
}

#[test]
fn signing_in_to_another_account_in_another_terminal_is_explained() {
    let (scene, issuer) = signed_in();
    let quire = expire_in_a_turn(&scene, &issuer);
    issuer.state().account = "second";
    scene.run(&["login", "--device-auth"]).success();
    quire.expect("for another account");
    answer(&quire, CARD, 1);
    expect_work_to_go_on(&scene, &quire);
}

#[test]
fn a_bad_key_fails_once_and_a_new_one_from_another_terminal_goes_on() {
    let (scene, _) = signed_out();
    scene.run_with_input(&["login", "--with-api-key"], "sk-revoked").success();
    let refusal = r#"{"error": {"message": "Incorrect API key provided: sk-revoked."}}"#;
    scene
        .model
        .on("work", [computed(move |it| if bearer(it) == KEY { say("Finished.") } else { http_error(401, refusal) })]);
    let quire = scene.quire(&["work"]);
    assert_eq!(quire.expect(CARD).count("OpenAI refused the login"), 1);
    scene.run_with_input(&["login", "--with-api-key"], KEY).success();
    assert_eq!(quire.expect("Finished.").count("OpenAI refused the login"), 1);
    assert!(!quire.has_written("sk-revoked") && !quire.has_written("Trying again"));
}

#[test]
fn a_retry_takes_up_a_key_that_was_replaced_before_the_refusal() {
    let (scene, _) = signed_out();
    scene.run_with_input(&["login", "--with-api-key"], "sk-revoked").success();
    scene.model.on("work", [computed(|it| if bearer(it) == KEY { say("Finished.") } else { http_error(401, "") })]);
    let quire = scene.quire(&["hello"]);
    quire.expect("Okay.");
    scene.run_with_input(&["login", "--with-api-key"], KEY).success();
    quire.submit("work").expect(CARD);
    quire.press(Key::function(5)).expect("Finished.");
}

#[test]
fn a_lost_refresh_race_recovers_with_no_question() {
    let (scene, issuer) = signed_in();
    issuer.expire("refresh_token_reused");
    // The other launch saves its tokens just as this one's refresh is refused.
    let (winner, login_file) = (issuer.clone(), scene.codex_home.join("auth.json"));
    scene.model.route("POST", "/oauth/token", move |_| {
        winner.refresh_elsewhere(&login_file);
        Response::json(401, &serde_json::json!({"error": {"code": "refresh_token_reused"}}))
    });
    scene.model.on("work", [run("echo ran >> log"), issuer.guard(say("Finished."))]);
    let quire = scene.quire(&["work"]);
    assert!(quire.expect("Finished.").contains("Another Codex renewed the login"));
    assert!(!quire.has_written(CARD));
    assert_eq!(scene.read("log"), "ran\n");
    assert_eq!(scene.model.requests().pop().unwrap().user_texts(), ["work"]);
}

#[test]
fn a_spent_token_that_nobody_renewed_asks_for_a_sign_in() {
    let (scene, issuer) = signed_in();
    issuer.expire("refresh_token_reused");
    scene.model.on("work", [issuer.guard(say("Finished."))]);
    let quire = scene.quire(&["work"]);
    answer(&quire, CARD, 1);
    quire.expect("Finished.");
}
