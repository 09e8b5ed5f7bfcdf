//! One request in the user's terms: what is asked, what can be answered, and what each answer means to Codex.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::{Field, FileEdit, Seq, Verdict, Why, form, rules};
use crate::protocol::{CommandRequest, ElicitationRequest, FileChange, Origin, RequestId, ServerRequest};
use crate::text::{Ink, Plain};

pub struct Request {
    pub id: RequestId,
    pub title: String,
    /// The name of the sub-agent that asks, if one does.
    pub agent: Option<String>,
    /// All that there is to know, with nothing cut and hidden characters spelled out.
    pub subjects: Vec<Subject>,
    /// The first is the one to preselect.
    pub choices: Vec<Choice>,
    /// What must be filled in before [`Answer::Filled`].
    pub fields: Vec<Field>,
    pub(super) wire: ServerRequest,
    pub(super) entry: Option<Seq>,
    pub(super) changes: Vec<FileChange>,
    pub(super) is_waiting: bool,
}

pub enum Subject {
    Text(Plain),
    Edit(FileEdit),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub label: &'static str,
    pub answer: Answer,
    /// What a lasting grant covers and for how long. Such a choice needs a second confirmation.
    pub grant: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Once,
    ForThread,
    Always,
    Filled(Map<String, Value>),
    /// No, and the turn goes on.
    Decline,
    /// No, and the turn ends.
    Stop,
}

impl Request {
    pub(super) fn new(
        id: RequestId,
        wire: ServerRequest,
        agent: Option<String>,
        entry: Option<Seq>,
        changes: Vec<FileChange>,
    ) -> Self {
        let (title, subjects, mut choices, fields) = match &wire {
            ServerRequest::Command(command) => {
                (command_title(command), command_subjects(command), command_choices(command), vec![])
            }
            ServerRequest::FileChange(patch) => {
                let root = patch
                    .grant_root
                    .as_ref()
                    .map(|root| format!("It also asks to write anywhere in {}.", root.display()));
                let unknown = changes.is_empty().then(|| "Codex did not say what this patch changes.".to_owned());
                let remarks = [patch.reason.clone(), root, unknown].into_iter().flatten().map(|text| remark(&text));
                let covers = patch
                    .grant_root
                    .as_ref()
                    .map_or("these files".into(), |root| format!("anything in {}", root.display()));
                let grant = format!("Later edits to {covers} apply unasked, until this thread is closed.");
                ("Apply this patch?".into(), remarks.collect(), vec![once(), for_thread(grant)], vec![])
            }
            ServerRequest::Permissions(request) => {
                let wanted = permissions_in_words(&request.permissions);
                let subjects = [said(&wanted)].into_iter().chain(request.reason.as_deref().map(remark)).collect();
                let for_turn = Choice { label: "Yes, for this turn", ..once() };
                let grant = "Every command gets these permissions, until this thread is closed.".to_owned();
                ("Grant more permissions?".into(), subjects, vec![for_turn, for_thread(grant)], vec![])
            }
            ServerRequest::Questions(request) => {
                ("Codex has a question".into(), vec![], vec![], form::of_questions(&request.questions))
            }
            ServerRequest::Elicitation(request) => elicitation(request),
        };
        choices.push(Choice { label: "No, go on without it", answer: Answer::Decline, grant: None });
        choices.push(Choice { label: "No, and stop", answer: Answer::Stop, grant: None });
        // Codex offers nothing between yes and stop for input to a running command.
        if matches!(&wire, ServerRequest::Command(command) if !command.is_to_run()) {
            choices.retain(|choice| matches!(choice.answer, Answer::Once | Answer::Stop));
        }
        Self { id, title, agent, subjects, choices, fields, wire, entry, changes, is_waiting: false }
    }

    pub fn origin(&self) -> &Origin {
        self.wire.origin()
    }

    pub fn why(&self) -> Why {
        if self.fields.is_empty() { Why::Approval } else { Why::Question }
    }

    /// What is asked, in one line.
    pub fn summary(&self) -> String {
        let paths =
            || self.changes.iter().map(|change| change.path.display().to_string()).collect::<Vec<_>>().join(", ");
        match &self.wire {
            ServerRequest::Command(command) => rules::script_of(command.command.as_deref().unwrap_or(&self.title)),
            ServerRequest::FileChange(_) => format!("Patch of {}", paths()),
            ServerRequest::Permissions(request) => permissions_in_words(&request.permissions).replace('\n', ", "),
            ServerRequest::Questions(_) => self.fields.first().map_or_else(String::new, |field| field.title.clone()),
            ServerRequest::Elicitation(request) => request.message.clone().unwrap_or_else(|| self.title.clone()),
        }
    }

