//! Usage limits, and other failures of a turn.

use std::time::{SystemTime, UNIX_EPOCH};

use quire::scripted::{Response, Step, attempts, computed, http_error, run, say};
use serde_json::json;

use super::issuer::signed_in;
use super::{SETTLED, answer};
use crate::support::{Key, Scene};

fn in_seconds(seconds: u64) -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + seconds
}

fn limit_reached(seconds: u64) -> Step {
    computed(move |_| {
        let reset = in_seconds(seconds);
        http_error(
            429,
            json!({"error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": reset}}).to_string(),
        )
        .header("x-codex-primary-used-percent", "100")
        .header("x-codex-primary-window-minutes", "300")
        .header("x-codex-primary-reset-at", &reset.to_string())
    })
}

#[test]
fn limits_show_in_the_footer_and_the_status_before_any_turn() {
    let (scene, _) = signed_in();
    let window = |used: u64, length: u64, left: u64| json!({"used_percent": used, "limit_window_seconds": length, "reset_after_seconds": left, "reset_at": in_seconds(left)});
    let (primary, secondary) = (window(41, 18_000, 7800), window(12, 604_800, 275_400));
    let limit =
        json!({"allowed": true, "limit_reached": false, "primary_window": primary, "secondary_window": secondary});
    let usage = json!({"plan_type": "plus", "rate_limit": limit});
    scene.model.route("GET", "/backend-api/wham/usage", move |_| Response::json(200, &usage));
    let quire = scene.quire(&[]);
    quire.expect(SETTLED);
    quire.expect("5h 41% ↻ 2h");
    quire.submit("/status").expect("41% used · resets in 2h 10m");
    quire.expect("12% used · resets in 3d 4h").snapshot("status_with_limits");
}

#[test]
fn at_a_limit_the_work_goes_on_by_itself_at_the_reset() {
    let (scene, _) = signed_in();
    scene.model.on("work", [run("echo ran >> log"), attempts([limit_reached(12), say("Finished.")])]);
    let quire = scene.quire(&["work"]);
    answer(&quire, "Go on at the reset", 0);
    quire.expect("Goes on in 1m");
    quire.expect("Finished.");
    assert_eq!(scene.read("log"), "ran\n");
    assert_eq!(scene.model.requests().pop().unwrap().user_texts(), ["work"]);
}

#[test]
fn the_wait_for_a_reset_can_be_called_off() {
    let (scene, _) = signed_in();
    scene.model.on("work", [attempts([limit_reached(7800), say("Finished.")])]);
    let quire = scene.quire(&["work"]);
    assert!(quire.expect("It resets in 2h 10m").contains("5h 100%"));
    answer(&quire, "Go on at the reset", 0);
    quire.expect("Goes on in 2h");
    quire.submit("/at-reset").expect_gone("Goes on in");
    quire.press(Key::function(5)).expect("Finished.");
}

#[test]
fn a_web_page_is_cut_to_a_line_and_the_retry_key_goes_on() {
    let scene = Scene::new();
    let page =
        "<!DOCTYPE html>\n<html>\n<head><title>Down for repairs</title></head>\n<body><p>Long story</p></body></html>";
    scene.model.on("work", [attempts([http_error(503, page), http_error(400, page), say("Finished.")])]);
    let quire = scene.quire(&["work"]);
    quire.expect(SETTLED);
    quire.expect("F5 retry").snapshot("failure_web_page");
    quire.expect("503 Service Unavailable: Down for repairs");
    quire.press(Key::function(5)).expect("400 Bad Request: Down for repairs");
    quire.press(Key::function(5)).expect("Finished.");
    assert!(!quire.has_written("Long story"));
}
