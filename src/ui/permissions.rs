//! Picking what the agent may do unasked.

use clap::ValueEnum;

use super::App;
use super::commands::Command;
use super::widgets::{Dialog, Item, Picker};
use crate::conversation::{Level, Message, Policy};

pub const COMMANDS: &[Command] = &[Command::new("permissions", "Choose what Codex may do without asking", permissions)
    .aliases(&["policy", "approvals"])
    .argument("policy")];

fn permissions(app: &mut App, name: &str) {
    if !app.require_open_thread() {
        return;
    }
    if !name.is_empty() {
        return match Policy::from_str(name, true) {
            Ok(policy) => pick(app, policy),
            Err(_) => {
                app.flash(Level::Warning, format!("The policies are {}.", Policy::ALL.map(Policy::name).join(", ")))
            }
        };
    }
    let conversation = &app.tab().conversation;
    let current = conversation.access().and_then(|access| access.policy());
    let item = |policy: Policy| {
        Item::new(policy, policy.label())
            .detail(policy.description())
            .keywords(policy.name())
            .current(Some(policy) == current)
    };
    let items = Policy::ALL.into_iter().filter(|&policy| conversation.allows(policy)).map(item).collect();
    let mut picker = Picker::new("Permissions", items, pick).when_empty("No policy that this machine allows matches.");
    if picker.list.chosen() == Some(&Policy::FullAccess) {
        picker.list.choose(0);
    }
    app.open(picker);
}

fn pick(app: &mut App, policy: Policy) {
    match policy {
        _ if !app.tab().conversation.allows(policy) => {
            app.flash(Level::Warning, format!("{} is not allowed on this machine.", policy.label()))
        }
        Policy::FullAccess => app.open(full_access_dialog(None)),
        _ => app.conversation().set_policy(policy),
    }
}

/// A prompt from the command line waits for the answer. It goes to the composer if that is no.
pub fn full_access_dialog(prompt: Option<Message>) -> Dialog {
    let (kept, also_kept) = (prompt.clone(), prompt.clone());
    let body = "Codex will run any command with no sandbox and without asking. It can then change or delete any of your files, and reach the network.";
    let dialog = Dialog::new("Give this thread full access?", body)
        .warning()
        .choice("Cancel", move |app| app.tab_mut().composer.take_back(kept.as_slice()));
    let dialog = dialog.on_escape(move |app| app.tab_mut().composer.take_back(also_kept.as_slice()));
    dialog.granting_choice("Yes, full access", move |app| {
        app.conversation().set_policy(Policy::FullAccess);
        prompt.into_iter().for_each(|prompt| app.conversation().send(prompt));
    })
}
