//! Holds Quire's wire types to the schema that Codex generates: every method, field and variant must be Codex's.

use quire::protocol::{ALL_METHODS, Notification, ServerRequest};
use schemars::schema_for;
use serde_json::{Map, Value, json};

use crate::support::*;

/// Quire's names for whatever it does not know, and the statuses that only some kinds of item have.
const CATCH_ALLS: [&str; 4] = ["unknown", "other", "declined", "interrupted"];
/// Codex has these, and lists them in its TypeScript types, but leaves them out of the JSON schema.
const UNLISTED: [&str; 2] = ["getAuthStatus", "rawResponseItem/completed"];
/// Fields that a type also reads under another name.
const ALIASES: [(&str, &str); 3] =
    [("path", "marketplacePath"), ("effort", "reasoningEffort"), ("sandboxPolicy", "sandbox")];
/// One type reads several messages, and only some of those have these.
const NOT_IN_ALL: [&str; 9] = [
    "collaborationMode",
    "initialTurnsPage",
    "itemId",
    "nextCursor",
    "url",
    "requestedSchema",
    "command",
    "server",
    "tool",
];

#[derive(Clone, Copy)]
struct Roots<'a> {
    ours: &'a Value,
    theirs: &'a Value,
    is_sent: bool,
}

/// The alternatives of a schema, with references followed and shared fields copied into each.
fn alternatives(root: &Value, schema: &Value) -> Vec<Map<String, Value>> {
    let Some(mut own) = schema.as_object().cloned() else { return vec![Map::new()] };
    let mut list = |key| own.remove(key).and_then(|list| list.as_array().cloned());
    let choices = [list("oneOf"), list("anyOf"), list("allOf")];
    let values = list("enum").map(|values| values.iter().map(|value| json!({ "const": value })).collect());
    let target = own.remove("$ref").map(|path| vec![root.pointer(&path.as_str().unwrap()[1..]).unwrap().clone()]);
    choices.into_iter().chain([values, target]).flatten().fold(vec![own], |so_far, choices: Vec<Value>| {
        let choices: Vec<_> = choices.iter().flat_map(|choice| alternatives(root, choice)).collect();
        so_far.iter().flat_map(|base| choices.iter().map(move |choice| merged(base.clone(), choice))).collect()
    })
}

fn merged(mut base: Map<String, Value>, more: &Map<String, Value>) -> Map<String, Value> {
    for (key, value) in more.clone() {
        match (base.get_mut(&key), value) {
            (Some(Value::Object(fields)), Value::Object(more)) => fields.extend(more),
            (Some(Value::Array(names)), Value::Array(more)) if key == "required" => names.extend(more),
            (_, value) => drop(base.insert(key, value)),
        }
    }
    base
}

fn names<'a>(schema: &'a Map<String, Value>, key: &str) -> Vec<&'a str> {
    let listed = schema.get(key).map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    listed.into_iter().flatten().filter_map(Value::as_str).filter(|name| *name != "null").collect()
}

/// Each of Quire's alternatives must fit one of Codex's. Gives the mismatch that got furthest.
fn mismatch(roots: Roots, ours: &Value, theirs: &Value) -> Option<String> {
    let theirs = alternatives(roots.theirs, theirs);
    alternatives(roots.ours, ours).iter().filter(|ours| ours.get("type") != Some(&json!("null"))).find_map(|ours| {
        let all: Option<Vec<String>> = theirs.iter().map(|theirs| misfit(roots, ours, theirs)).collect();
        all?.into_iter().max_by_key(|reason| (!reason.contains("no value"), reason.len()))
    })
}

