//! Archiving and deleting threads.
