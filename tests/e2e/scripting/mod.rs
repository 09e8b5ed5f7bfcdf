//! End-to-end tests: scripting.