    /// What the user filled in, for the transcript, as a title and its detail. A secret is left out.
    pub(super) fn answered(&self, answer: &Answer) -> Option<(String, String)> {
        let Answer::Filled(values) = answer else { return None };
        let pair = |field: &Field| {
            let value = values.get(&field.id)?;
            let words = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            Some(format!("{} {}", field.title, if field.secret { "(hidden)" } else { &words }))
        };
        Some(("You answered".to_owned(), self.fields.iter().filter_map(pair).collect::<Vec<_>>().join(" · ")))
    }

    /// Says where a command would run, if that is not the thread's own folder.
    pub(super) fn show_folder(&mut self, own: &Path) {
        if let ServerRequest::Command(CommandRequest { cwd: Some(cwd), .. }) = &self.wire
            && cwd != own
        {
            self.subjects.push(said(&format!("In the folder {}", cwd.display())));
        }
    }

    pub(super) fn show_changes(&mut self, replaced: &[(PathBuf, String)]) {
        for change in &self.changes {
            let mut edit = FileEdit::new(change);
            replaced.iter().filter(|(path, _)| *path == change.path).for_each(|(_, hunks)| edit.replace(hunks));
            self.subjects.push(Subject::Edit(FileEdit { diff: edit.diff.spelled_out(), ..edit }));
        }
    }

    pub(super) fn verdict(&self, answer: &Answer) -> Verdict {
        let is_retry = matches!(&self.wire, ServerRequest::FileChange(patch) if patch.reason.as_ref().is_some_and(|why| why.contains("retry")));
        match answer {
            Answer::Decline | Answer::Stop if is_retry => Verdict::RejectedRetry,
            Answer::Decline | Answer::Stop => Verdict::Rejected,
            _ => Verdict::Approved,
        }
    }

    pub(super) fn reply(&self, answer: &Answer) -> Value {
        match (&self.wire, answer) {
            (ServerRequest::Command(command), Answer::Always) => {
                let rule = json!({ "execpolicy_amendment": command.proposed_execpolicy_amendment });
                json!({ "decision": { "acceptWithExecpolicyAmendment": rule } })
            }
            (ServerRequest::Command(_) | ServerRequest::FileChange(_), _) => json!({ "decision": match answer {
                Answer::Once => "accept",
                Answer::ForThread => "acceptForSession",
                Answer::Stop => "cancel",
                Answer::Decline | Answer::Always | Answer::Filled(_) => "decline",
            } }),
            (ServerRequest::Permissions(request), Answer::Once) => {
                json!({ "permissions": request.permissions, "scope": "turn" })
            }
            (ServerRequest::Permissions(request), Answer::ForThread) => {
                json!({ "permissions": request.permissions, "scope": "session" })
            }
            (ServerRequest::Permissions(_), _) => json!({ "permissions": {}, "scope": "turn" }),
            (ServerRequest::Questions(_), Answer::Filled(values)) => {
                let answers = values.iter().map(|(id, value)| (id.clone(), json!({ "answers": [value] })));
                json!({ "answers": answers.collect::<Map<_, _>>() })
            }
            (ServerRequest::Questions(_), _) => json!({ "answers": {} }),
            (ServerRequest::Elicitation(_), _) => {
                let (action, content, persist) = match answer {
                    Answer::Once => ("accept", json!({}), None),
                    Answer::ForThread => ("accept", json!({}), Some("session")),
                    Answer::Always => ("accept", json!({}), Some("always")),
                    Answer::Filled(values) => ("accept", values.clone().into(), None),
                    Answer::Decline => ("decline", Value::Null, None),
                    Answer::Stop => ("cancel", Value::Null, None),
                };
                json!({ "action": action, "content": content, "_meta": persist.map(|span| json!({ "persist": span })) })
            }
        }
    }
}

fn command_title(command: &CommandRequest) -> String {
    match &command.network_approval_context {
        _ if !command.is_to_run() => "Type this into a command outside the sandbox?".into(),
        Some(network) => format!("Let this command reach {}?", network.host),
        None if command.additional_permissions.is_some() => "Run with more permissions?".into(),
        None if command.reason.is_some() => "Run outside the sandbox?".into(),
        None => "Run this command?".into(),
    }
}

