//! From nothing to a first answer.

use std::sync::{Arc, OnceLock};

use quire::scripted::{Response, run, say};

use super::issuer::{self, EMAIL, TOKEN_MARK, USER_CODE, bearer, signed_in, signed_out};
use super::{CARD, KEY, SETTLED, answer, fill};
use crate::support::{Key, Signal};

#[test]
fn an_existing_login_is_used_with_no_question() {
    let (scene, _) = signed_in();
    let quire = scene.quire(&["hello"]);
    quire.expect("Okay.");
    assert!(!quire.has_written(CARD));
    assert!(bearer(&scene.model.requests()[0]).contains(TOKEN_MARK));
    quire.submit("/status").expect(&format!("ChatGPT as {EMAIL} (plus)"));
}

#[test]
fn a_backend_that_fails_is_not_taken_for_being_signed_out() {
    let (scene, _) = signed_in();
    scene.model.route("GET", "/backend-api/wham/accounts/check", |_| Response::new(503, ""));
    let quire = scene.quire(&["hello"]);
    quire.expect_regex("Done|Failed");
    assert!(!quire.has_written(CARD));
}

#[test]
fn a_backend_that_is_slow_to_give_the_limits_does_not_hold_the_first_turn() {
    let ((scene, _), answered) = (signed_in(), Arc::new(OnceLock::<()>::new()));
    let released = answered.clone();
    scene.model.route("GET", "/backend-api/wham/usage", move |_| {
        released.wait();
        Response::new(503, "")
    });
    scene.quire(&["hello"]).expect("Okay.");
    answered.set(()).unwrap();
}

#[test]
fn a_provider_that_needs_no_login_gets_no_card_even_from_a_profile() {
    let (scene, _) = signed_out();
    scene.write(scene.codex_home.join("local.config.toml"), "model_provider = 'scripted'");
    let quire = scene.quire(&["--profile", "local", "hello"]);
    quire.expect("Okay.");
    assert!(!quire.has_written(CARD));
}

#[test]
fn the_browser_signs_in_and_the_prompt_is_sent() {
    let _ports = issuer::claim_callback_ports();
    let (scene, _) = signed_out();
    let quire = scene.quire(&["hello"]);
    quire.expect(SETTLED);
    quire.expect_question("Your message is kept").snapshot("sign_in_card");
    answer(&quire, CARD, 0);
    let page = issuer::opened_page(&scene);
    quire.expect("/oauth/authorize");
    quire.type_text("c").expect("Copied");
    assert_eq!(quire.clipboard().unwrap(), page);
    assert!(scene.model.requests().is_empty());
    issuer::agree(&page);
    quire.expect("Okay.");
    quire.expect_gone("Sign in with ChatGPT");
    assert_eq!(scene.model.requests()[0].user_texts(), ["hello"]);
}

#[test]
fn over_ssh_the_device_code_comes_first() {
    let (mut scene, issuer) = signed_out();
    scene.set_env("SSH_TTY", "/dev/pts/9");
    let quire = scene.quire(&["hello"]);
    answer(&quire, "❯ ChatGPT with a device code", 0);
    quire.expect(SETTLED);
    quire.expect(USER_CODE).snapshot("sign_in_device_code");
    issuer.state().device_is_approved = true;
    quire.expect("Okay.");
    assert!(!scene.home.join("page").exists());
}

#[test]
fn a_key_is_masked_and_used() {
    let (scene, _) = signed_out();
    let quire = scene.quire(&["hello"]);
    answer(&quire, CARD, 2);
    fill(&quire, "platform.openai.com", "two words");
    quire.expect("A key is one word");
    quire.expect(SETTLED);
    quire.press(Key::ctrl('u')).type_text(KEY).expect(&"•".repeat(KEY.len())).snapshot("sign_in_key");
    quire.press(Key::ENTER).expect("Okay.");
    assert_eq!(bearer(&scene.model.requests()[0]), KEY);
    assert!(scene.read(scene.codex_home.join("auth.json")).contains(KEY));
}

#[test]
fn typing_goes_to_the_draft_and_a_pasted_key_does_not() {
    let (scene, _) = signed_out();
    let quire = scene.quire(&[]);
    quire.expect(CARD);
    quire.submit("1 yes please").expect("Your message is kept");
    quire.paste(KEY).expect("platform.openai.com");
    quire.press(Key::ENTER).expect("Okay.");
    assert_eq!(scene.model.requests()[0].user_texts(), ["1 yes please"]);
    assert!(!quire.has_written(KEY));
}

#[test]
fn every_way_can_be_cancelled_and_the_prompt_is_kept() {
    let _ports = issuer::claim_callback_ports();
    let (scene, _) = signed_out();
    let quire = scene.quire(&["hello"]);
    for (way, sight) in ["/oauth/authorize", USER_CODE, "platform.openai.com", "Responses API"].into_iter().enumerate()
    {
        answer(&quire, CARD, usize::from(way > 0));
        quire.expect(sight);
        quire.press(Key::ESC).expect_gone(sight);
        issuer::expect_callback_ports_free();
    }
    quire.expect(CARD);
    quire.press(Key::ESC).expect("/login signs in");
    quire.expect("hello");
    quire.submit("/login").expect(CARD);
    assert!(!scene.codex_home.join("auth.json").exists());
    assert!(scene.model.requests().is_empty());
}

