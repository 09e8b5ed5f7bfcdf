//! Structured output: asking for it, and checking what comes back against the user's own schema.

mod nulls;
mod strict;
#[cfg(test)]
mod tests;

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

/// More errors than this are mostly one mistake, repeated down a list.
const MOST_ERRORS: usize = 20;
/// An error quotes the value that it is about, which can be the whole answer.
const LONGEST_ERROR: usize = 300;

pub(super) struct Schema {
    original: Value,
    validator: jsonschema::Validator,
    strict: Option<Value>,
}

impl Schema {
    pub fn new(original: Value) -> Result<Self> {
        ensure!(original.is_object(), "the schema is not a JSON object");
        let validator = jsonschema::options().should_validate_formats(true).build(&original);
        let validator = validator.map_err(|error| anyhow!("the schema is not valid: {}", describe(&error)))?;
        Ok(Self { strict: strict::of(&original), original, validator })
    }

    /// The schema in the form that the API enforces, if it has one.
    pub fn for_api(&self) -> Option<Value> {
        self.strict.clone()
    }

    /// What the prompt must say where the API cannot be told.
    pub fn instruction(&self) -> Option<String> {
        let ask = "Your final answer must be JSON alone, and must fit this JSON Schema:";
        self.strict.is_none().then(|| format!("\n\n{ask}\n{}", self.original))
    }

    /// The answer as JSON text that fits, or else its errors, one a line.
    pub fn fit(&self, answer: &str) -> Result<String, String> {
        let json = unfenced(answer);
        let mut value: Value = serde_json::from_str(json).map_err(|error| format!("it is not JSON: {error}"))?;
        if self.validator.is_valid(&value) {
            return Ok(json.to_owned());
        }
        nulls::remove_placeholders(&mut value, &self.original);
        let errors: Vec<_> = self.validator.iter_errors(&value).take(MOST_ERRORS).map(|it| describe(&it)).collect();
        if errors.is_empty() { Ok(value.to_string()) } else { Err(errors.join("\n")) }
    }
}

/// A model that is only asked for JSON often sets it in a code block.
fn unfenced(answer: &str) -> &str {
    let answer = answer.trim();
    let fenced = answer.strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
    fenced.map_or(answer, |(_language, code)| code.trim())
}

fn describe(error: &jsonschema::ValidationError<'_>) -> String {
    let problem = Some(error.to_string()).filter(|problem| problem.len() <= LONGEST_ERROR);
    let problem = problem.unwrap_or_else(|| error.masked().to_string());
    match error.instance_path().as_str() {
        "" => problem,
        path => format!("at {path}: {problem}"),
    }
}

/// The schemas of which a value must fit one.
fn alternatives(schema: &Value) -> Option<&Vec<Value>> {
    schema.get("anyOf").or(schema.get("oneOf"))?.as_array()
}

fn has_type(schema: &Value, name: &str) -> bool {
    schema["type"] == name || lists(&schema["type"], name)
}

fn lists(list: &Value, name: &str) -> bool {
    list.as_array().is_some_and(|list| list.iter().any(|it| it == name))
}
