//! The fields of a question from the agent, or of a form from an MCP server.

use serde_json::{Value, json};

use crate::protocol::Question;

#[derive(Clone, Debug)]
pub struct Field {
    pub id: String,
    pub title: String,
    pub description: Option<String>,
    pub kind: FieldKind,
    pub options: Vec<FieldOption>,
    pub required: bool,
    pub secret: bool,
    pub default: Option<Value>,
    /// Its part of the form's schema, which a typed value must satisfy.
    schema: Value,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum FieldKind {
    /// Typed. Any options are only suggestions.
    Text,
    Number,
    One,
    Many,
}

#[derive(Clone, Debug)]
pub struct FieldOption {
    pub label: String,
    pub description: String,
    pub value: Value,
}

impl Field {
    pub fn takes_typing(&self) -> bool {
        matches!(self.kind, FieldKind::Text | FieldKind::Number)
    }

    /// The value of what the user typed, or what is wrong with it.
    pub fn parse(&self, typed: &str) -> Result<Value, String> {
        let value = match self.kind {
            FieldKind::Number => Value::Number(typed.trim().parse().map_err(|_| "This must be a number.")?),
            _ => typed.into(),
        };
        match jsonschema::validator_for(&self.schema) {
            Ok(validator) => validator.validate(&value).map_err(|error| error.to_string())?,
            // The server will have its own say.
            Err(_) => return Ok(value),
        }
        Ok(value)
    }
}

pub(super) fn of_questions(questions: &[Question]) -> Vec<Field> {
    let field = |question: &Question| Field {
        id: question.id.clone(),
        title: question.question.clone(),
        description: None,
        kind: FieldKind::Text,
        options: (question.options.iter().flatten())
            .map(|it| FieldOption {
                label: it.label.clone(),
                description: it.description.clone(),
                value: it.label.clone().into(),
            })
            .collect(),
        required: true,
        secret: question.is_secret,
        default: None,
        schema: json!({}),
    };
    questions.iter().map(field).collect()
}

pub(super) fn of_schema(form: &Value) -> Vec<Field> {
    let field = |(id, schema): (&String, &Value)| {
        let (kind, options) = match schema["type"].as_str() {
            Some("boolean") => (FieldKind::One, vec![option("No", false.into()), option("Yes", true.into())]),
            Some("number" | "integer") => (FieldKind::Number, Vec::new()),
            Some("array") => (FieldKind::Many, options_of(&schema["items"])),
            _ if options_of(schema).is_empty() => (FieldKind::Text, Vec::new()),
            _ => (FieldKind::One, options_of(schema)),
        };
        Field {
            id: id.clone(),
            title: schema["title"].as_str().unwrap_or(id).to_owned(),
            description: schema["description"].as_str().map(str::to_owned),
            kind,
            options,
            required: form["required"].as_array().is_some_and(|required| required.iter().any(|name| name == id)),
            secret: false,
            default: schema.get("default").filter(|default| !default.is_null()).cloned(),
            schema: schema.clone(),
        }
    };
    form["properties"].as_object().into_iter().flatten().map(field).collect()
}

fn options_of(schema: &Value) -> Vec<FieldOption> {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let labelled =
        |title: &Value, value: &Value| option(title.as_str().or(value.as_str()).unwrap_or_default(), value.clone());
    let titled = list("oneOf").chain(list("anyOf")).map(|it| labelled(&it["title"], &it["const"]));
    titled.chain(list("enum").enumerate().map(|(at, value)| labelled(&schema["enumNames"][at], value))).collect()
}

fn option(label: &str, value: Value) -> FieldOption {
    FieldOption { label: label.to_owned(), description: String::new(), value }
}
