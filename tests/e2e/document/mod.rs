//! End-to-end tests: document.
