use std::fs;
use std::ops::ControlFlow;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use flate2::{Compression, write::GzEncoder};
use tempfile::TempDir;

use super::find::search;
use super::install::{install_with, sha512};
use super::package::Tarball;
use super::*;

struct Machine {
    root: PathBuf,
    _folder: TempDir,
}

impl Machine {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { root: folder.path().canonicalize().unwrap(), _folder: folder }
    }

    /// Written by another process: a file that a thread of this one has open can be "busy" for `exec`.
    fn script(&self, name: &str, body: &str) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
        assert!(Command::new("sh").args(["-c", write]).arg(&path).arg(body).status().unwrap().success());
        path
    }

    /// A packaged Codex that fails when it is run, so that only its manifest can tell the version.
    fn packaged(&self, folder: &str, version: &str) -> PathBuf {
        let native = self.script(&format!("{folder}/bin/codex"), "exit 1");
        let manifest = format!(r#"{{"version": "{version}", "entrypoint": "bin/codex"}}"#);
        fs::write(self.root.join(folder).join("codex-package.json"), manifest).unwrap();
        native
    }

    fn link_on_path(&self, target: &Path) {
        fs::create_dir_all(self.root.join("path")).unwrap();
        symlink(target, self.root.join("path/codex")).unwrap();
    }

    fn search(&self) -> Result<Executable, NotUsable> {
        search(self.root.join("path").as_os_str(), &self.root.join("own"))
    }

    /// Makes `good.tgz`, and an npm that runs `body` with `$out` naming the file that it should produce.
    fn npm(&self, body: &str) -> PathBuf {
        self.packaged("source/vendor/target", &TESTED_VERSION.to_string());
        self.script("source/vendor/target/codex-path/rg", "");
        let file = fs::File::create(self.root.join("good.tgz")).unwrap();
        let mut archive = tar::Builder::new(GzEncoder::new(file, Compression::fast()));
        archive.append_dir_all("package", self.root.join("source")).unwrap();
        archive.into_inner().unwrap().finish().unwrap();
        self.script("npm", &format!("root=${{0%/*}} out=openai-codex-{TESTED_VERSION}-test.tgz\n{body}"))
    }

    fn install(&self, npm: &Path, mut cancel: impl FnMut(Progress) -> bool) -> anyhow::Result<Executable> {
        let good = fs::read(self.root.join("good.tgz")).unwrap();
        let sha512 = &sha512(&good[..]).unwrap();
        let tarball = Tarball { platform: "test", target: "target", bytes: good.len() as u64, sha512 };
        let mut progress = |progress| if cancel(progress) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        install_with(Some(npm), &tarball, &self.root.join("own"), &mut progress)
    }

    fn own_entries(&self) -> Vec<String> {
        let entries = fs::read_dir(self.root.join("own")).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }
}

const GOOD_NPM: &str = r#"echo run >> "$root/runs"; cp "$root/good.tgz" "$out""#;

#[test]
fn finds_the_native_executable_behind_the_launcher_in_global_and_local_layouts() {
    let Tarball { platform, target, .. } = Tarball::for_this_machine().unwrap();
    for modules in ["node_modules/@openai/codex/node_modules", "node_modules"] {
        let machine = Machine::new();
        machine.link_on_path(&machine.script("node_modules/@openai/codex/bin/codex.js", "exit 1"));
        let path = machine.packaged(&format!("{modules}/@openai/codex-{platform}/vendor/{target}"), "0.160.1");
        assert_eq!(machine.search().unwrap(), Executable { path, version: Version::new(0, 160, 1) });
    }
}

#[test]
fn asks_a_shim_for_its_version_and_keeps_its_name() {
    let machine = Machine::new();
    machine.link_on_path(&machine.script("manager", "echo codex-cli 0.151.0"));
    assert_eq!(
        machine.search().unwrap(),
        Executable { path: machine.root.join("path/codex"), version: OLDEST_VERSION }
    );
}

#[test]
fn an_old_codex_on_path_gives_way_to_the_own_copy() {
    let machine = Machine::new();
    assert!(matches!(machine.search(), Err(NotUsable::Missing)));
    machine.link_on_path(&machine.packaged("old", "0.150.1"));
    assert!(machine.search().unwrap_err().to_string().ends_with("is Codex 0.150.1, and Quire needs 0.151.0 or newer"));
    let own = machine.packaged(&format!("own/{TESTED_VERSION}"), &TESTED_VERSION.to_string());
    assert_eq!(machine.search().unwrap().path, own);
}

