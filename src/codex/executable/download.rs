//! Fetching the tarball through the user's npm, which knows their mirror, proxy and credentials.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;

use anyhow::{Context, Result, bail};

use super::TESTED_VERSION;
use super::install::{POLL_INTERVAL, Reporter, Stage};
use super::package::{self, Tarball};

/// npm states the cause first, and goes on with general advice.
const COMPLAINT_LINES: usize = 4;

/// Downloads into `staging`, and writes nowhere else.
pub(super) fn download(npm: &Path, tarball: &Tarball, staging: &Path, reporter: &mut Reporter) -> Result<PathBuf> {
    let version = format!("{TESTED_VERSION}-{}", tarball.platform);
    let (cache, log) = (staging.join("cache"), staging.join("npm.log"));
    let mut npm = Command::new(npm)
        .args(["pack", &format!("{}@{version}", package::NAME)])
        .args(["--ignore-scripts", "--loglevel=error", "--no-color", "--no-update-notifier"])
        .arg("--cache")
        .arg(&cache)
        .arg("--pack-destination")
        .arg(staging)
        .current_dir(staging)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&log)?)
        .spawn()
        .map(EndedOnDrop)
        .with_context(|| format!("cannot start {}", npm.display()))?;

    let mut done = 0;
    let status = loop {
        if let Some(status) = npm.0.try_wait()? {
            break status;
        }
        // npm reports no progress, but the file that it is receiving grows in its cache.
        done = largest_file(&cache.join("_cacache/tmp")).min(tarball.bytes).max(done);
        reporter.report(Stage::Downloading, done, tarball.bytes)?;
        thread::sleep(POLL_INTERVAL);
    };
    if !status.success() {
        bail!("npm could not download Codex ({status})\n{}", complaint(&fs::read(log)?));
    }
    reporter.report(Stage::Downloading, tarball.bytes, tarball.bytes)?;
    Ok(staging.join(format!("openai-codex-{version}.tgz")))
}

fn largest_file(folder: &Path) -> u64 {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len())).max().unwrap_or(0)
}

fn complaint(log: &[u8]) -> String {
    let log = String::from_utf8_lossy(log);
    let lines = log.lines().take(COMPLAINT_LINES).map(|line| line.replace(char::is_control, " "));
    lines.collect::<Vec<_>>().join("\n")
}

struct EndedOnDrop(Child);

impl Drop for EndedOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
