//! End-to-end tests: account.