#[test]
fn a_bad_explicit_choice_is_never_replaced() {
    let machine = Machine::new();
    machine.packaged(&format!("own/{TESTED_VERSION}"), &TESTED_VERSION.to_string());
    for (path, reason) in [
        (machine.root.join("absent"), "no such executable file"),
        (machine.root.clone(), "no such executable file"),
        (machine.packaged("old", "0.150.1"), "it is Codex 0.150.1"),
        (machine.script("other", "echo other 1.2.3"), "names no version of Codex"),
    ] {
        let message = find(Some(&path), &machine.root.join("own")).unwrap_err().to_string();
        assert!(message.contains("--codex") && message.contains(reason), "{message}");
    }
}

#[test]
fn installs_the_whole_folder_over_leftovers_and_a_damaged_copy() {
    let machine = Machine::new();
    machine.script("own/.partial-killed/cache/piece", "");
    machine.script(&format!("own/{TESTED_VERSION}/stray"), "");
    let mut finished = Vec::new();
    let codex = machine.install(&machine.npm(GOOD_NPM), |Progress { stage, done, total }| {
        finished.extend((done == total).then_some(stage));
        false
    });
    finished.dedup();
    assert_eq!(finished, [Stage::Downloading, Stage::Verifying, Stage::Unpacking]);
    assert_eq!(codex.unwrap(), machine.search().unwrap());
    assert_eq!(machine.own_entries(), [TESTED_VERSION.to_string()]);
    assert!(which::which(machine.root.join(format!("own/{TESTED_VERSION}/codex-path/rg"))).is_ok());
}

#[test]
fn a_cut_or_corrupt_download_leaves_nothing_behind() {
    for (npm, cause) in [
        (r#"head -c 99 "$root/good.tgz" > "$out"; echo 'npm error code ECONNRESET' >&2; exit 1"#, "ECONNRESET"),
        (r#"head -c 99 "$root/good.tgz" > "$out""#, "SHA-512 differs"),
        (r#"tr '\010' x < "$root/good.tgz" > "$out""#, "SHA-512 differs"),
    ] {
        let machine = Machine::new();
        let message = machine.install(&machine.npm(&format!("export LC_ALL=C; {npm}")), |_| false).unwrap_err();
        assert!(message.to_string().contains(cause), "{message}");
        assert!(machine.own_entries().is_empty());
    }
}

#[test]
fn cancelling_at_any_stage_leaves_nothing_behind() {
    let stalled = "mkdir -p cache/_cacache/tmp; printf 12345 > cache/_cacache/tmp/piece; exec sleep 600";
    for (npm, stage) in [(stalled, Stage::Downloading), (GOOD_NPM, Stage::Verifying), (GOOD_NPM, Stage::Unpacking)] {
        let machine = Machine::new();
        let result = machine.install(&machine.npm(npm), |progress| progress.stage == stage && progress.done >= 5);
        assert!(result.unwrap_err().is::<Cancelled>());
        assert!(machine.own_entries().is_empty());
    }
}

#[test]
fn two_installations_at_once_download_once() {
    let machine = Machine::new();
    let npm = machine.npm(&format!(r#"until [ -e "$root/waiting" ]; do sleep 0.01; done; {GOOD_NPM}"#));
    let install = || {
        machine.install(&npm, |progress| {
            if progress.stage == Stage::Waiting {
                fs::write(machine.root.join("waiting"), "").unwrap();
            }
            false
        })
    };
    thread::scope(|scope| {
        let other = scope.spawn(install);
        assert_eq!(install().unwrap(), other.join().unwrap().unwrap());
    });
    assert_eq!(fs::read_to_string(machine.root.join("runs")).unwrap(), "run\n");
}

#[test]
fn without_npm_it_names_other_ways_to_install() {
    let (machine, tarball) = (Machine::new(), Tarball::for_this_machine().unwrap());
    let error = install_with(None, &tarball, &machine.root, &mut |_| ControlFlow::Continue(())).unwrap_err();
    assert!(error.to_string().contains("brew install"), "{error}");
}
