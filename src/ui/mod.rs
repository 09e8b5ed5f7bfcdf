//! Update and draw, with no I/O.

pub mod editor;