fn command_subjects(command: &CommandRequest) -> Vec<Subject> {
    let line =
        command.command.as_deref().map(|line| Subject::Text(Plain::code(&rules::script_of(line), "sh").spelled_out()));
    let permissions = command.additional_permissions.as_ref().map(|wanted| said(&permissions_in_words(wanted)));
    // The model need not give a reason to leave the sandbox, and Codex reruns outside what the sandbox stops.
    let caveat = command.is_plain().then_some("Once approved, it may run outside the sandbox.");
    let remarks = [command.reason.as_deref(), caveat].into_iter().flatten().map(remark);
    [line, permissions].into_iter().flatten().chain(remarks).collect()
}

fn command_choices(command: &CommandRequest) -> Vec<Choice> {
    let covers = command
        .network_approval_context
        .as_ref()
        .map_or("This exact command runs".to_owned(), |network| format!("Commands reach {}", network.host));
    let mut choices = vec![once(), for_thread(format!("{covers} unasked, until this thread is closed."))];
    if let Some(words) = command.proposed_execpolicy_amendment.as_ref().filter(|words| !words.is_empty()) {
        let prefix = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "));
        choices.push(always(format!(
            "Every command that starts with `{prefix}` runs unasked and outside the sandbox, in all projects, until you revoke it in /rules."
        )));
    }
    choices
}

fn elicitation(request: &ElicitationRequest) -> (String, Vec<Subject>, Vec<Choice>, Vec<Field>) {
    let server = &request.server_name;
    let mut subjects: Vec<Subject> =
        [&request.message, &request.url].into_iter().flatten().map(|text| said(text)).collect();
    if request.is_tool_approval() {
        let arguments = &request.meta["tool_params"];
        if arguments.as_object().is_some_and(|arguments| !arguments.is_empty()) {
            subjects.push(Subject::Text(Plain::code(&format!("{arguments:#}"), "json").spelled_out()));
        }
        let covers = format!("This tool of {server} runs unasked, with any arguments");
        let for_thread =
            request.can_persist("session").then(|| for_thread(format!("{covers}, until this thread is closed.")));
        let always = request.can_persist("always").then(|| always(format!("{covers}, until you revoke it in /rules.")));
        return (
            format!("Run a tool of {server}?"),
            subjects,
            [Some(once()), for_thread, always].into_iter().flatten().collect(),
            vec![],
        );
    }
    let fields = form::of_schema(&request.requested_schema);
    let label = if request.url.is_some() { "I have opened it" } else { "Yes, once" };
    let choices = if fields.is_empty() { vec![Choice { label, ..once() }] } else { vec![] };
    (format!("The MCP server {server} asks"), subjects, choices, fields)
}

/// One line for each permission. Whatever is not understood is shown as it came, since a grant echoes it.
fn permissions_in_words(permissions: &Value) -> String {
    let members =
        |value: &Value| value.as_object().cloned().unwrap_or_default().into_iter().filter(|(_, it)| !it.is_null());
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut lines = Vec::new();
    for (kind, wanted) in members(permissions) {
        for (name, value) in members(&wanted) {
            let list = value.as_array().map_or(&[][..], Vec::as_slice).iter();
            match (kind.as_str(), name.as_str()) {
                ("network", "enabled") => lines.extend((value == true).then(|| "Use the network".to_owned())),
                ("fileSystem", "read") => lines.extend(list.map(|path| format!("Read {}", plain(path)))),
                ("fileSystem", "write") => lines.extend(list.map(|path| format!("Write {}", plain(path)))),
                ("fileSystem", "entries") => lines.extend(list.map(|entry| {
                    let place = ["path", "pattern", "value"].iter().find_map(|key| entry["path"].get(key));
                    format!("{} {}", super::entry::capitalised(&plain(&entry["access"])), plain(place.unwrap_or(entry)))
                })),
                _ => lines.push(format!("{kind}.{name}: {value}")),
            }
        }
    }
    let mut seen = std::collections::HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    lines.join("\n")
}

fn said(text: &str) -> Subject {
    Subject::Text(Plain::new(text, Ink::Text).spelled_out())
}

fn remark(text: &str) -> Subject {
    Subject::Text(Plain::new(text, Ink::Muted).spelled_out())
}

fn once() -> Choice {
    Choice { label: "Yes, once", answer: Answer::Once, grant: None }
}

fn for_thread(grant: String) -> Choice {
    Choice { label: "Yes, for this thread…", answer: Answer::ForThread, grant: Some(grant) }
}

fn always(grant: String) -> Choice {
    Choice { label: "Always…", answer: Answer::Always, grant: Some(grant) }
}
