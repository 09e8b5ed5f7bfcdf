//! The text field behind the composer and every form.
