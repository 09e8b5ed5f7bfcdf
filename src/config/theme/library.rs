//! Finding themes by name, among the user's files and the built-in ones, and following `extends`.

use std::fs;
use std::path::{Path, PathBuf};

use super::definition::{Definition, Heading};
use super::{Background, Theme};
use crate::config::source::Source;
use crate::config::{Folders, Problem, names};

macro_rules! embed {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../../themes/", $name, ".toml")))),*] };
}

pub(super) const BUILT_IN: &[(&str, &str)] = embed![
    "dark",
    "light",
    "ember",
    "ember-light",
    "high-contrast",
    "high-contrast-light",
    "colour-blind",
    "colour-blind-light",
    "terminal",
    "terminal-light",
    "monochrome",
];

#[derive(Clone, Default)]
pub(super) struct Library {
    folder: PathBuf,
    /// The user's themes by name. One hides a built-in theme of the same name.
    files: Vec<(String, PathBuf)>,
}

impl Library {
    pub(super) fn with_users(folders: &Folders) -> Self {
        let folder = folders.config.join("themes");
        let paths = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> = paths.filter_map(|path| Some((theme_name(&path)?.to_owned(), path))).collect();
        files.sort();
        Self { folder, files }
    }

    pub(super) fn builtin(name: &str, background: Background) -> Definition {
        Self::default().load(name, background).expect("the built-in themes are tested").1
    }

    pub(super) fn names(&self) -> Vec<String> {
        let built_in = [Theme::AUTO].into_iter().chain(BUILT_IN.iter().map(|(name, _)| *name));
        let mut all: Vec<String> = built_in.map(str::to_owned).collect();
        for (name, _) in &self.files {
            if !all.iter().any(|known| names::same(known, name)) {
                all.push(name.clone());
            }
        }
        all
    }

    /// Gives the theme's name as it is listed, and its definition.
    pub(super) fn load(&self, given: &str, background: Background) -> Result<(String, Definition), Problem> {
        let all = self.names();
        let name =
            names::choose_name("theme", given, &all).map_err(|message| Problem::with_file(&self.folder, message))?;
        let light = format!("{name}-light");
        let suited = match background {
            _ if name == Theme::AUTO => default_name(background),
            // A built-in twin must not hide the user's own version of a theme.
            Background::Light if self.file(&light).is_some() => &light,
            Background::Light if self.file(name).is_none() && all.contains(&light) => &light,
            _ => name,
        };
        Ok((name.to_owned(), self.define(suited, background)?))
    }

    /// `name` is one of [`Self::names`].
    fn define(&self, name: &str, background: Background) -> Result<Definition, Problem> {
        let file = self.file(name);
        let source = match (file, BUILT_IN.iter().find(|(known, _)| *known == name)) {
            (Some(path), _) => Source::read(path)?,
            (None, Some((_, text))) => Source::parse(Path::new(name), text)?,
            (None, None) => return self.define(default_name(background), background),
        };
        // Beneath a file its own name means the built-in theme, so `extends` can never go in a circle.
        let mut beneath = if file.is_some() { self.clone() } else { Self::default() };
        beneath.files.retain(|(known, _)| !names::same(known, name));

        let heading = Heading::read(&source)?;
        let background = heading.background.unwrap_or(background);
        let base = match heading.extends {
            Some(entry) => {
                let given = entry.text()?;
                let all = beneath.names();
                let base = names::choose_name("theme to extend", given, &all).map_err(|text| entry.problem(text))?;
                beneath.define(base, background)?
            }
            None if file.is_some() => Self::builtin(Theme::AUTO, background),
            None => Definition::blank(background),
        };
        base.overlaid(&source)
    }

    fn file(&self, name: &str) -> Option<&Path> {
        self.files.iter().find(|(known, _)| names::same(known, name)).map(|(_, path)| path.as_path())
    }
}

fn default_name(background: Background) -> &'static str {
    match background {
        Background::Dark => "dark",
        Background::Light => "light",
    }
}

/// Hidden files are left out: editors and macOS put such files beside the real ones.
fn theme_name(path: &Path) -> Option<&str> {
    let name = path.file_stem()?.to_str()?;
    (path.extension()?.eq_ignore_ascii_case("toml") && !name.starts_with('.')).then_some(name)
}
