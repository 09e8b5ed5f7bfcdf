//! The scripted model behind the demo, the tests and the benchmarks.
