//! `quire login` and `quire logout`.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::{Context as _, Result, anyhow, bail};
use clap::Args;
use crossterm::event::{self, Event, KeyCode, KeyModifiers};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use serde_json::Value;
use tokio::signal::unix::{SignalKind, signal};

use crate::cli::interactive::is_over_ssh;
use crate::cli::{Context, Usage, print, tell};
use crate::codex::account::{Endpoint, login_problem, open_page, parse_address, selection};
use crate::codex::{Client, Driver, Input};
use crate::protocol::account::{CancelLogin, Logout, Provider, ReadAccount, Secret, StartLogin};
use crate::protocol::{Notification, ReadConfig, WriteConfig};

/// As a shell reports a program that Ctrl+C has ended.
const CANCELLED: u8 = 130;

#[derive(Args)]
pub struct Arguments {
    /// Sign in with ChatGPT in the browser, which is the default except over SSH
    #[arg(long, conflicts_with_all = ["device_auth", "with_api_key", "endpoint"])]
    browser: bool,
    /// Sign in with ChatGPT by entering a code on any device
    #[arg(long, visible_alias = "device-code", conflicts_with_all = ["with_api_key", "endpoint"])]
    device_auth: bool,
    /// Read a key from standard input: OpenAI's, or the endpoint's
    #[arg(long, alias = "api-key")]
    with_api_key: bool,
    /// Use a gateway or custom endpoint for new threads
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// What to call the endpoint; by default, its host
    #[arg(long, requires = "endpoint")]
    name: Option<String>,
    /// The endpoint's id for the model to use
    #[arg(short, long, requires = "endpoint")]
    model: Option<String>,
    /// Taken only to be refused without being printed.
    #[arg(hide = true)]
    words: Vec<String>,
}

pub async fn run(context: &Context, arguments: Arguments) -> Result<ExitCode> {
    if !arguments.words.is_empty() {
        return Err(Usage::error(
            "login takes no key as an argument, where other programs can see it. Pipe it in: printenv OPENAI_API_KEY | quire login --with-api-key",
        ));
    }
    let address = arguments.endpoint.as_deref().map(parse_address).transpose().map_err(Usage::error)?;
    if address.is_some() && arguments.with_api_key && context.connection.remote.is_some() {
        return Err(Usage::error(
            "an endpoint's key is saved on the server's machine, so run this there, without --remote",
        ));
    }
    let key = arguments.with_api_key.then(read_key).transpose()?;
    on_stored_login(context, async |driver| {
        let client = driver.client();
        match (address, key) {
            (Some(base_url), key) => {
                let endpoint = Endpoint { id: None, name: arguments.name.unwrap_or_default(), base_url, key };
                use_endpoint(context, &client, endpoint, arguments.model).await
            }
            (None, Some(api_key)) => {
                client.call(StartLogin::ApiKey { api_key }).await.map_err(|error| anyhow!(login_problem(&error)))?;
                tell_who(&client).await
            }
            (None, None) => with_chatgpt(driver, arguments.device_auth || is_over_ssh() && !arguments.browser).await,
        }
    })
    .await
}

pub async fn log_out(context: &Context) -> Result<ExitCode> {
    on_stored_login(context, async |driver| {
        driver.client().call(Logout).await.context("could not sign out")?;
        print("Signed out.").map(|()| ExitCode::SUCCESS)
    })
    .await
}

async fn on_stored_login(
    context: &Context,
    work: impl AsyncFnOnce(&mut Driver) -> Result<ExitCode>,
) -> Result<ExitCode> {
    let mut flags = context.flags.clone();
    flags.provider.stored_login_only = true;
    let mut driver = context.driver(&flags).await?;
    let outcome = work(&mut driver).await;
    driver.finish(false).await;
    outcome
}

