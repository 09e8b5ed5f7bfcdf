//! `/mcp`: each server's state and tools, and signing in to one.

use super::switches;
use crate::conversation::Level;
use crate::jobs::account::OpenPage;
use crate::protocol::extras::{ListMcpServers, McpAuth, McpConnection, McpServer, ReloadMcpServers, SignInToMcp};
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Item, Picker};

pub fn mcp(app: &mut App, argument: &str) {
    if !app.require_open_thread() {
        return;
    }
    match argument.split_once(' ').unwrap_or((argument, "")) {
        ("" | "verbose", "") => open(app),
        ("login", name) if !name.is_empty() => sign_in(app, name.trim().to_owned()),
        _ => app.flash(Level::Warning, "/mcp lists the servers, and /mcp login NAME signs in to one."),
    }
}

fn open(app: &mut App) {
    let picker = switches::list("MCP servers", "sign in", choose, about);
    app.open(picker.action("ctrl-r", "reconnect all", |_, app| {
        reconnect(app);
        Outcome::Stay
    }));
    load(app, None, Vec::new());
}

fn choose(app: &mut App, server: McpServer) {
    if server.auth_status == McpAuth::Unsupported {
        app.flash(Level::Info, format!("{} has no sign-in.", server.name));
    } else {
        sign_in(app, server.name);
    }
}

fn load(app: &mut App, cursor: Option<String>, mut items: Vec<Item<McpServer>>) {
    let thread_id = app.tab().conversation.thread_id().map(str::to_owned);
    app.call(ListMcpServers { thread_id, cursor, detail: "toolsAndAuthOnly" }, |app, page| {
        let next = page.map(|page| {
            items.extend(page.data.into_iter().map(item));
            page.next_cursor
        });
        match next {
            Ok(Some(cursor)) => load(app, Some(cursor), items),
            last => switches::fill(app, last.map(|_| items), "There is no MCP server. `codex mcp add` adds one."),
        }
    });
}

fn item(server: McpServer) -> Item<McpServer> {
    let tail = match (server.runtime_status, server.auth_status) {
        (Some(McpConnection::Disabled), _) => switches::state(false),
        (Some(McpConnection::Connected), _) => Row::of("● connected", Ink::Success),
        (Some(McpConnection::AuthenticationRequired), _) | (_, McpAuth::NotLoggedIn) => {
            Row::of("? needs sign-in", Ink::Warning)
        }
        (Some(McpConnection::Failed), _) => Row::of("✗ failed", Ink::Error),
        _ if server.tools_error.is_some() => Row::of("✗ failed", Ink::Error),
        (Some(McpConnection::Starting), _) => Row::of("starting", Ink::Muted),
        (Some(McpConnection::NotStarted) | None, _) => Row::of("not started", Ink::Muted),
    };
    let signed_in = if server.auth_status == McpAuth::OAuth { " · signed in" } else { "" };
    let detail = text::count(server.tools.len(), "tool") + signed_in;
    Item { tail, ..Item::new(server.clone(), server.name).detail(detail) }
}

fn about(server: &McpServer, _: &App) -> Vec<Row> {
    let tools: Vec<&str> = server.tools.keys().map(String::as_str).collect();
    vec![server.tools_error.as_ref().map_or_else(|| Row::of(tools.join(", "), Ink::Text), |it| Row::of(it, Ink::Error))]
}

fn sign_in(app: &mut App, name: String) {
    let (id, thread_id) = (app.tab().id, app.tab().conversation.thread_id().map(str::to_owned));
    app.call(SignInToMcp { name: name.clone(), thread_id }, move |app, started| {
        // The address and the outcome are in the transcript, which the list would cover.
        app.close::<Picker<McpServer>>();
        match started {
            Ok(started) => {
                let address = started.authorization_url;
                super::tell(app, id, Level::Info, &format!("Sign in to {name} in your browser: {address}"));
                if !app.setup.is_over_ssh {
                    app.job(OpenPage(address), |_, _| {});
                }
            }
            Err(error) => signed_in(app, &name, Some(&error.to_string())),
        }
    });
}

pub fn signed_in(app: &mut App, name: &str, failure: Option<&str>) {
    match failure {
        Some(cause) => app.conversation().notice(Level::Error, &format!("Could not sign in to {name}: {cause}")),
        None => {
            app.conversation().notice(Level::Info, &format!("Signed in to {name}."));
            reconnect(app);
        }
    }
}

fn reconnect(app: &mut App) {
    app.call(ReloadMcpServers, |app, outcome| match outcome {
        Ok(_) => load(app, None, Vec::new()),
        Err(error) => app.flash(Level::Error, format!("Could not reconnect: {error}")),
    });
}
