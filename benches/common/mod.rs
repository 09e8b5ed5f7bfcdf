//! What the benchmarks that drive a terminal share: text to feed it, and ways to measure it.

pub mod content;
pub mod probes;
#[path = "../../tests/e2e/support/mod.rs"]
pub mod support;

/// The value that this share of the samples is at or below.
pub fn percentile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}

/// Whether the names after `cargo bench --bench NAME --` include this case. With none, all cases run.
pub fn is_wanted(case: &str) -> bool {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    names.is_empty() || names.iter().any(|name| name == case)
}

pub fn setting(variable: &str, default: u64) -> u64 {
    std::env::var(variable).ok().and_then(|value| value.parse().ok()).unwrap_or(default)
}
