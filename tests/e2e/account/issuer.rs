//! A mock of OpenAI's sign-in and backend, served beside the scripted model.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use percent_encoding::percent_decode_str;
use quire::scripted::{Request, Response, Step, computed, http_error};
use serde_json::{Value, json};

use crate::support::{CODE_MODE_MODEL, Scene, eventually, tested_codex};

pub const EMAIL: &str = "ada@example.invalid";
pub const USER_CODE: &str = "WXYZ-1234";
/// In every token that the mock issues.
pub const TOKEN_MARK: &str = "made-up-token";
/// Where Codex listens for the browser, and where it falls back to.
const CALLBACK_PORTS: [u16; 2] = [1455, 1457];

#[derive(Clone, Default)]
pub struct Issuer(Arc<Mutex<State>>);

#[derive(Default)]
pub struct State {
    issued: usize,
    /// Access tokens up to this number have expired.
    expired: usize,
    /// The error code with which a refresh is refused.
    refuses_refresh: Option<&'static str>,
    pub device_is_approved: bool,
    pub account: &'static str,
}

/// A scene whose provider is OpenAI, with nobody signed in.
pub fn signed_out() -> (Scene, Issuer) {
    let (mut scene, issuer) = (Scene::new(), Issuer::default());
    let url = scene.model.url();
    let config = format!(
        "model = '{CODE_MODE_MODEL}'\nmodel_provider = 'openai'\nopenai_base_url = '{url}/v1'\nchatgpt_base_url = '{url}/backend-api/'"
    );
    scene.model.write_config(&scene.codex_home, Some(&scene.project), &config).unwrap();
    scene.set_env("CODEX_APP_SERVER_LOGIN_ISSUER", &url);
    scene.set_env("CODEX_REFRESH_TOKEN_URL_OVERRIDE", format!("{url}/oauth/token"));
    scene.set_env("CODEX_REVOKE_TOKEN_URL_OVERRIDE", format!("{url}/oauth/revoke"));
    scene.install_script("xdg-open", r#"printf %s "$1" > "$HOME/page.new" && mv "$HOME/page.new" "$HOME/page""#);
    issuer.state().account = "first";
    issuer.serve(&scene);
    (scene, issuer)
}

pub fn signed_in() -> (Scene, Issuer) {
    assert!(tested_codex().version.minor >= 160, "this Codex would ask OpenAI, and not the mock");
    let (scene, issuer) = signed_out();
    issuer.state().device_is_approved = true;
    scene.run(&["login", "--device-auth"]).success();
    (scene, issuer)
}

impl Issuer {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    /// Every access token so far stops working, and a refresh is refused with this code.
    pub fn expire(&self, code: &'static str) {
        let mut state = self.state();
        (state.expired, state.refuses_refresh) = (state.issued, Some(code));
    }

    /// Plays `step` only for a token that is still good.
    pub fn guard(&self, step: Step) -> Step {
        let issuer = self.clone();
        computed(move |request| {
            let number = bearer(request).rsplit('-').next().and_then(|number| number.parse::<usize>().ok());
            if number.is_some_and(|number| number > issuer.state().expired) {
                step.clone()
            } else {
                http_error(401, "{}")
            }
        })
    }

    /// Saves new tokens, as another Codex does when it has refreshed them.
    pub fn refresh_elsewhere(&self, file: &Path) {
        let mut login: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        for (name, token) in self.tokens().as_object().unwrap() {
            login["tokens"][name] = token.clone();
        }
        fs::write(file, login.to_string()).unwrap();
    }

    fn tokens(&self) -> Value {
        let mut state = self.state();
        state.issued += 1;
        let auth =
            json!({"chatgpt_plan_type": "plus", "chatgpt_account_id": state.account, "chatgpt_user_id": state.account});
        let claims = json!({"email": EMAIL, "exp": 4_000_000_000_u64, "https://api.openai.com/auth": auth});
        let [head, claims] =
            [json!({"alg": "none"}), claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
        let token = format!("{head}.{claims}.{TOKEN_MARK}-{}", state.issued);
        json!({"id_token": token, "access_token": token, "refresh_token": format!("{TOKEN_MARK}-refresh-{}", state.issued)})
    }

    fn serve(&self, scene: &Scene) {
        let route = |method, path, handler: fn(&Self, &Request) -> (u16, Value)| {
            let issuer = self.clone();
            scene.model.route(method, path, move |request| {
                let (status, body) = handler(&issuer, request);
                Response::json(status, &body)
            });
        };
        route("POST", "/oauth/token", |issuer, request| {
            let has_expired = |number| request.text.contains(&format!("refresh-{number}"));
            let is_spent = (1..=issuer.state().expired).any(has_expired);
            let refusal = issuer.state().refuses_refresh.filter(|_| is_spent);
            match refusal {
                _ if request.text.contains("token-exchange") => (400, json!({})),
                Some(code) => (401, json!({"error": {"code": code}})),
                None => (200, issuer.tokens()),
            }
        });
        route("POST", "/oauth/revoke", |_, _| (200, json!({})));
        route("POST", "/api/accounts/deviceauth/usercode", |_, _| {
            (200, json!({"device_auth_id": "device", "user_code": USER_CODE, "interval": "1"}))
        });
        route("POST", "/api/accounts/deviceauth/token", |issuer, _| match issuer.state().device_is_approved {
            true => (200, json!({"authorization_code": "code", "code_challenge": "c", "code_verifier": "v"})),
            false => (403, json!({})),
        });
        route("GET", "/backend-api/wham/accounts/check", |issuer, _| {
            let id = issuer.state().account;
            let account = json!({
                "id": id, "plan_type": "plus", "structure": "personal",
                "workspace_backend_origin": "https://127.0.0.1:1", "account_routing_override": "NO_CONSTRAINT",
            });
            (200, json!({"accounts": [account], "account_ordering": [id], "default_account_id": id}))
        });
    }
}

pub fn bearer(request: &Request) -> &str {
    request.header("Authorization").unwrap_or_default().trim_start_matches("Bearer ")
}

/// The callback ports are the same for every Codex, and a new login ends the one that has them. So tests take
/// turns, and stay away from a login that is not theirs.
pub fn claim_callback_ports() -> File {
    // Another user's tests may have made the file.
    let path = std::env::temp_dir().join("quire-test-callback.lock");
    let lock = File::open(&path).or_else(|_| File::create(&path)).unwrap();
    lock.lock().unwrap();
    expect_callback_ports_free();
    lock
}

pub fn expect_callback_ports_free() {
    let is_free = |port: &u16| TcpListener::bind(("127.0.0.1", *port)).is_ok();
    eventually("the callback ports are free", || CALLBACK_PORTS.iter().all(is_free));
}

pub fn occupy_callback_ports() -> [TcpListener; 2] {
    CALLBACK_PORTS.map(|port| TcpListener::bind(("127.0.0.1", port)).unwrap())
}

/// The address that the browser was started with.
pub fn opened_page(scene: &Scene) -> String {
    eventually("the browser is started", || scene.home.join("page").exists());
    fs::read_to_string(scene.home.join("page")).unwrap()
}

/// Does what the browser does once the user has agreed on this page.
pub fn agree(page: &str) {
    let parameter = |name: &str| {
        let value = page.split(['?', '&']).find_map(|pair| pair.strip_prefix(name)).unwrap();
        percent_decode_str(value).decode_utf8_lossy().into_owned()
    };
    let callback = parameter("redirect_uri=");
    let mut next = Some(format!("{callback}?code=code&state={}", parameter("state=")));
    let home = callback.trim_end_matches("/auth/callback");
    let port: u16 = home.rsplit(':').next().unwrap().parse().unwrap();
    while let Some(path) = next.as_ref().and_then(|url| url.split_once(&format!(":{port}"))).map(|(_, path)| path) {
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost:{port}\r\nConnection: close\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        next = response.lines().find_map(|line| line.strip_prefix("Location: ")).map(str::to_owned);
    }
}
