//! The Codex executable: finding it, and installing the tested version.
