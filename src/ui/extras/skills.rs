//! `/skills`.

use super::switches;
use crate::protocol::extras::SwitchSkill;
use crate::protocol::{ListSkills, Skill};
use crate::text::{Ink, Row};
use crate::ui::App;
use crate::ui::layer::Outcome;
use crate::ui::widgets::{Item, short_path};

pub fn skills(app: &mut App, _: &str) {
    if !app.require_open_thread() {
        return;
    }
    app.open(switches::list("Skills", "on or off", switch, about).action("tab", "use it", |picker, app| {
        let Some(skill) = picker.list.chosen().filter(|skill| skill.enabled) else { return Outcome::Stay };
        app.tab_mut().composer.editor.insert(&format!("${} ", skill.name));
        Outcome::Close
    }));
    load(app);
}

fn load(app: &mut App) {
    app.call(ListSkills { cwds: vec![app.tab().conversation.cwd().to_owned()], force_reload: true }, |app, page| {
        let item = |skill: Skill| Item {
            tail: switches::state(skill.enabled),
            ..Item::new(skill.clone(), skill.name).detail(skill.description)
        };
        let items = page.map(|page| page.data.into_iter().flat_map(|folder| folder.skills).map(item).collect());
        switches::fill(app, items, "Codex finds no skill.");
    });
}

fn switch(app: &mut App, skill: Skill) {
    switches::call_and_reload(app, SwitchSkill { path: skill.path, enabled: !skill.enabled }, load);
}

fn about(skill: &Skill, app: &App) -> Vec<Row> {
    let path = short_path(&skill.path, Some(app.tab().conversation.cwd()), &app.setup.folders.home);
    vec![Row::of(path, Ink::Muted), Row::of(&skill.description, Ink::Text)]
}
