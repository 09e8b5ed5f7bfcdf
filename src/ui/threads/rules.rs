//! Listing and revoking what runs unasked.
//!
//! Codex reads its rules when it loads a thread, and never again. So revoking also loads each tab afresh.

use serde_json::{Map, Value};

use crate::conversation::{ConversationId, Level, Phase};
use crate::jobs::threads::{ReadRules, RevokeRule, Rule};
use crate::protocol::{ConfigEdit, Merge, ReadConfig, WriteConfig};
use crate::text::{self, Ink, Row};
use crate::ui::App;
use crate::ui::tab::Tab;
use crate::ui::widgets::{Dialog, Item, Picker, short_path};

/// Codex reloads no thread that another client follows, and a keeper takes a moment to leave a turn that has ended.
const MOST_RELOADS: u8 = 5;

#[derive(Clone)]
enum Grant {
    Rule(Rule),
    /// The place in Codex's configuration that approves a tool, or all the tools of a server.
    Tool(Vec<String>),
    ForThread(String),
}

pub fn open(app: &mut App, _: &str) {
    if !app.require_open_thread() {
        return;
    }
    let cwd = app.tab().conversation.cwd().to_owned();
    let list = |app: &mut App, rules: anyhow::Result<Vec<Rule>>| {
        read_tools(app, move |app, tools| match rules.and_then(|rules| Ok((rules, tools?))) {
            Ok((rules, tools)) => show(app, rules, tools),
            Err(error) => app.flash(Level::Error, format!("Could not list the grants: {error:#}")),
        });
    };
    if app.setup.remote.as_ref().is_some_and(|address| !address.shares_files()) {
        app.flash(Level::Warning, "Rules for commands are files on the server's machine, and are not listed.");
        return list(app, Ok(Vec::new()));
    }
    app.job(ReadRules(cwd), list);
}

fn read_tools(app: &mut App, then: impl FnOnce(&mut App, anyhow::Result<Vec<Vec<String>>>) + 'static) {
    app.call(ReadConfig { cwd: Some(app.tab().conversation.cwd().to_owned()) }, |app, response| {
        then(app, response.map(|response| approved_tools(&response.config, &[])).map_err(Into::into));
    });
}

/// Servers, plugins and apps each keep their approvals at a depth of their own.
fn approved_tools(table: &Map<String, Value>, path: &[String]) -> Vec<Vec<String>> {
    let approved = |(key, value): (&String, &Value)| {
        let path = [path, std::slice::from_ref(key)].concat();
        match value {
            Value::Object(inner) => approved_tools(inner, &path),
            _ if key.ends_with("approval_mode") && value == "approve" => vec![path],
            _ => Vec::new(),
        }
    };
    table.iter().flat_map(approved).collect()
}

fn show(app: &mut App, rules: Vec<Rule>, tools: Vec<Vec<String>>) {
    let own = app.tab().conversation.grants().iter().cloned().map(Grant::ForThread);
    let grants = own.chain(rules.into_iter().map(Grant::Rule)).chain(tools.into_iter().map(Grant::Tool));
    let items = grants.map(|grant| Item::new(grant.clone(), grant.label()).tail(grant.kind())).collect();
    let explain = |grant: &Grant, app: &mut App, width| Row::of(grant.effect(app), Ink::Muted).wrapped(width);
    let picker = Picker::new("What runs unasked: choose one to revoke it", items, confirm);
    app.open(picker.when_empty("There is no such grant.").preview(3, explain));
}

impl Grant {
    fn label(&self) -> String {
        let label = match self {
            Self::Rule(rule) => rule.allows.clone(),
            Self::Tool(path) => match path.as_slice() {
                [.., server, tools, tool, _] if tools == "tools" => format!("{server}.{tool}"),
                [.., server, _] => format!("every tool of {server}"),
                _ => path.concat(),
            },
            Self::ForThread(summary) => summary.clone(),
        };
        text::spell_out(&label).replace('\n', "<LF>")
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Rule(Rule { is_network: true, .. }) => "host, always",
            Self::Rule(_) => "command, always",
            Self::Tool(_) => "tool, always",
            Self::ForThread(_) => "this thread",
        }
    }

    fn effect(&self, app: &App) -> String {
        let file = |rule: &Rule| short_path(&rule.file, Some(app.tab().conversation.cwd()), &app.setup.folders.home);
        match self {
            Self::Rule(rule) if rule.is_network => format!("Commands reach this host unasked. From {}", file(rule)),
            Self::Rule(rule) => format!("Commands that start so run unasked, outside the sandbox. From {}", file(rule)),
            Self::Tool(_) => "It runs unasked, with any arguments. From Codex's config.toml".to_owned(),
            Self::ForThread(_) => "It lasts until the thread is closed. Codex keeps no list of such grants, so only \
                those made in this terminal are shown."
                .to_owned(),
        }
    }
}

