//! Reading `config.toml`. A mistake costs only its own setting, unless it may hide a limit on permissions.

use std::io::ErrorKind;

use super::{Density, FooterItem, ModelChoice, ModelSize, Notifications, Settings};
use crate::config::source::{Entry, Source};
use crate::config::{Folders, Key, Problem, Theme, names};
use crate::conversation::Policy;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Setting {
    Theme,
    Keys,
    Footer,
    Notifications,
    Density,
    Vim,
    Mouse,
    Model,
    Effort,
    Policy,
    AllowedPolicies,
    Models,
}

const SETTINGS: [(&str, Setting); 12] = [
    ("theme", Setting::Theme),
    ("keys", Setting::Keys),
    ("footer", Setting::Footer),
    ("notifications", Setting::Notifications),
    ("density", Setting::Density),
    ("vim", Setting::Vim),
    ("mouse", Setting::Mouse),
    ("model", Setting::Model),
    ("effort", Setting::Effort),
    ("policy", Setting::Policy),
    ("allowed_policies", Setting::AllowedPolicies),
    ("models", Setting::Models),
];

impl Settings {
    /// Reads the user's settings. `commands` are the names that `[keys]` may bind; with none, nothing is bound.
    pub fn load(folders: &Folders, commands: &[&str]) -> (Self, Vec<Problem>) {
        let file = folders.config_file();
        let settings = Self { file: file.clone(), ..Self::default() };
        let mut reader = Reader { folders, commands, settings, problems: Vec::new(), read_only: false };
        // A link to a missing file is not the same as having no settings.
        if !file.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            match Source::read(&file) {
                Ok(source) => reader.read(&source),
                Err(problem) => reader.restrict(problem),
            }
        }
        if reader.read_only {
            reader.settings.policy = Some(Policy::ReadOnly);
            reader.settings.allowed_policies = vec![Policy::ReadOnly];
        }
        (reader.settings, reader.problems)
    }
}

struct Reader<'a> {
    folders: &'a Folders,
    commands: &'a [&'a str],
    settings: Settings,
    problems: Vec<Problem>,
    read_only: bool,
}

impl Reader<'_> {
    fn read(&mut self, source: &Source) {
        self.read_each(source.entries(), Self::read_setting);
        if let Some(policy) = self.settings.policy.filter(|policy| !self.settings.allowed_policies.contains(policy))
            && let Some(entry) = source.entries().find(|entry| names::same(entry.name, "policy"))
        {
            self.restrict(entry.problem(format!("\"{policy}\" is not among allowed_policies. Change one of the two.")));
        }
    }

    fn read_each<'a>(
        &mut self,
        entries: impl Iterator<Item = Entry<'a>>,
        read: impl Fn(&mut Self, Entry) -> Result<(), Problem>,
    ) {
        for entry in entries {
            match read(self, entry) {
                Ok(()) => {}
                Err(problem) if may_limit_permissions(entry) => self.restrict(problem),
                Err(problem) => self.problems.push(problem),
            }
        }
    }

    fn restrict(&mut self, mut problem: Problem) {
        problem.message.push_str(" Until this is fixed, only the read-only policy is allowed.");
        self.problems.push(problem);
        self.read_only = true;
    }

    fn read_setting(&mut self, entry: Entry) -> Result<(), Problem> {
        let settings = &mut self.settings;
        match entry.identify("setting", &SETTINGS)? {
            Setting::Theme => {
                settings.theme = names::choose_name("theme", entry.text()?, &Theme::names(self.folders))
                    .map_err(|message| entry.problem(message))?
                    .to_owned();
            }
            Setting::Keys => self.read_each(entry.entries()?, Self::read_binding),
            Setting::Footer => {
                settings.footer = entry.list(|name| names::choose("footer item", name, &FooterItem::NAMED))?;
            }
            Setting::Notifications => settings.notifications = entry.choice("value", &Notifications::NAMED)?,
            Setting::Density => settings.density = entry.choice("density", &Density::NAMED)?,
            Setting::Vim => settings.vim = entry.switch()?,
            Setting::Mouse => settings.mouse = entry.switch()?,
            Setting::Model => settings.model = Some(entry.text()?.to_owned()),
            Setting::Effort => settings.effort = Some(entry.text()?.to_lowercase()),
            Setting::Policy => settings.policy = Some(default_policy(entry)?),
            Setting::AllowedPolicies => settings.allowed_policies = allowed_policies(entry)?,
            Setting::Models => self.read_each(entry.entries()?, Self::read_size),
        }
        Ok(())
    }

    fn read_binding(&mut self, entry: Entry) -> Result<(), Problem> {
        if self.commands.is_empty() {
            return keys(entry).map(drop);
        }
        let commands: Vec<_> = self.commands.iter().map(|name| (*name, *name)).collect();
        let command = entry.identify("command", &commands).map_err(|problem| or_misplaced(entry, problem))?;
        match keys(entry) {
            Ok(keys) => drop(self.settings.keys.insert(command.to_owned(), keys)),
            // A bad key for a command such as `next-policy` hides no limit.
            Err(problem) if !is_setting(command) => self.problems.push(problem),
            Err(problem) => return Err(problem),
        }
        Ok(())
    }

    fn read_size(&mut self, entry: Entry) -> Result<(), Problem> {
        let sizes = ModelSize::ALL.map(|size| (size.name(), size));
        let size = entry.identify("model size", &sizes).map_err(|problem| or_misplaced(entry, problem))?;
        self.settings.models.insert(size, model_choice(entry)?);
        Ok(())
    }
}

