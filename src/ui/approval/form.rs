//! Filling in a request's fields, one at a time.

use serde_json::{Map, Value};

use super::answer_with;
use crate::conversation::{Answer, Field, FieldKind, Level, Request};
use crate::ui::App;
use crate::ui::editor::Editor;

#[derive(Default)]
pub struct Form {
    pub position: usize,
    values: Map<String, Value>,
    /// The options that are ticked, in a field that takes several.
    ticked: Vec<usize>,
    /// A secret is typed here, where it is masked, and never passes through a draft or the history.
    secret: Option<Editor>,
}

pub struct Choice {
    pub label: String,
    pub description: String,
    meaning: Meaning,
}

#[derive(Clone)]
enum Meaning {
    Value(Value),
    Tick(usize),
    /// Points at the composer, so that Enter with nothing typed does not refuse the whole form.
    Type,
    Skip,
    Refuse(Answer),
}

impl Form {
    pub fn field<'a>(&self, request: &'a Request) -> Option<&'a Field> {
        request.fields.get(self.position)
    }

    pub fn takes_typing(&self, request: &Request) -> bool {
        self.field(request).is_some_and(Field::takes_typing)
    }

    pub fn secret(&mut self, request: &Request) -> Option<&mut Editor> {
        self.field(request).filter(|field| field.secret).map(|_| self.secret.get_or_insert_with(Editor::masked))
    }

    pub fn first_choice(&self, request: &Request) -> usize {
        let is_default =
            |field: &Field| field.options.iter().position(|option| Some(&option.value) == field.default.as_ref());
        self.field(request).and_then(is_default).unwrap_or(0)
    }

    pub fn choices(&self, request: &Request) -> Vec<Choice> {
        let Some(field) = self.field(request) else { return Vec::new() };
        let choice = |label: &str, meaning| Choice { label: label.to_owned(), description: String::new(), meaning };
        let options = field.options.iter().enumerate().map(|(index, option)| match field.kind {
            FieldKind::Many => choice(
                &format!("[{}] {}", if self.ticked.contains(&index) { "x" } else { " " }, option.label),
                Meaning::Tick(index),
            ),
            _ => Choice {
                description: option.description.clone(),
                ..choice(&option.label, Meaning::Value(option.value.clone()))
            },
        });
        let mut choices: Vec<Choice> = options.collect();
        match (&field.default, field.kind) {
            (_, FieldKind::Many) => {
                let values = self.ticked.iter().map(|&index| field.options[index].value.clone());
                choices.push(choice("Done", Meaning::Value(values.collect())));
            }
            (Some(default), _) if choices.is_empty() => {
                choices.push(choice(&format!("Use {default}"), Meaning::Value(default.clone())))
            }
            _ if choices.is_empty() => choices.push(choice("Type your answer, then Enter", Meaning::Type)),
            _ => {}
        }
        choices.extend((!field.required).then(|| choice("Leave it out", Meaning::Skip)));
        choices.extend(request.choices.iter().map(|it| choice(it.label, Meaning::Refuse(it.answer.clone()))));
        choices
    }
}

/// Takes what was typed, or else the chosen option, and moves on to the next field or sends them all.
pub fn enter(app: &mut App, has_words: bool) {
    let tab = app.tab_mut();
    let (Some(card), Some(request)) = (&mut tab.card, tab.conversation.requests().next()) else { return };
    let (Some(field), id) = (card.form.field(request), request.id.clone()) else { return };
    let secret = card.form.secret.as_ref().map(Editor::text).filter(|secret| !secret.is_empty());
    let typed = secret.or_else(|| has_words.then(|| tab.composer.editor.text()));
    let is_typed = typed.is_some();
    let meaning = match typed.map(|typed| field.parse(typed.trim())) {
        Some(Ok(value)) => Meaning::Value(value),
        Some(Err(problem)) => return app.flash(Level::Warning, problem),
        None => card.form.choices(request).into_iter().nth(card.chosen).map_or(Meaning::Type, |choice| choice.meaning),
    };
    match meaning {
        Meaning::Type => return,
        Meaning::Refuse(answer) => return answer_with(answer, id, app),
        Meaning::Tick(index) => {
            let ticked = &mut card.form.ticked;
            if ticked.extract_if(.., |it| *it == index).count() == 0 {
                ticked.push(index);
            }
            return;
        }
        Meaning::Value(value) => drop(card.form.values.insert(field.id.clone(), value)),
        Meaning::Skip => drop(card.form.values.remove(&field.id)),
    }
    if has_words {
        tab.composer.editor.reset();
    }
    let filled = Answer::Filled(card.form.values.clone());
    if card.form.position + 1 < request.fields.len() {
        card.form =
            Form { position: card.form.position + 1, values: std::mem::take(&mut card.form.values), ..Form::default() };
        card.chosen = card.form.first_choice(request);
        card.pager.go_to_start();
    } else if is_typed {
        tab.conversation.answer(&id, &filled);
    } else {
        answer_with(filled, id, app);
    }
}
