//! Gateways and local servers.

use std::os::unix::fs::PermissionsExt;

use quire::scripted::{Model, Response, computed, http_error, run, say};
use serde_json::json;

use super::issuer::{TOKEN_MARK, bearer, signed_in, signed_out};
use super::secrets::files_with;
use super::{CARD, GATEWAY_KEY, answer, fill};
use crate::support::{Key, Scene, Terminal};

const LIST: &str = "Provider for new threads";

fn address(server: &Model) -> String {
    format!("{}/v1", server.url())
}

fn config(scene: &Scene) -> String {
    scene.read(scene.codex_home.join("config.toml"))
}

fn serving(models: &[&str]) -> Model {
    let (server, list) =
        (Model::start().unwrap(), json!({"data": Vec::from_iter(models.iter().map(|id| json!({"id": id})))}));
    server.route("GET", "/v1/models", move |_| Response::json(200, &list));
    server
}

fn add_by_command(scene: &Scene, gateway: &Model, key: &str) {
    let arguments = ["login", "--endpoint", &address(gateway), "--name", "Acme", "--with-api-key"];
    scene.run_with_input(&arguments, key).success();
}

fn pick(quire: &Terminal, name: &str, key: Key) {
    quire.submit("/providers").expect(LIST);
    quire.type_text(name).expect(&format!("❯ {name}"));
    quire.press(key);
}