fn policies() -> [(&'static str, Policy); 6] {
    Policy::ALL.map(|policy| (policy.name(), policy))
}

fn default_policy(entry: Entry) -> Result<Policy, Problem> {
    match entry.choice("policy", &policies())? {
        Policy::FullAccess => {
            Err(entry
                .problem("full access cannot be the default. Pick it when you need it, with /permissions.".to_owned()))
        }
        policy => Ok(policy),
    }
}

fn allowed_policies(entry: Entry) -> Result<Vec<Policy>, Problem> {
    let listed = entry.list(|name| names::choose("policy", name, &policies()))?;
    if listed.is_empty() {
        return Err(entry.expected("a list of at least one policy"));
    }
    Ok(Policy::ALL.into_iter().filter(|policy| listed.contains(policy)).collect())
}

fn keys(entry: Entry) -> Result<Vec<Key>, Problem> {
    entry.list(|key| Key::parse(key).map_err(|error| error.to_string())).map_err(|problem| or_misplaced(entry, problem))
}

fn model_choice(entry: Entry) -> Result<ModelChoice, Problem> {
    let Ok(parts) = entry.entries() else {
        return Ok(ModelChoice { model: entry.text()?.to_owned(), effort: None });
    };
    let (mut model, mut effort) = (None, None);
    for part in parts {
        let known = part.identify("setting", &[("model", Setting::Model), ("effort", Setting::Effort)]);
        match known.map_err(|problem| or_misplaced(part, problem))? {
            Setting::Model => model = Some(part.text()?.to_owned()),
            _ => effort = Some(part.text()?.to_lowercase()),
        }
    }
    let model = model.ok_or_else(|| entry.expected(r#"a model in quotes, or { model = "…", effort = "…" }"#))?;
    Ok(ModelChoice { model, effort })
}

fn is_setting(name: &str) -> bool {
    SETTINGS.iter().any(|(setting, _)| names::same(setting, name))
}

/// A line added at the end of the file lands in its last table, which is the likeliest cause of such a mistake.
fn or_misplaced(entry: Entry, mut problem: Problem) -> Problem {
    if is_setting(entry.name) {
        problem.message.push_str(&format!(" If you mean the setting {:?}, move it above every [table].", entry.name));
    }
    problem
}

/// Whether an entry that could not be read may have been meant to limit permissions, however misspelt or misplaced.
fn may_limit_permissions(entry: Entry) -> bool {
    let resembles = names::closest(entry.name, SETTINGS.map(|(name, _)| name));
    let names_a_policy =
        || entry.list(|name| Ok(names::choose("", name, &policies()).is_ok())).is_ok_and(|found| found.contains(&true));
    let name = entry.name.to_lowercase();
    matches!(resembles, Some("policy" | "allowed_policies"))
        || ["polic", "sandbox"].iter().any(|word| name.contains(word))
        || (resembles.is_none() && names_a_policy())
        || entry.item.is_array_of_tables()
        || entry.entries().is_ok_and(|mut entries| entries.any(may_limit_permissions))
}
