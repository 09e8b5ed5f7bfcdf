//! How long checkpoints hold up a turn, and how long a large review or rewind takes to open.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use divan::Bencher;
use quire::workspace::{Checkpoints, Scope};
use tempfile::TempDir;

const TREE_SIZES: [usize; 3] = [10, 2_000, 50_000];
const FILES_PER_FOLDER: usize = 25;

/// With 50 lines replaced in each, that makes 50,000 changed lines.
const REVIEWED_FILES: usize = 500;

fn main() {
    divan::main();
}

#[divan::bench(args = TREE_SIZES, sample_count = 20, sample_size = 1)]
fn warm_checkpoint_unchanged(bencher: Bencher, files: usize) {
    let project = Project::warm(files);
    bencher.bench_local(|| project.checkpoints.snapshot().unwrap());
}

#[divan::bench(args = TREE_SIZES, sample_count = 20, sample_size = 1)]
fn warm_checkpoint_after_five_edits(bencher: Bencher, files: usize) {
    let project = Project::warm(files);
    let mut version = 0;
    let edit = || {
        version += 1;
        (0..5).for_each(|file| project.write(file * files / 5, 20, version));
    };
    bencher.with_inputs(edit).bench_local_values(|()| project.checkpoints.snapshot().unwrap());
}

#[divan::bench(args = [10, 2_000], sample_count = 5, sample_size = 1)]
fn first_checkpoint(bencher: Bencher, files: usize) {
    bencher.with_inputs(|| Project::new(files, 20)).bench_local_refs(|project| project.checkpoints.snapshot().unwrap());
}

/// The list with its totals, and both sides of every file.
#[divan::bench(args = ["turn", "uncommitted"], sample_count = 10, sample_size = 1)]
fn open_review(bencher: Bencher, scope: &str) {
    let project = Project::after_a_large_turn();
    let scope = if scope == "turn" { Scope::Turns(vec!["turn".into()]) } else { Scope::Uncommitted };
    bencher.bench_local(|| {
        let review = project.checkpoints.review(&scope).unwrap();
        assert_eq!(review.totals().added + review.totals().removed, 50_000);
        review.contents(&review.files).unwrap()
    });
}

#[divan::bench(sample_count = 10, sample_size = 1)]
fn plan_rewind(bencher: Bencher) {
    let project = Project::after_a_large_turn();
    bencher.bench_local(|| project.checkpoints.plan_rewind(&["turn".into()]).unwrap());
}

/// A repository with every file committed.
struct Project {
    root: PathBuf,
    checkpoints: Checkpoints,
    _scratch: TempDir,
}

impl Project {
    fn new(files: usize, lines: usize) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().join("project");
        let project =
            Self { checkpoints: Checkpoints::new(&scratch.path().join("state"), &root), root, _scratch: scratch };
        (0..files).for_each(|file| project.write(file, lines, 0));
        for words in ["init", "-c core.bigFileThreshold=1 add .", "-c maintenance.auto=false commit -m first"] {
            let mut git = Command::new("git");
            git.current_dir(&project.root).env("GIT_CONFIG_GLOBAL", "/dev/null");
            git.args(["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]).args(words.split(' '));
            assert!(git.output().unwrap().status.success());
        }
        project
    }

    fn warm(files: usize) -> Self {
        let project = Self::new(files, 20);
        project.checkpoints.snapshot().unwrap();
        project
    }

    fn after_a_large_turn() -> Self {
        let project = Self::new(REVIEWED_FILES, 200);
        project.checkpoints.begin_turn("thread", "turn", &project.checkpoints.snapshot().unwrap()).unwrap();
        (0..REVIEWED_FILES).for_each(|file| project.write(file, 200, 1));
        project.checkpoints.end_turn("thread", "turn").unwrap();
        project
    }

    /// Every fourth line depends on the version.
    fn write(&self, file: usize, lines: usize, version: usize) {
        let folder = file / FILES_PER_FOLDER;
        let folder = self.root.join(format!("crate{}/module{folder}", folder / FILES_PER_FOLDER));
        let line = |line| format!("let value_{line} = compute({file}, {});\n", if line % 4 == 0 { version } else { 0 });
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("file{file}.rs")), (0..lines).map(line).collect::<String>()).unwrap();
    }
}
