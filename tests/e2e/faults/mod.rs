//! What goes wrong on real machines.

mod disk;
mod soak;
