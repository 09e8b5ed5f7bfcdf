//! The user's settings, themes and keys, and the folders that Quire uses. Nothing is read from a project.

mod folders;
mod key;
mod names;
mod problem;
mod settings;
mod source;
mod theme;

pub use folders::{Folders, NoHome};
pub use key::{Key, UnknownKey};
pub use problem::Problem;
pub use settings::{
    Density, FooterItem, ModelChoice, ModelSize, Notifications, Settings, UnsetSize, save_setting, unset_setting,
};
pub use source::read_text;
pub use theme::{Background, ColourDepth, Theme};
