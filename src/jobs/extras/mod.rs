//! The rest of Codex, and Quire's settings.
