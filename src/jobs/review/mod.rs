//! Reviewing and rewinding.
