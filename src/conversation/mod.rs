//! One thread as a state machine, with no I/O.

pub mod rules;
