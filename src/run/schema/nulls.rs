//! The way back from the strict form, in which a model writes null for a field that it means to leave out.

use serde_json::Value;

use super::{alternatives, has_type, lists};

/// References can go in circles. No real schema takes this many in a row to say what a value is.
const MOST_FORMS: usize = 256;

/// Removes each null that stands in an optional field which cannot be null.
pub fn remove_placeholders(value: &mut Value, root: &Value) {
    remove(value, root, root);
}

fn remove(value: &mut Value, schema: &Value, root: &Value) {
    let choices = forms(schema, root);
    let Some(form) = choices.iter().find(|form| describes(form, value)).or(choices.first()) else { return };
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| remove(item, &form["items"], root)),
        Value::Object(fields) => fields.retain(|name, field| {
            let Some(property) = form["properties"].get(name) else { return true };
            remove(field, property, root);
            !field.is_null() || lists(&form["required"], name) || forms(property, root).into_iter().any(takes_null)
        }),
        _ => {}
    }
}

/// The plain schemas that this one comes to, through references and alternatives.
fn forms<'a>(schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let (mut pending, mut forms) = (vec![schema], Vec::new());
    for _ in 0..MOST_FORMS {
        let Some(schema) = pending.pop() else { break };
        let target = schema["$ref"].as_str().and_then(|target| root.pointer(target.strip_prefix('#')?));
        match (target, alternatives(schema).filter(|_| schema.get("properties").is_none())) {
            (Some(target), _) => pending.push(target),
            (None, Some(alternatives)) => pending.extend(alternatives.iter().rev()),
            (None, None) => forms.push(schema),
        }
    }
    forms
}

/// Whether the value has this form's fields and tags, whatever else is wrong with it.
fn describes(form: &Value, value: &Value) -> bool {
    let is_known = |(name, field): (&String, &Value)| {
        form["properties"].get(name).is_some_and(|property| field.is_null() || is_among_choices(property, field))
    };
    match value {
        Value::Array(_) => form.get("items").is_some(),
        Value::Object(fields) => fields.iter().all(is_known),
        _ => false,
    }
}

fn takes_null(form: &Value) -> bool {
    (form.get("type").is_none() || has_type(form, "null")) && is_among_choices(form, &Value::Null)
}

fn is_among_choices(form: &Value, value: &Value) -> bool {
    form.get("const").is_none_or(|only| only == value)
        && form["enum"].as_array().is_none_or(|choices| choices.contains(value))
}
