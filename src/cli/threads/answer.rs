//! `quire approve` and `quire reject`.

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::{Map, Value};

use super::session::{Found, Session};
use crate::cli::{Usage, tell};
use crate::conversation::{Answer, Conversation, ConversationId, Field, FieldKind, Request};
use crate::text;

#[derive(Args)]
struct Which {
    /// The thread's id, the start of its id, or its name
    thread: String,
    /// The request's number, as `quire pending` prints it. It is needed when several wait
    request: Option<String>,
}

#[derive(Args)]
pub struct Approve {
    #[command(flatten)]
    which: Which,
    /// The answer to a question, or to each field of a form in turn
    #[arg(long, value_name = "TEXT")]
    answer: Vec<String>,
}

#[derive(Args)]
pub struct Reject {
    #[command(flatten)]
    which: Which,
    /// What Codex should do instead
    #[arg(long, value_name = "TEXT")]
    message: Option<String>,
}

pub async fn approve(session: &mut Session<'_>, arguments: Approve) -> Result<()> {
    let id = live(session, &arguments.which).await?;
    let conversation = session.conversation(id);
    let request = chosen(conversation, &arguments.which)?;
    let answer = match (request.fields.as_slice(), arguments.answer.as_slice()) {
        ([], []) => Answer::Once,
        ([], _) => return Err(Usage::error("this request is no question, so it takes no --answer")),
        (fields, answers) => Answer::Filled(filled(fields, answers).map_err(Usage::error)?),
    };
    let (request, summary) = (request.id.clone(), one_line(request));
    conversation.answer(&request, &answer);
    see_through(session, id, if answer == Answer::Once { "Approved" } else { "Answered" }, &summary).await
}

pub async fn reject(session: &mut Session<'_>, arguments: Reject) -> Result<()> {
    let words = session.context.message(&session.context.flags, arguments.message)?;
    let id = live(session, &arguments.which).await?;
    let conversation = session.conversation(id);
    let request = chosen(conversation, &arguments.which)?;
    let (request, summary) = (request.id.clone(), one_line(request));
    match words {
        Some(words) => conversation.reject_with(&request, words),
        None => conversation.answer(&request, &Answer::Decline),
    }
    see_through(session, id, "Rejected", &summary).await
}

async fn live(session: &mut Session<'_>, which: &Which) -> Result<ConversationId> {
    match session.find(&which.thread).await? {
        Found::Live(id) => Ok(id),
        Found::AtRest(summary) => bail!("no request waits: the thread's state is {}", summary.state),
    }
}

fn chosen<'a>(conversation: &'a Conversation, which: &Which) -> Result<&'a Request> {
    let waiting: Vec<&Request> = conversation.requests().collect();
    let list = || waiting.iter().map(|it| format!("\n  {}  {}", it.id, one_line(it))).collect::<String>();
    match (waiting.as_slice(), &which.request) {
        ([], _) => bail!("no request waits: the thread's state is {}", conversation.state()),
        ([only], None) => Ok(only),
        (several, None) => bail!("{} requests wait. Name one by its number:{}", several.len(), list()),
        (all, Some(wanted)) => (all.iter().copied().find(|request| request.id.to_string() == *wanted))
            .with_context(|| format!("request {wanted} does not wait. These do:{}", list())),
    }
}

fn one_line(request: &Request) -> String {
    text::spell_out(&request.summary()).replace('\n', "<LF>")
}

async fn see_through(session: &mut Session<'_>, id: ConversationId, verb: &str, summary: &str) -> Result<()> {
    session.until(id, |conversation| !conversation.is_sending()).await?;
    session.catch_up(id).await?;
    tell(&format!("{verb}: {summary}"));
    Ok(())
}

fn filled(fields: &[Field], answers: &[String]) -> Result<Map<String, Value>> {
    if answers.len() != fields.len() {
        let titles: String = fields.iter().map(|field| format!("\n  {}", text::clean(&field.title))).collect();
        bail!("this is a question. Give one --answer for each of these, in order, or use `quire attach`:{titles}");
    }
    let given = fields.iter().zip(answers).filter(|(field, answer)| field.required || !answer.is_empty());
    let entry = |(field, answer): (&Field, &String)| {
        Ok((field.id.clone(), value(field, answer).with_context(|| text::clean(&field.title).into_owned())?))
    };
    given.map(entry).collect()
}

fn value(field: &Field, answer: &str) -> Result<Value> {
    let option = |label: &str| {
        let found = field.options.iter().find(|option| option.label.eq_ignore_ascii_case(label.trim()));
        let labels = || field.options.iter().map(|option| option.label.as_str()).collect::<Vec<_>>().join(", ");
        found.map(|option| option.value.clone()).with_context(|| format!("the choices are {}", labels()))
    };
    match field.kind {
        _ if answer.is_empty() => bail!("this needs an answer"),
        FieldKind::Text | FieldKind::Number => field.parse(answer).map_err(anyhow::Error::msg),
        FieldKind::One => option(answer),
        FieldKind::Many => answer.split(',').map(option).collect(),
    }
}