#[test]
fn a_busy_callback_port_is_named_and_the_device_code_still_works() {
    let _ports = issuer::claim_callback_ports();
    let _busy = issuer::occupy_callback_ports();
    let (scene, issuer) = signed_out();
    issuer.state().device_is_approved = true;
    let quire = scene.quire(&["hello"]);
    answer(&quire, CARD, 0);
    answer(&quire, "Another program has port 1455", 1);
    quire.expect("Okay.");
}

#[test]
fn a_corrupt_login_file_is_named_and_replaced() {
    let (scene, _) = signed_out();
    scene.write(scene.codex_home.join("auth.json"), "{\"OPENAI_API_KEY\": \"sk-cut-sho");
    let quire = scene.quire(&["hello"]);
    answer(&quire, "auth.json is damaged", 2);
    fill(&quire, "platform.openai.com", KEY);
    quire.expect("Okay.");
}

#[test]
fn a_login_in_another_terminal_takes_the_card_away() {
    let (scene, issuer) = signed_out();
    let quire = scene.quire(&["hello"]);
    quire.expect(CARD);
    issuer.state().device_is_approved = true;
    assert!(scene.run(&["login", "--device-auth"]).success().contains(EMAIL));
    quire.expect("Okay.");
    quire.expect_gone(CARD);
}

#[test]
fn logout_forgets_the_login() {
    let (scene, _) = signed_in();
    let quire = scene.quire(&["hello"]);
    quire.expect("Okay.");
    quire.submit("/logout");
    answer(&quire, "Sign out of Codex?", 1);
    quire.expect(CARD);
    assert!(!scene.codex_home.join("auth.json").exists());
}

#[test]
fn a_key_in_the_environment_works_and_commands_do_not_get_it() {
    for variable in ["OPENAI_API_KEY", "CODEX_API_KEY"] {
        let (mut scene, _) = signed_out();
        scene.set_env(variable, KEY);
        scene.model.on("hello", [run(format!("echo \"[${{{variable}-unset}}]\"")), say("Done.")]);
        let quire = scene.quire(&["hello"]);
        quire.expect("Done.");
        let request = scene.model.requests().pop().unwrap();
        assert_eq!(bearer(&request), KEY);
        assert!(request.tool_outputs()[0].contains("[unset]"));
        assert!(!quire.has_written(CARD));
        assert_eq!(super::secrets::files_with(&scene.root, KEY), [""; 0]);
    }
}

#[test]
fn a_login_outranks_a_key_in_the_environment() {
    let (mut scene, _) = signed_in();
    scene.set_env("OPENAI_API_KEY", KEY);
    scene.quire(&["hello"]).expect("Okay.");
    assert!(bearer(&scene.model.requests()[0]).contains(TOKEN_MARK));
}

#[test]
fn the_command_takes_a_key_from_standard_input_only() {
    let (mut scene, _) = signed_out();
    scene.set_env("OPENAI_API_KEY", "sk-another");
    for arguments in [&["login", KEY][..], &["login", "--with-api-key", KEY], &["login", "--api-key", KEY]] {
        let refused = scene.run(arguments);
        assert_eq!((refused.code, refused.stderr.contains(KEY)), (2, false), "{refused:?}");
    }
    assert!(scene.run_with_input(&["login", "--with-api-key"], "\n").stderr.contains("The key is empty"));
    scene.run_with_input(&["login", "--with-api-key"], format!("\u{feff}{KEY}\r\n")).success();
    assert!(scene.read(scene.codex_home.join("auth.json")).contains(&format!("\"{KEY}\"")));
    scene.run(&["logout"]).success();
    assert!(!scene.codex_home.join("auth.json").exists());

    let mut login = scene.quire(&["login", "--with-api-key"]);
    login.expect("Key (not shown)");
    login.submit(KEY).expect("Signed in with an OpenAI API key.");
    assert_eq!((login.wait_exit(), login.has_written(KEY)), (0, false));
    scene.expect_no_processes();
}

#[test]
fn the_command_signs_in_by_browser_and_can_be_cancelled() {
    let _ports = issuer::claim_callback_ports();
    let (scene, _) = signed_out();
    let mut login = scene.quire(&["login", "--device-auth"]);
    login.expect("Ctrl+C cancels");
    login.signal(Signal::INT);
    assert_eq!(login.wait_exit(), 130);

    let mut login = scene.quire(&["login"]);
    issuer::agree(&issuer::opened_page(&scene));
    login.expect(EMAIL);
    assert_eq!(login.wait_exit(), 0);
    scene.expect_no_processes();
}
