//! Reading and changing Quire's own settings and themes. The files are small, and order matters, so all are quick.

use std::fs;

use toml_edit::Value;

use crate::codex::Machine;
use crate::config::{Background, ColourDepth, Problem, Settings, Theme, save_setting, unset_setting};
use crate::jobs::Job;

pub struct ListThemes;

impl Job for ListThemes {
    type Output = Vec<String>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        Theme::names(machine.folders())
    }
}

pub struct LoadTheme {
    pub name: String,
    pub background: Background,
    pub depth: ColourDepth,
}

impl Job for LoadTheme {
    type Output = Result<Theme, Problem>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        Theme::load(&self.name, machine.folders(), self.background, self.depth)
    }
}

pub struct SaveSetting {
    pub name: &'static str,
    /// `None` goes back to the default.
    pub value: Option<Value>,
}

impl Job for SaveSetting {
    type Output = Result<(), Problem>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        match self.value {
            Some(value) => save_setting(machine.folders(), self.name, value),
            None => unset_setting(machine.folders(), self.name),
        }
    }
}

pub struct LoadSettings {
    pub commands: Vec<&'static str>,
}

impl Job for LoadSettings {
    type Output = (Settings, Vec<Problem>);
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        Settings::load(machine.folders(), &self.commands)
    }
}

/// An editor makes the file, but not its folder.
pub struct MakeConfigFolder;

impl Job for MakeConfigFolder {
    type Output = std::io::Result<()>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        fs::create_dir_all(&machine.folders().config)
    }
}
