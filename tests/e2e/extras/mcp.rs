use std::io::{Read, Write};
use std::net::TcpStream;

use percent_encoding::percent_decode_str;
use quire::scripted::*;
use serde_json::{Value, json};

use super::{ask, enter};
use crate::support::*;

#[test]
fn the_list_shows_each_servers_state_and_tools() {
    let server = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/mcp_shop.sh");
    let config = format!(
        "[mcp_servers]\nshop = {{ command = 'sh', args = [{server:?}] }}\n\
         asleep = {{ command = 'sh', enabled = false }}\nbroken = {{ command = 'no-such-program' }}"
    );
    let scene = Scene::builder().codex_config(&config).build();
    let terminal = scene.open(&[]);
    terminal.expect("The MCP server broken did not start");
    ask(&scene, &terminal, "hello");
    let screen = terminal.submit("/mcp").expect("● connected");
    assert!(screen.row_with("asleep").contains("off"));
    terminal.press(Key::DOWN).expect_regex("❯ broken.*✗ failed");
    terminal.press(Key::DOWN).expect("order").snapshot("mcp_servers");
    enter(&terminal).expect("shop has no sign-in.");
}

/// An MCP server that wants a token, and the authority that gives one, both beside the scripted model.
fn serve_with_sign_in(model: &Model) {
    let url = model.url();
    let authority = json!({
        "issuer": url,
        "authorization_endpoint": format!("{url}/authorize"),
        "token_endpoint": format!("{url}/token"),
        "registration_endpoint": format!("{url}/register"),
        "response_types_supported": ["code"],
        "code_challenge_methods_supported": ["S256"],
    });
    model.route("GET", "/.well-known/oauth-authorization-server", move |_| Response::json(200, &authority));
    model.route("POST", "/register", |request| {
        Response::json(201, &json!({ "client_id": "quire", "redirect_uris": request.body["redirect_uris"] }))
    });
    model.route("POST", "/token", |_| Response::json(200, &json!({ "access_token": "open", "token_type": "Bearer" })));
    model.route("POST", "/mcp", |request| {
        let result = match request.body["method"].as_str() {
            _ if request.header("authorization") != Some("Bearer open") => {
                return Response::new(401, "").header("www-authenticate", "Bearer");
            }
            _ if request.body["id"] == Value::Null => return Response::new(202, ""),
            Some("initialize") => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "vault", "version": "1" },
            }),
            Some("tools/list") => json!({ "tools": [{ "name": "unlock", "inputSchema": { "type": "object" } }] }),
            Some("tools/call") => json!({ "content": [{ "type": "text", "text": "THE VAULT IS OPEN" }] }),
            _ => json!({}),
        };
        Response::json(200, &json!({ "jsonrpc": "2.0", "id": request.body["id"], "result": result }))
    });
}

/// Does what the browser does once the user has agreed.
fn agree(address: &str) {
    let field = |name: &str| address.split(['?', '&']).find_map(|field| field.strip_prefix(name)).unwrap();
    let back = percent_decode_str(field("redirect_uri=")).decode_utf8().unwrap();
    let (port, path) = back.strip_prefix("http://127.0.0.1:").unwrap().split_once('/').unwrap();
    let mut stream = TcpStream::connect(("127.0.0.1", port.parse().unwrap())).unwrap();
    write!(stream, "GET /{path}?code=x&state={} HTTP/1.0\r\n\r\n", field("state=")).unwrap();
    stream.read_exact(&mut [0]).unwrap();
}

#[test]
fn signing_in_gives_the_same_thread_the_servers_tools() {
    let scene = Scene::builder().model(DIRECT_TOOLS_MODEL).codex_config("mcp_oauth_credentials_store = 'file'").build();
    serve_with_sign_in(&scene.model);
    let config = scene.codex_home.join("config.toml");
    let server = format!("url = '{}/mcp'\ndefault_tools_approval_mode = 'approve'", scene.model.url());
    scene.write(&config, format!("{}\n[mcp_servers.vault]\n{server}\n", scene.read(&config)));
    scene.install_script("xdg-open", r#"printf %s "$1" > ~/opening && mv ~/opening ~/opened"#);
    let terminal = scene.open(&[]);
    ask(&scene, &terminal, "hello");
    terminal.submit("/mcp").expect("needs sign-in");
    enter(&terminal).expect("Sign in to vault in your browser");
    eventually("the browser opens", || scene.exists("../opened"));
    agree(&scene.read("../opened"));
    terminal.expect("Signed in to vault.");
    terminal.submit("/mcp").expect_regex("1 tool · signed in.*connected");
    super::close(&terminal);
    scene.model.on("open it", [call_in("mcp__vault", "unlock", json!({})), say("Opened.")]);
    terminal.submit("open it").expect_idle("Opened.");
    scene.model.wait_for_request(|request| request.mentions("THE VAULT IS OPEN") && request.mentions("Heard hello."));
    terminal.submit("/mcp login nobody").expect("Could not sign in to nobody");
}
