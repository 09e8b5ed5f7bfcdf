//! End-to-end tests: composing.
