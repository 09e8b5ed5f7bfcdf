//! The I/O behind the settings, the themes, `/cd` and `/export`.

pub mod export;
pub mod files;
pub mod settings;
