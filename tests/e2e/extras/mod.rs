//! End-to-end tests: extras.
