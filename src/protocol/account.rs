//! Signing in, and providers.
