//! Gives each scope of a grammar its role, so that themes need to know nothing of scopes.

use std::collections::HashMap;

use syntect::parsing::{Scope, ScopeStack};

use crate::text::Ink;

/// The first prefix that fits decides. A scope that fits none takes the role of the scope around it.
const ROLES: &[(&str, Ink)] = &[
    ("comment", Ink::Comment),
    ("meta.mapping.key", Ink::Function),
    ("meta.interpolation", Ink::Text),
    ("meta.template.expression", Ink::Text),
    ("string.unquoted.argument", Ink::Text),
    ("string", Ink::String),
    ("constant", Ink::Constant),
    ("keyword.operator.word", Ink::Keyword),
    ("keyword.operator", Ink::Operator),
    ("keyword", Ink::Keyword),
    ("storage.type.numeric", Ink::Constant),
    ("storage.type.primitive", Ink::Type),
    ("storage", Ink::Keyword),
    ("entity.name.function", Ink::Function),
    ("entity.name.tag", Ink::Function),
    ("entity.name.section", Ink::Heading),
    ("entity.name.constant", Ink::Constant),
    ("entity.name", Ink::Type),
    ("entity.other.inherited-class", Ink::Type),
    ("entity.other.attribute-name", Ink::Attribute),
    ("support.function", Ink::Function),
    ("support.macro", Ink::Function),
    ("support.constant", Ink::Constant),
    ("support.type", Ink::Type),
    ("support.class", Ink::Type),
    ("variable.function", Ink::Function),
    ("variable.language", Ink::Keyword),
    ("variable.annotation", Ink::Attribute),
    ("variable.parameter.option", Ink::Attribute),
    ("variable.other.readwrite.shell", Ink::Constant),
    ("meta.annotation", Ink::Attribute),
    ("meta.diff", Ink::Muted),
    ("markup.inserted", Ink::Added),
    ("markup.deleted", Ink::Removed),
    ("markup.heading", Ink::Heading),
    ("markup.raw.inline", Ink::InlineCode),
    ("markup.underline.link", Ink::Link),
];

/// The roles of the scopes met so far.
#[derive(Default)]
pub(super) struct Inks(HashMap<Scope, Option<Ink>>);

impl Inks {
    /// The role of the innermost scope that has one.
    pub fn of(&mut self, scopes: &ScopeStack) -> Ink {
        let mut inks = scopes.as_slice().iter().rev();
        inks.find_map(|&scope| *self.0.entry(scope).or_insert_with(|| role(scope))).unwrap_or_default()
    }
}

fn role(scope: Scope) -> Option<Ink> {
    let name = scope.build_string();
    let fits = |prefix| name.strip_prefix(prefix).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with('.'));
    ROLES.iter().find(|&&(prefix, _)| fits(prefix)).map(|&(_, ink)| ink)
}
