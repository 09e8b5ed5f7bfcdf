//! Settings, themes, keys and folders.