#[test]
fn a_gateway_from_the_card_answers_and_codex_sees_it_too() {
    let ((scene, _), gateway) = (signed_out(), Model::start().unwrap());
    let before = format!("# My own words.\n{}\n[tui]\nanimations   = false # spaced\n", config(&scene));
    scene.write(scene.codex_home.join("config.toml"), &before);
    let quire = scene.quire(&["hello"]);
    answer(&quire, CARD, 3);
    fill(&quire, "Address of the endpoint", "gateway.example");
    quire.expect("An address starts with");
    fill(&quire, "Address of the endpoint", &address(&gateway));
    fill(&quire, "Name of the endpoint", "Acme Gateway");
    fill(&quire, "Key for Acme Gateway", GATEWAY_KEY);
    fill(&quire, "Model on Acme Gateway", "gpt-5.5");
    quire.expect_idle("Okay.");
    let request = gateway.requests().remove(0);
    assert_eq!((bearer(&request), request.model(), request.prompt().as_str()), (GATEWAY_KEY, "gpt-5.5", "hello"));
    assert!(scene.model.requests().is_empty());

    let after = config(&scene);
    let lost: Vec<_> = before.lines().filter(|line| !after.lines().any(|kept| kept == *line)).collect();
    assert!(lost.iter().all(|line| line.starts_with("model =") || line.starts_with("model_provider =")), "{lost:?}");
    let [key_file] = &files_with(&scene.root, GATEWAY_KEY)[..] else { panic!("the key should be in one file") };
    assert_eq!(scene.root.join(key_file).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    scene.codex(&["exec", "from codex"]).success();
    assert_eq!(bearer(&gateway.wait_for_request(|request| request.prompt() == "from codex")), GATEWAY_KEY);
    quire.submit("/providers").expect(LIST).snapshot("providers");
}

#[test]
fn a_thread_keeps_its_provider_and_each_key_goes_to_its_own_host() {
    let ((scene, _), gateway) = (signed_in(), Model::start().unwrap());
    add_by_command(&scene, &gateway, GATEWAY_KEY);
    let mut quire = scene.quire(&["first"]);
    quire.expect("Okay.");
    pick(&quire, "ChatGPT", Key::ENTER);
    quire.expect("This one keeps Acme");
    quire.submit("second").expect_that(|screen| screen.count("Okay.") == 2 && !screen.contains("Working"));
    quire.quit();
    scene.expect_no_processes();
    let resumed = scene.quire(&["resume", "--last", "-c", "model=gpt-5.5"]);
    resumed.expect("second");
    resumed.submit("third");
    gateway.wait_for_request(|request| request.prompt() == "third");
    scene.quire(&["fourth"]).expect("Okay.");
    assert!(gateway.requests().iter().all(|request| bearer(request) == GATEWAY_KEY));
    let [request] = &scene.model.requests()[..] else { panic!("only the new thread should go to OpenAI") };
    assert!(bearer(request).contains(TOKEN_MARK));
}

#[test]
fn a_gateway_that_moves_to_another_host_leaves_its_key_behind() {
    let ((scene, _), old, new) = (signed_in(), Model::start().unwrap(), Model::start().unwrap());
    add_by_command(&scene, &old, GATEWAY_KEY);
    let quire = scene.quire(&["first"]);
    quire.expect("Okay.");
    pick(&quire, "Acme", Key::ctrl('e'));
    fill(&quire, "Address of the endpoint", &address(&new));
    fill(&quire, "Name of the endpoint", "");
    fill(&quire, "This is another host", "");
    quire.expect("Saved Acme.");
    quire.submit("second");
    assert_eq!(new.wait_for_request(|_| true).header("Authorization"), None);
    assert_eq!(files_with(&scene.root, GATEWAY_KEY), [""; 0]);
}

#[test]
fn a_gateways_refusal_names_it_and_a_new_key_goes_on() {
    let ((mut scene, _), gateway) = (signed_out(), Model::start().unwrap());
    scene.set_env("ACME_KEY", "old-key-1");
    let table =
        format!("[model_providers.acme]\nname = 'Acme'\nbase_url = '{}'\nenv_key = 'ACME_KEY'", address(&gateway));
    scene.write(scene.codex_home.join("config.toml"), config(&scene).replace("\"openai\"", "'acme'") + &table);
    let guarded = computed(|request| match bearer(request) {
        GATEWAY_KEY => say("Finished."),
        key => http_error(401, format!("The key {key} has expired")),
    });
    gateway.on("work", [run("echo ran >> log"), guarded]);
    let quire = scene.quire(&["work"]);
    quire.expect_question("Enter a key").snapshot("gateway_refusal");
    answer(&quire, "Enter a key", 0);
    fill(&quire, "Key for Acme", "wrong-key-2");
    gateway.wait_for_request(|request| bearer(request) == "wrong-key-2");
    answer(&quire, "Enter a key", 0);
    fill(&quire, "Key for Acme", GATEWAY_KEY);
    quire.expect("Finished.");
    assert_eq!(scene.read("log"), "ran\n");
    assert!([CARD, "old-key-1", "wrong-key-2", "Trying again"].iter().all(|text| !quire.has_written(text)));
}

#[test]
fn a_gateways_key_renewed_in_another_terminal_goes_on() {
    let ((scene, _), gateway) = (signed_out(), Model::start().unwrap());
    add_by_command(&scene, &gateway, "old-key-1");
    gateway.on("work", [computed(|it| if bearer(it) == GATEWAY_KEY { say("Finished.") } else { http_error(401, "") })]);
    let quire = scene.quire(&["work"]);
    quire.expect("Enter a key");
    add_by_command(&scene, &gateway, GATEWAY_KEY);
    quire.expect("Finished.");
    quire.expect_gone("Enter a key");
}

#[test]
fn oss_uses_the_local_server_and_its_model() {
    let ((mut scene, _), server) = (signed_out(), serving(&["qwen3:8b", "gpt-oss:20b"]));
    scene.set_env("CODEX_OSS_BASE_URL", address(&server));
    for (arguments, model) in
        [(&["--oss", "hello"][..], "gpt-oss:20b"), (&["--oss", "--local-provider", "lmstudio", "hello"], "qwen3:8b")]
    {
        let quire = scene.quire(arguments);
        quire.expect("Okay.");
        assert!(!quire.has_written(CARD));
        assert_eq!(server.requests().pop().unwrap().model(), model);
    }
    let empty = serving(&[]);
    scene.set_env("CODEX_OSS_BASE_URL", address(&empty));
    let mut quire = scene.quire_sized(&["--local-provider", "ollama"], 120, 24);
    quire.expect("`ollama pull gpt-oss:20b`");
    assert_eq!(quire.wait_exit(), 2);
}

#[test]
fn local_servers_are_chosen_with_their_models() {
    let ((mut scene, _), ollama, llama) = (signed_out(), serving(&["qwen3:8b"]), serving(&["tiny.gguf"]));
    scene.set_env("CODEX_OSS_BASE_URL", address(&ollama));
    let quire = scene.quire(&[]);
    quire.expect(CARD);
    pick(&quire, "llama.cpp", Key::ENTER);
    fill(&quire, "Address of the endpoint", &address(&llama));
    fill(&quire, "Name of the endpoint", "");
    fill(&quire, "Key for llama.cpp", "");
    quire.expect("❯ tiny.gguf");
    quire.press(Key::DOWN).press(Key::ENTER);
    quire.expect_gone("Not signed in");
    assert!(config(&scene).contains("model_provider = \"llama-cpp\""));
    pick(&quire, "Ollama", Key::ENTER);
    quire.expect("❯ qwen3:8b");
    quire.press(Key::DOWN).press(Key::ENTER);
    quire.expect("Using Ollama.");
    quire.submit("hello").expect("Okay.");
    assert_eq!(ollama.requests()[0].model(), "qwen3:8b");
}