fn confirm(app: &mut App, grant: Grant) {
    let consequence = match grant {
        Grant::ForThread(_) => {
            "Codex can only drop all of this thread's grants at once, by loading it afresh. That \
            waits for its turn to end, stops its running commands, and fails while another terminal has it open."
        }
        _ => {
            "Codex notices only when it loads a thread. So each tab here is loaded afresh once it is idle, which \
            stops its running commands. A thread that is open elsewhere keeps the grant until it is closed there."
        }
    };
    let dialog = Dialog::new("Revoke this grant?", &format!("{:.200}\n{consequence}", grant.label()));
    app.open(dialog.choice("Revoke it", move |app| revoke(app, grant)).choice("Keep it", |_| {}));
}

fn revoke(app: &mut App, grant: Grant) {
    let label = grant.label();
    match grant {
        Grant::ForThread(_) => {
            app.conversation()
                .notice(Level::Info, "This thread's own grants go as soon as Codex has loaded it afresh.");
            reload_later(app, vec![app.tab().id]);
        }
        Grant::Rule(rule) => app.job(RevokeRule(rule), move |app, outcome| revoked(app, &label, outcome)),
        Grant::Tool(path) => {
            let key_path = path.iter().map(|key| Value::from(key.as_str()).to_string()).collect::<Vec<_>>().join(".");
            let edits = vec![ConfigEdit { key_path, value: Value::Null, merge_strategy: Merge::Replace }];
            app.call(WriteConfig { edits, reload_user_config: true }, move |app, written| {
                read_tools(app, move |app, left| {
                    let outcome = written.map_err(Into::into).and(left).and_then(|left| {
                        anyhow::ensure!(!left.contains(&path), "it is set outside your own config.toml, perhaps in the project's .codex/config.toml, so take it out there");
                        Ok(())
                    });
                    revoked(app, &label, outcome);
                });
            });
        }
    }
}

fn revoked(app: &mut App, label: &str, outcome: anyhow::Result<()>) {
    match outcome {
        Ok(()) => {
            app.conversation().notice(Level::Info, &format!("Revoked: {label}"));
            reload_later(app, app.tabs.iter().map(|tab| tab.id).collect());
        }
        Err(error) => app.conversation().notice(Level::Error, &format!("Could not revoke {label}: {error:#}")),
    }
}

fn reload_later(app: &mut App, tabs: Vec<ConversationId>) {
    for id in tabs {
        let Some(conversation) = app.tab_by_id(id).map(|tab| &mut tab.conversation) else { continue };
        if conversation.is_aside() || conversation.parent().is_some() {
            conversation.notice(Level::Warning, "A revoked grant still holds in this tab.");
            continue;
        } else if conversation.is_busy() {
            conversation.notice(Level::Warning, "A revoked grant holds here until the running work ends.");
        }
        app.threads.stale.insert(id, 0);
    }
}

/// Loads the stale tabs afresh, each as soon as it is idle. What is sent meanwhile waits.
pub fn follow(app: &mut App) {
    app.threads.stale.retain(|id, tries| {
        let Some(Tab { conversation, .. }) = app.tabs.iter_mut().find(|tab| tab.id == *id) else { return false };
        if conversation.phase() != &Phase::Ready {
            return true;
        } else if *tries > 0 && !conversation.is_stale() {
            return false;
        } else if *tries == MOST_RELOADS {
            let problem = "The revoked grant still holds in this thread, since it is open elsewhere too. It ends \
                when the thread is closed everywhere.";
            conversation.notice(Level::Warning, problem);
            return false;
        }
        if !conversation.is_busy() {
            conversation.reload();
            *tries += 1;
        }
        true
    });
}