async fn with_chatgpt(driver: &mut Driver, by_code: bool) -> Result<ExitCode> {
    let (client, mut interrupt) = (driver.client(), signal(SignalKind::interrupt())?);
    let way = if by_code { StartLogin::ChatgptDeviceCode } else { StartLogin::Chatgpt };
    let started = tokio::select! {
        started = client.call(way) => started.map_err(|error| anyhow!(login_problem(&error)))?,
        _ = interrupt.recv() => return Ok(cancelled()),
    };
    match &started.user_code {
        Some(code) => tell(&format!("On any device, open {} and enter the code {code}", started.url)),
        None if open_page(&started.url) => {
            tell(&format!("Finish in the browser. If it did not open, go to:\n{}", started.url))
        }
        None => tell(&format!("Open this address in a browser on this machine:\n{}", started.url)),
    }
    tell("Ctrl+C cancels. `quire login --help` has the other ways.");
    loop {
        tokio::select! {
            input = driver.next() => match input {
                Input::Server(Notification::LoginCompleted { login_id, success, error })
                    if login_id.as_ref() == Some(&started.login_id) =>
                {
                    anyhow::ensure!(success, "could not sign in: {}", error.unwrap_or_default());
                    return tell_who(&client).await;
                }
                _ => {}
            },
            _ = interrupt.recv() => {
                client.call(CancelLogin { login_id: started.login_id }).await?;
                return Ok(cancelled());
            }
            () = client.closed() => bail!("Codex stopped before the sign-in was complete"),
        }
    }
}

fn cancelled() -> ExitCode {
    tell("Cancelled.");
    ExitCode::from(CANCELLED)
}

async fn tell_who(client: &Client) -> Result<ExitCode> {
    let response = client.call(ReadAccount { refresh_token: false }).await.ok();
    let said = match response.map(|response| (response.account, response.requires_openai_auth)) {
        Some((Some(identity), _)) => format!("Signed in with {identity}."),
        Some((None, false)) => "Signed in. New threads still use another provider, which /providers changes.".into(),
        _ => "Signed in.".into(),
    };
    print(&said).map(|()| ExitCode::SUCCESS)
}

/// A provider that has this address already is changed, so that this also renews a key.
async fn use_endpoint(
    context: &Context,
    client: &Client,
    mut endpoint: Endpoint,
    model: Option<String>,
) -> Result<ExitCode> {
    let config = Value::from(client.call(ReadConfig { cwd: None }).await?.config);
    let is_same = |provider: &Provider| {
        provider.base_url.as_deref().is_some_and(|url| url.trim_end_matches('/') == endpoint.base_url)
            && (endpoint.name.is_empty() || provider.name == endpoint.name)
    };
    match Provider::all_of(&config).into_iter().find(is_same) {
        Some(provider) => (endpoint.id, endpoint.name) = (Some(provider.id), provider.name),
        None if endpoint.name.trim().is_empty() => endpoint.name = endpoint.host(),
        None => {}
    }
    let mut saved = endpoint.save(&config, &context.folders().codex_home)?;
    saved.edits.extend(selection(&saved.id, model.as_deref().or(config["model"].as_str())));
    client.call(WriteConfig { edits: saved.edits, reload_user_config: false }).await.context("could not save it")?;
    print(&format!("New threads use {}.", endpoint.name)).map(|()| ExitCode::SUCCESS)
}

fn read_key() -> Result<Secret> {
    let text = if io::stdin().is_terminal() {
        enable_raw_mode()?;
        eprint!("Key (not shown): ");
        let typed = read_unseen_line();
        disable_raw_mode()?;
        eprintln!();
        typed?
    } else {
        // Twice the limit shows that it is passed, whatever space stands around the key.
        let mut bytes = Vec::new();
        io::stdin().take(2 * Secret::LONGEST as u64).read_to_end(&mut bytes)?;
        String::from_utf8_lossy(&bytes).into_owned()
    };
    Secret::parse(&text).map_err(Usage::error)
}

fn read_unseen_line() -> Result<String> {
    let mut line = String::new();
    loop {
        let Event::Key(key) = event::read()? else { continue };
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Enter, _) | (KeyCode::Char('j' | 'd'), true) => return Ok(line),
            (KeyCode::Esc, _) | (KeyCode::Char('c'), true) => bail!("cancelled"),
            (KeyCode::Backspace, _) => drop(line.pop()),
            (KeyCode::Char(letter), false) => line.push(letter),
            _ => {}
        }
    }
}
