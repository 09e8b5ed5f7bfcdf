//! A scratch project with its own state folder.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use quire::workspace::*;
use tempfile::TempDir;

pub const THREAD: &str = "thread";

/// Tells a test that it is the second run of itself, and where the first one's project is.
const CHILD_VARIABLE: &str = "QUIRE_TEST_PARENT_PROJECT";

/// Every file below a folder, outside `.git`.
pub type Files = BTreeMap<PathBuf, Content>;

pub struct Project {
    pub scratch: PathBuf,
    pub root: PathBuf,
    pub checkpoints: Checkpoints,
    _owned: Option<TempDir>,
}

impl Project {
    pub fn folder() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        fs::create_dir(scratch.path().join("project")).unwrap();
        Self::at(scratch.path().canonicalize().unwrap(), Some(scratch))
    }

    pub fn repository() -> Self {
        let project = Self::folder();
        project.git("init -b main");
        project
    }

    /// In a process started by [`Self::run_again`], the project that started it.
    pub fn of_parent() -> Option<Self> {
        Some(Self::at(std::env::var_os(CHILD_VARIABLE)?.into(), None))
    }

    fn at(scratch: PathBuf, owned: Option<TempDir>) -> Self {
        let root = scratch.join("project");
        Self { checkpoints: Checkpoints::new(&scratch.join("state"), &root), root, scratch, _owned: owned }
    }

    /// The current test in a process of its own, for one that needs another environment or has to be killed.
    pub fn run_again(&self) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", std::thread::current().name().unwrap()]).env(CHILD_VARIABLE, &self.scratch);
        command
    }

    pub fn git(&self, words: &str) -> String {
        git(&self.root, words)
    }

    pub fn commit(&self, subject: &str) {
        self.git("add -A");
        self.git(&format!("commit -m {subject}"));
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    pub fn remove(&self, path: &str) {
        let path = self.root.join(path);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.root.join(from), self.root.join(to)).unwrap();
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.root.join(path)).unwrap();
    }

    pub fn chmod(&self, path: &str, mode: u32) {
        fs::set_permissions(self.root.join(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub fn mode(&self, path: &str) -> u32 {
        self.root.join(path).metadata().unwrap().permissions().mode() & 0o777
    }

    /// A file of any size that takes no room.
    pub fn write_sparse(&self, path: &str, size: u64) {
        fs::File::create(self.root.join(path)).unwrap().set_len(size).unwrap();
    }

    pub fn files(&self) -> Files {
        files(&self.root)
    }

    pub fn store(&self) -> PathBuf {
        let stores = fs::read_dir(self.scratch.join("state/checkpoints")).unwrap();
        stores.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap()
    }

    pub fn begin(&self, turn: &str) {
        self.checkpoints.begin_turn(THREAD, turn, &self.checkpoints.snapshot().unwrap()).unwrap();
    }

    pub fn turn(&self, turn: &str, work: impl FnOnce()) {
        self.begin(turn);
        work();
        self.checkpoints.end_turn(THREAD, turn).unwrap();
    }

    pub fn protect(&self, turn: &str, path: &str) {
        self.checkpoints.protect(THREAD, turn, &[self.root.join(path)]).unwrap();
    }

    pub fn note(&self, turn: &str, path: &str, change: PatchChange) {
        let patch = [PatchedFile { path: self.root.join(path), moved_to: None, change }];
        self.checkpoints.note_patch(THREAD, turn, &patch).unwrap();
    }

    /// Writes a whole file, as a patch of the agent's does.
    pub fn patch(&self, turn: &str, path: &str, text: &str) {
        self.protect(turn, path);
        self.write(path, text);
        self.note(turn, path, PatchChange::Added(text.into()));
    }

    pub fn review(&self, turns: &[&str]) -> Review {
        self.checkpoints.review(&Scope::Turns(ids(turns))).unwrap()
    }

    pub fn plan(&self, turns: &[&str]) -> RewindPlan {
        self.checkpoints.plan_rewind(&ids(turns)).unwrap()
    }

    pub fn apply(&self, plan: &RewindPlan) -> Outcome {
        let outcome = self.checkpoints.apply_rewind(THREAD, plan, &"payload").unwrap();
        self.checkpoints.complete_rewind(THREAD).unwrap();
        outcome
    }

    pub fn rewind(&self, turns: &[&str]) -> RewindPlan {
        let plan = self.plan(turns);
        assert_eq!(self.apply(&plan).left_alone, []);
        plan
    }

    pub fn undo(&self) -> Outcome {
        let outcome = self.checkpoints.undo_rewind(THREAD).unwrap();
        self.checkpoints.complete_rewind(THREAD).unwrap();
        outcome
    }

    pub fn stage(&self) -> Option<RewindStage> {
        self.checkpoints.last_rewind::<String>(THREAD).unwrap().map(|rewind| rewind.stage)
    }
}

pub fn git(folder: &Path, words: &str) -> String {
    let mut command = Command::new("git");
    command.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always"]);
    let output = command.args(["-c", "maintenance.auto=false"]).args(words.split(' ')).output().unwrap();
    assert!(output.status.success(), "git {words}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn assert_passes(command: &mut Command) {
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
}

pub fn files(root: &Path) -> Files {
    let (mut files, mut folders) = (Files::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".git") {
            let (path, metadata) = (entry.path(), entry.metadata().unwrap());
            let content = if metadata.is_dir() {
                folders.push(path);
                continue;
            } else if metadata.is_symlink() {
                Content::new(FileKind::Symlink, fs::read_link(&path).unwrap().as_os_str().as_bytes())
            } else {
                let runs = metadata.permissions().mode() & 0o100 != 0;
                Content::new(if runs { FileKind::Executable } else { FileKind::Regular }, fs::read(&path).unwrap())
            };
            files.insert(path.strip_prefix(root).unwrap().to_owned(), content);
        }
    }
    files
}

/// Names that trip up quoting. The disks of macOS refuse the one that is not UTF-8.
pub fn odd_names() -> Vec<&'static Path> {
    let names = ["a b", "new\nline", "tab\t", "\"quoted\"", "back\\slash", "-rf", ":(top)*", "日本語", "git~1", "cr\r"];
    let not_utf8 = cfg!(target_os = "linux").then(|| Path::new(OsStr::from_bytes(b"caf\xe9")));
    names.into_iter().map(Path::new).chain(not_utf8).collect()
}

/// Twelve numbered lines, with some of them replaced.
pub fn lines(edits: &[(usize, &str)]) -> String {
    let line =
        |number| edits.iter().find(|edit| edit.0 == number).map_or(format!("line {number}"), |edit| edit.1.into());
    (1..=12).map(|number| line(number) + "\n").collect()
}

pub fn actions(plan: &RewindPlan) -> Vec<(&str, Action)> {
    plan.files.iter().map(|file| (file.path.to_str().unwrap(), file.action.clone())).collect()
}

pub fn statuses(review: &Review) -> Vec<(&str, FileStatus)> {
    review.files.iter().map(|file| (file.path.to_str().unwrap(), file.status.clone())).collect()
}

pub fn reasons(uncovered: &[Uncovered]) -> Vec<(&str, NotCovered)> {
    uncovered.iter().map(|file| (file.path.to_str().unwrap(), file.reason)).collect()
}

pub fn left_alone(outcome: &Outcome) -> Vec<(&str, Conflict)> {
    outcome.left_alone.iter().map(|file| (file.path.to_str().unwrap(), file.conflict.clone())).collect()
}

fn ids(turns: &[&str]) -> Vec<String> {
    turns.iter().map(|&turn| turn.to_owned()).collect()
}