fn misfit(roots: Roots, ours: &Map<String, Value>, theirs: &Map<String, Value>) -> Option<String> {
    let (our_types, their_types) = (names(ours, "type"), names(theirs, "type"));
    let is_number = |kind: &&str| ["integer", "number"].contains(kind);
    let agree =
        our_types.iter().any(|it| their_types.contains(it) || is_number(it) && their_types.iter().any(is_number));
    match (ours.get("const"), theirs.get("const")) {
        (Some(ours), _) if CATCH_ALLS.iter().any(|name| ours == name) => return None,
        (Some(ours), Some(theirs)) if ours != theirs => return Some(format!(": no value {ours}")),
        _ if !our_types.is_empty() && theirs.contains_key("type") && !agree => {
            return Some(format!(": no value of {our_types:?}"));
        }
        _ => {}
    }
    if let Some((ours, theirs)) = ours.get("items").zip(theirs.get("items")) {
        return mismatch(roots, ours, theirs);
    }
    let (our_fields, their_fields) = ours.get("properties")?.as_object().zip(theirs.get("properties")?.as_object())?;
    if our_fields.get("method").is_some_and(|tag| UNLISTED.iter().any(|method| tag["const"] == *method)) {
        return None;
    }
    let is_tag = |name: &&String| ["type", "method"].contains(&name.as_str());
    let tags_first = our_fields.keys().filter(is_tag).chain(our_fields.keys().filter(|name| !is_tag(name)));
    let wrong = tags_first.into_iter().find_map(|name| {
        let alias = ALIASES.iter().find(|(ours, _)| ours == name).and_then(|(_, theirs)| their_fields.get(*theirs));
        let is_needed = !roots.is_sent && names(ours, "required").contains(&name.as_str());
        match their_fields.get(name).or(alias) {
            None if NOT_IN_ALL.contains(&name.as_str()) && !is_needed && !roots.is_sent => None,
            None => Some(format!(".{name}: no such field")),
            Some(theirs) if is_needed && theirs["type"].as_array().is_some_and(|it| it.contains(&json!("null"))) => {
                Some(format!(".{name}: may be null"))
            }
            Some(theirs) => mismatch(roots, &our_fields[name], theirs).map(|reason| format!(".{name}{reason}")),
        }
    });
    // These inputs are read from history, and never sent.
    let is_sent =
        roots.is_sent && our_fields.get("type").is_none_or(|tag| tag["const"] != "image" && tag["const"] != "unknown");
    let unsent = || names(theirs, "required").into_iter().find(|name| is_sent && !our_fields.contains_key(*name));
    wrong.or_else(|| unsent().map(|name| format!(".{name}: not sent")))
}

fn check(ours: schemars::Schema, (root, theirs): (&Value, &Value), is_sent: bool) -> Option<String> {
    mismatch(Roots { ours: ours.as_value(), theirs: root, is_sent }, ours.as_value(), theirs)
}

#[test]
fn the_wire_types_are_codexs() {
    let scene = Scene::new();
    scene.codex(&["app-server", "generate-json-schema", "--experimental", "--out", "schema"]).success();
    let read = |name: &str| serde_json::from_str::<Value>(&scene.read(format!("schema/{name}.json"))).unwrap();
    let (calls, notifications, requests) = (read("ClientRequest"), read("ServerNotification"), read("ServerRequest"));
    let mut problems = Vec::from_iter(check(schema_for!(Notification), (&notifications, &notifications), false));
    problems.extend(check(schema_for!(ServerRequest), (&requests, &requests), false));
    for (method, params, response) in
        ALL_METHODS.into_iter().flatten().filter(|(method, ..)| !UNLISTED.contains(method))
    {
        let call =
            calls["oneOf"].as_array().unwrap().iter().find(|call| call["properties"]["method"]["enum"][0] == *method);
        let Some(theirs) = call.map(|call| &call["properties"]["params"]) else {
            problems.push(format!("{method}: no such method"));
            continue;
        };
        problems.extend(check(params(), (&calls, theirs), true).map(|problem| format!("{method} sends {problem}")));
        // The schema ties a response to its method only by name.
        let name = theirs["$ref"]
            .as_str()
            .and_then(|path| path.rsplit('/').next())
            .map(|name| name.replace("Params", "Response"));
        let name = name.or_else(|| UNNAMED.iter().find(|(it, _)| it == method).map(|(_, name)| (*name).to_owned()));
        if response().get("properties").is_some() {
            let root = read(&format!("v2/{}", name.unwrap_or_else(|| panic!("the response of {method} has no name"))));
            problems
                .extend(check(response(), (&root, &root), false).map(|problem| format!("{method} reads {problem}")));
        }
    }
    assert!(problems.is_empty(), "{problems:#?}");

    let misspelt = schemars::json_schema!({ "type": "object", "properties": { "thread_id": { "type": "string" } } });
    let compact = &calls["definitions"]["ThreadCompactStartParams"];
    assert_eq!(check(misspelt, (&calls, compact), true).unwrap(), ".thread_id: no such field");
}

/// The responses of methods that take no parameters.
const UNNAMED: [(&str, &str); 2] = [
    ("configRequirements/read", "ConfigRequirementsReadResponse"),
    ("account/rateLimits/read", "GetAccountRateLimitsResponse"),
];
