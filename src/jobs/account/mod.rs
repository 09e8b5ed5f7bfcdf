//! Signing in, providers and limits.
