//! The checks that need Codex. They ask a server started as any launch would start it.

use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;

use super::Finding;
use crate::cli::Context;
use crate::codex::account::{LocalServer, stored_login};
use crate::codex::executable::{NotUsable, TESTED_VERSION};
use crate::codex::{Client, Driver, Host, Lifetime};
use crate::conversation::{Options, Target, overlay};
use crate::protocol::account::{Execute, Provider, ReadAccount, StoredLogin};
use crate::protocol::{ListLoadedThreads, ReadConfig, Sandbox};

/// The check of a ChatGPT login goes over the network.
const LOGIN_PATIENCE: Duration = Duration::from_secs(10);
const CODEX: &str = "Codex";
const CONFIG: &str = "Codex config";
const LOGIN: &str = "Login";

pub async fn check(context: &Context) -> Vec<Finding> {
    let not_checked =
        || Finding::warning("Not checked", "Codex's config, the sandbox and the login", "Mend Codex first.");
    let mut findings = match (&context.connection.remote, context.find_codex()) {
        (Some(address), _) => vec![Finding::good(CODEX, format!("the server at {address}"))],
        (None, Ok(codex)) if codex.version < TESTED_VERSION => {
            let fact = format!("{} at {}, older than the tested {TESTED_VERSION}", codex.version, codex.path.display());
            vec![Finding::warning(CODEX, fact, "Update it, to get the features that it lacks.")]
        }
        (None, Ok(codex)) => vec![Finding::good(CODEX, format!("{} at {}", codex.version, codex.path.display()))],
        (None, Err(problem)) => {
            let remedy = match problem {
                NotUsable::BadChoice { .. } => "Name a working Codex there, or name none.".to_owned(),
                _ => format!("Run `quire install`, which downloads Codex {TESTED_VERSION}."),
            };
            return vec![Finding::failure(CODEX, problem.to_string(), remedy), not_checked()];
        }
    };
    let launch = async {
        let options = context.options(&context.flags, Target::New)?;
        anyhow::Ok((options, context.host(&context.flags, Lifetime::WhileWorking).await?))
    };
    let (options, host) = match launch.await {
        Ok(launch) => launch,
        Err(problem) => {
            findings.push(Finding::failure("Launch", format!("{problem:#}"), "Correct that option or variable."));
            return findings;
        }
    };
    let variable = match &host {
        Host::Launch(launch) => launch.environment_key().map(|found| found.variable),
        _ => None,
    };
    let mut driver = Driver::new(context.machine.clone(), host);
    let client = driver.client();
    match client.call(ListLoadedThreads {}).await {
        Ok(_) => findings.extend(ask(context, &client, &options, variable).await),
        Err(error) => {
            let remedy = "Mend what it names, or run `quire install` for a fresh Codex.";
            findings.extend([Finding::failure("Server", error.to_string(), remedy), not_checked()]);
        }
    }
    driver.finish(false).await;
    findings
}

async fn ask(context: &Context, client: &Client, options: &Options, variable: Option<&str>) -> Vec<Finding> {
    let file = context.folders().codex_home.join("config.toml");
    let mut config = match client.call(ReadConfig { cwd: Some(options.cwd.clone()) }).await {
        Ok(response) => response.config,
        Err(error) => {
            // The lines after the first quote the file, which may hold a key.
            let fact = error.message.lines().next().unwrap_or_default();
            let login = Finding::warning(LOGIN, "not checked", "Mend Codex's config first.");
            return vec![Finding::failure(CONFIG, fact, "Correct that line."), sandbox(client).await, login];
        }
    };
    overlay(&mut config, &options.config);
    let config = Value::from(config);
    let provider =
        options.provider.as_ref().map_or_else(|| Provider::default_of(&config), |id| Provider::of(&config, id));
    let login = match provider.uses_login {
        true => login(context, client, variable).await,
        false => gateway(context, &provider, &config["model_providers"][&provider.id]),
    };
    let fact = if file.exists() { file.display().to_string() } else { "none, so the defaults apply".to_owned() };
    vec![Finding::good(CONFIG, fact), sandbox(client).await, login]
}

async fn sandbox(client: &Client) -> Finding {
    let command = ["/bin/sh", "-c", ":"].map(String::from).to_vec();
    let problem =
        match client.call(Execute { command, sandbox_policy: Sandbox::ReadOnly { network_access: false } }).await {
            Ok(ran) if ran.exit_code == 0 => return Finding::good("Sandbox", "a command ran in it"),
            Ok(ran) => format!("exit {}: {}{}", ran.exit_code, ran.stderr.trim(), ran.stdout.trim()),
            Err(error) => error.to_string(),
        };
    let remedy = match cfg!(target_os = "linux") {
        true => "Install bubblewrap, and allow unprivileged user namespaces. A container must allow them too.",
        false => "Run Quire outside any other sandbox, since one cannot start within another.",
    };
    Finding::failure("Sandbox", format!("a command could not run in it ({problem})"), remedy)
}

async fn login(context: &Context, client: &Client, variable: Option<&str>) -> Finding {
    let unconfirmed = |why: &str| {
        Finding::warning(
            LOGIN,
            format!("there is one, but it could not be checked: {why}"),
            "Check the network and any proxy.",
        )
    };
    let response = match timeout(LOGIN_PATIENCE, client.call(ReadAccount { refresh_token: false })).await {
        Ok(Ok(response)) => response,
        Ok(Err(error)) => return unconfirmed(&error.message),
        Err(_) => return unconfirmed("ChatGPT did not answer"),
    };
    let problem = match (&response.account, variable, stored_login(&context.folders().codex_home)) {
        (Some(identity), Some(variable), _) => return Finding::good(LOGIN, format!("{identity}, from {variable}")),
        (Some(identity), None, _) => return Finding::good(LOGIN, identity.to_string()),
        (None, _, login) if login.is_present() && !response.is_signed_out() => {
            return Finding::good(LOGIN, "one is saved");
        }
        (None, _, StoredLogin::Damaged) => "Codex's auth.json is damaged",
        (None, _, StoredLogin::Missing) => "not signed in",
        (None, ..) => "the saved login no longer works",
    };
    Finding::failure(LOGIN, problem, "Run `quire login`.")
}

fn gateway(context: &Context, provider: &Provider, settings: &Value) -> Finding {
    let name = &provider.name;
    // Codex also takes variables from this file.
    let dotenv = std::fs::read_to_string(context.folders().codex_home.join(".env")).unwrap_or_default();
    let is_unset =
        |variable: &&str| std::env::var_os(variable).is_none_or(|it| it.is_empty()) && !dotenv.contains(variable);
    if let Some(variable) = settings["env_key"].as_str().filter(is_unset) {
        let remedy = "Set it, or give the provider a key in /providers.";
        return Finding::failure(LOGIN, format!("{name} takes its key from {variable}, which is not set"), remedy);
    }
    match LocalServer::named(&provider.id).map(LocalServer::models) {
        Some(Err(problem)) => Finding::failure(LOGIN, problem.to_string(), "Do that, or choose another in /providers."),
        _ if provider.has_key => Finding::good(LOGIN, format!("{name} has a key of its own")),
        _ => Finding::good(LOGIN, format!("{name} needs none")),
    }
}
