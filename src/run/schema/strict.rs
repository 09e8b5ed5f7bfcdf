//! An ordinary schema in the API's strict form, where every object is closed and every field is required.
//!
//! An optional field becomes one that may be null. A constraint that the API may refuse moves into the description:
//! the model still reads it, and the local check still enforces it.

use serde_json::{Map, Value, json};

use super::{alternatives, has_type, lists};

/// The API refuses schemas that are nested deeper.
const DEEPEST: usize = 10;
const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];
/// These say what shape a value has, in a way that the strict form has no words for.
const INEXPRESSIBLE: [&str; 9] = [
    "allOf",
    "if",
    "patternProperties",
    "prefixItems",
    "dependentSchemas",
    "dependencies",
    "minProperties",
    "nullable",
    "$dynamicRef",
];
const KEPT: [&str; 7] = ["type", "enum", "const", "minimum", "maximum", "minItems", "maxItems"];
const DESCRIBED: [&str; 11] = [
    "pattern",
    "format",
    "minLength",
    "maxLength",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "uniqueItems",
    "contains",
    "not",
    "dependentRequired",
];

/// Gives `None` for a schema that has no strict form, such as a list or a map with free keys.
pub fn of(schema: &Value) -> Option<Value> {
    if schema["type"] != "object" || schema.get("$ref").is_some() {
        return None;
    }
    let mut strict = node(schema, 0)?;
    for section in DEFINITIONS {
        for (name, definition) in schema[section].as_object().into_iter().flatten() {
            strict[section][name] = node(definition, 1)?;
        }
    }
    Some(strict)
}

fn node(schema: &Value, depth: usize) -> Option<Value> {
    let keywords = schema.as_object().filter(|_| depth < DEEPEST)?;
    let has = |keyword: &str| keywords.contains_key(keyword);
    let ways_to_shape = ["$ref", "anyOf", "oneOf", "properties"].into_iter().filter(|it| has(it)).count();
    if ways_to_shape > 1 || INEXPRESSIBLE.into_iter().any(has) {
        return None;
    }
    if let Some(target) = schema["$ref"].as_str() {
        let is_definition = |section| target.rsplit_once('/').is_some_and(|(at, _)| at == format!("#/{section}"));
        return (target == "#" || DEFINITIONS.into_iter().any(is_definition)).then(|| json!({ "$ref": target }));
    }
    let mut strict = Map::new();
    if let Some(description) = description(schema) {
        strict.insert("description".into(), description.into());
    }
    if let Some(alternatives) = alternatives(schema) {
        strict.insert("anyOf".into(), alternatives.iter().map(|it| node(it, depth)).collect::<Option<_>>()?);
        return (depth > 0).then_some(strict.into());
    }
    strict.extend(KEPT.into_iter().filter_map(|keyword| Some((keyword.to_owned(), schema.get(keyword)?.clone()))));
    if !has("type") {
        let names = schema["enum"].as_array().is_some_and(|values| values.iter().all(Value::is_string));
        strict.insert("type".into(), (names || schema["const"].is_string()).then_some("string")?.into());
    }
    if has_type(schema, "array") {
        strict.insert("items".into(), node(&schema["items"], depth + 1)?);
    }
    if has_type(schema, "object") {
        let properties = properties(schema, depth)?;
        strict.insert("required".into(), properties.keys().cloned().collect());
        strict.insert("properties".into(), properties.into());
        strict.insert("additionalProperties".into(), false.into());
    }
    Some(strict.into())
}

fn properties(schema: &Value, depth: usize) -> Option<Map<String, Value>> {
    let properties = schema["properties"].as_object()?;
    let wants_others = schema.get("additionalProperties").is_some_and(|others| *others != false);
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if wants_others || required.any(|name| !properties.contains_key(name)) {
        return None;
    }
    let property = |(name, property): (&String, &Value)| {
        let strict = node(property, depth + 1)?;
        let stays = lists(&schema["required"], name) || has_type(&strict, "null") && strict.get("enum").is_none();
        Some((name.clone(), if stays { strict } else { json!({ "anyOf": [strict, { "type": "null" }] }) }))
    };
    properties.iter().map(property).collect()
}

fn description(schema: &Value) -> Option<String> {
    let constraints = DESCRIBED.into_iter().filter_map(|it| Some(format!("({it}: {})", schema.get(it)?)));
    let phrases: Vec<_> = schema["description"].as_str().map(str::to_owned).into_iter().chain(constraints).collect();
    (!phrases.is_empty()).then(|| phrases.join(" "))
}
