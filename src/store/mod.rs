//! What is Quire's own, in one SQLite file.
