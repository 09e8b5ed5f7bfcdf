//! The I/O behind the settings, the themes, `/cd` and `/export`.

pub mod settings;
