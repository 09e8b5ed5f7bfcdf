use serde_json::{Value, json};

use super::Schema;

fn schema(value: Value) -> Schema {
    Schema::new(value).unwrap()
}

#[test]
fn an_optional_field_is_asked_for_as_nullable_and_its_null_is_removed() {
    let schema = schema(json!({
        "type": "object",
        "properties": { "name": { "type": "string", "minLength": 2 }, "age": { "type": "integer" } },
        "required": ["name"],
    }));
    let strict = json!({
        "type": "object",
        "properties": {
            "name": { "type": "string", "description": "(minLength: 2)" },
            "age": { "anyOf": [{ "type": "integer" }, { "type": "null" }] },
        },
        "required": ["name", "age"],
        "additionalProperties": false,
    });
    assert_eq!(schema.for_api(), Some(strict));
    assert_eq!(schema.instruction(), None);
    assert_eq!(schema.fit(r#"{"name":"Ada","age":null}"#).unwrap(), r#"{"name":"Ada"}"#);
    assert!(schema.fit(r#"{"name":"A","age":null}"#).unwrap_err().starts_with("at /name: "));
    assert_eq!(schema.fit(r#"{"name":"Ada","age":null,"more":1}"#).unwrap(), r#"{"name":"Ada","more":1}"#);
    assert!(schema.fit(r#"{"name":null,"age":1}"#).unwrap_err().starts_with("at /name: null"));
}

#[test]
fn nulls_are_removed_through_references_lists_and_alternatives_but_not_where_they_are_values() {
    let shape = |tag: &str, size: Value| json!({ "type": "object", "properties": { "tag": { "const": tag }, "size": size }, "required": ["tag"] });
    let schema = schema(json!({
        "type": "object",
        "properties": { "shapes": { "type": "array", "items": { "$ref": "#/$defs/shape" } } },
        "$defs": { "shape": { "oneOf": [
            shape("dot", json!({ "type": "number" })),
            shape("line", json!({ "type": ["number", "null"] })),
        ] } },
    }));
    assert!(schema.for_api().unwrap()["$defs"]["shape"]["anyOf"].is_array());
    assert_eq!(
        schema.fit(r#"{"shapes":[{"tag":"dot","size":null},{"tag":"line","size":null}]}"#).unwrap(),
        r#"{"shapes":[{"tag":"dot"},{"tag":"line","size":null}]}"#
    );
}

#[test]
fn a_schema_with_no_strict_form_goes_into_the_prompt() {
    for original in [
        json!({ "type": "array", "items": { "type": "string" } }),
        json!({ "type": "object", "additionalProperties": { "type": "integer" } }),
        json!({ "type": "object", "properties": { "anything": {} } }),
        json!({ "type": "object", "properties": {}, "required": ["unlisted"] }),
        json!({ "type": "object", "properties": { "a": { "allOf": [{ "type": "string" }] } } }),
        json!({ "type": "object", "properties": { "a": { "type": "null" } }, "anyOf": [{ "required": ["a"] }] }),
    ] {
        let schema = schema(original.clone());
        assert_eq!(schema.for_api(), None, "{original}");
        assert!(schema.instruction().unwrap().ends_with(&original.to_string()));
    }
}

#[test]
fn an_answer_that_fits_keeps_its_text_without_a_fence() {
    let schema = schema(json!({ "type": "array" }));
    assert_eq!(schema.fit("```json\n[1.50,  2]\n```\n").unwrap(), "[1.50,  2]");
    assert!(schema.fit("Here: [1]").unwrap_err().starts_with("it is not JSON"));
}

#[test]
fn a_bad_schema_is_refused_and_nothing_is_fetched() {
    for bad in [json!([]), json!({ "type": "strnig" }), json!({ "$ref": "other.json" }), json!({ "$ref": "#/$defs/x" })]
    {
        assert!(Schema::new(bad.clone()).is_err(), "{bad}");
    }
}
