//! Measures a scene from the outside. CPU and memory are read from /proc, and so need Linux.

use std::fs;
use std::thread;
use std::time::{Duration, Instant};

use super::support::{Scene, Terminal};

/// /proc counts CPU time in hundredths of a second.
const TICK_MS: f64 = 10.0;
const BETWEEN_KEYS: Duration = Duration::from_millis(70);

pub fn milliseconds(from: Instant, to: Instant) -> f64 {
    to.saturating_duration_since(from).as_secs_f64() * 1000.0
}

/// Of every process in the scene, with the children that they have waited for.
pub fn cpu_ms(scene: &Scene) -> f64 {
    let ticks = |pid| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        Some(stat.rsplit_once(") ")?.1.split(' ').skip(11).take(4).flat_map(str::parse::<f64>).sum::<f64>())
    };
    scene.processes().iter().filter_map(|process| ticks(process.pid)).sum::<f64>() * TICK_MS
}

/// Anonymous memory, which leaves out the executables that all launches share.
pub fn megabytes(pids: impl IntoIterator<Item = u32>) -> f64 {
    let kilobytes = |pid| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        status.split_once("RssAnon:")?.1.split_whitespace().next()?.parse::<f64>().ok()
    };
    pids.into_iter().filter_map(kilobytes).sum::<f64>() / 1024.0
}

/// Types the letter with this number, from an alphabet that nothing else on the screen uses, and times its echo.
pub fn key_ms(terminal: &Terminal, number: u32) -> f64 {
    let (letter, pressed) = (char::from_u32('ა' as u32 + number % 33).unwrap(), Instant::now());
    terminal.type_text(&letter.to_string());
    milliseconds(pressed, terminal.written_at(letter, pressed))
}

pub fn typing_ms(terminal: &Terminal, keys: u32) -> Vec<f64> {
    let key = |number| {
        thread::sleep(BETWEEN_KEYS);
        key_ms(terminal, number)
    };
    (0..keys).map(key).collect()
}
