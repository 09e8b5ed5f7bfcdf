//! Setting a scene up.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::DirBuilder;
use std::ops::ControlFlow;
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use quire::codex::executable::{self, Executable};
use quire::scripted::Model;

use super::Scene;

/// Scenes use this model unless told otherwise. Like most, it is offered JavaScript, yet plain calls work on it too.
pub const CODE_MODE_MODEL: &str = "gpt-6-sol";
pub const DIRECT_TOOLS_MODEL: &str = "gpt-5.5";

/// Not `/tmp`, which the sandbox lets commands write to. Short too, as the path of a socket must be.
const SCRATCH_FOLDER: &str = "/var/tmp";
pub(super) const SCRATCH_PREFIX: &str = "quire-";
pub(super) const SCRATCH_RANDOM_LENGTH: usize = 8;

/// The Codex that `QUIRE_TEST_CODEX` names, or else the tested version, which is downloaded on first use.
pub fn tested_codex() -> &'static Executable {
    static CODEX: OnceLock<anyhow::Result<Executable>> = OnceLock::new();
    let codex = CODEX.get_or_init(|| {
        let own_copies = Path::new(env!("CARGO_TARGET_TMPDIR")).join("codex");
        match std::env::var_os("QUIRE_TEST_CODEX") {
            Some(path) => Ok(executable::find(Some(path.as_ref()), &own_copies)?),
            None => executable::install(&own_copies, &mut |_| ControlFlow::Continue(())),
        }
    });
    codex.as_ref().unwrap_or_else(|error| panic!("the tests need Codex (QUIRE_TEST_CODEX can name one): {error:#}"))
}

#[derive(Default)]
#[must_use]
pub struct SceneBuilder {
    model_name: Option<String>,
    codex_config: String,
    quire_config: Option<String>,
    environment: BTreeMap<String, OsString>,
    untrusted: bool,
    without_git: bool,
    without_codex: bool,
}

impl SceneBuilder {
    pub fn model(self, name: &str) -> Self {
        Self { model_name: Some(name.into()), ..self }
    }

    /// More of Codex's `config.toml`, merged table by table.
    pub fn codex_config(self, toml: &str) -> Self {
        Self { codex_config: toml.into(), ..self }
    }

    /// The whole of Quire's `config.toml`.
    pub fn quire_config(self, toml: &str) -> Self {
        Self { quire_config: Some(toml.into()), ..self }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.environment.insert(name.into(), value.as_ref().into());
        self
    }

    /// Codex has never heard of the project.
    pub fn untrusted(self) -> Self {
        Self { untrusted: true, ..self }
    }

    /// The project is a plain folder.
    pub fn without_git(self) -> Self {
        Self { without_git: true, ..self }
    }

    /// Codex is not put on `PATH`.
    pub fn without_codex(self) -> Self {
        Self { without_codex: true, ..self }
    }

    pub fn build(self) -> Scene {
        let mut scratch = tempfile::Builder::new();
        let scratch = scratch.prefix(SCRATCH_PREFIX).rand_bytes(SCRATCH_RANDOM_LENGTH).tempdir_in(SCRATCH_FOLDER);
        let root = scratch.unwrap().keep().canonicalize().unwrap();
        let folder = |name: &str| -> PathBuf {
            DirBuilder::new().recursive(true).mode(0o700).create(root.join(name)).unwrap();
            root.join(name)
        };
        let mut scene = Scene {
            model: Model::start().unwrap(),
            home: folder("home"),
            project: folder("home/project"),
            codex_home: folder("codex"),
            bin: folder("bin"),
            quire_config: folder("config").join("quire/config.toml"),
            environment: BTreeMap::new(),
            root: root.clone(),
        };
        for (name, path) in [
            ("HOME", "home"),
            ("CODEX_HOME", "codex"),
            ("TMPDIR", "tmp"),
            ("XDG_CACHE_HOME", "cache"),
            ("XDG_CONFIG_HOME", "config"),
            ("XDG_DATA_HOME", "data"),
            ("XDG_RUNTIME_DIR", "run"),
            ("XDG_STATE_HOME", "state"),
        ] {
            scene.set_env(name, folder(path));
        }
        scene.set_env("PATH", format!("{}:/usr/bin:/bin", scene.bin.display()));
        // The stock UI fetches an announcement that no setting switches off. The model refuses it, and all like it.
        scene.set_env("HTTPS_PROXY", scene.model.url());
        for (name, value) in [
            ("NO_PROXY", "127.0.0.1,localhost"),
            ("SHELL", "/bin/bash"),
            ("LANG", "C.UTF-8"),
            ("TZ", "UTC"),
            ("TERM", "xterm-256color"),
            ("COLORTERM", "truecolor"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ] {
            scene.set_env(name, value);
        }

        let identity = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n";
        scene.write(scene.home.join(".gitconfig"), identity);
        if !self.without_git {
            scene.git(&["init"]);
            scene.commit(&[]);
        }
        if !self.without_codex {
            symlink(&tested_codex().path, scene.bin.join("codex")).unwrap();
            // Codex warns when PATH has no bubblewrap, and screens must not depend on the machine.
            let bubblewrap = tested_codex().path.with_file_name("../codex-resources/bwrap");
            if bubblewrap.exists() {
                symlink(bubblewrap, scene.bin.join("bwrap")).unwrap();
            }
        }
        let mut config: toml::Table = self.codex_config.parse().unwrap();
        config.entry("model").or_insert(self.model_name.as_deref().unwrap_or(CODE_MODE_MODEL).into());
        let trusted = (!self.untrusted).then_some(scene.project.as_path());
        scene.model.write_config(&scene.codex_home, trusted, &config.to_string()).unwrap();
        if let Some(toml) = self.quire_config {
            scene.write(&scene.quire_config, toml);
        }
        scene.environment.extend(self.environment);
        scene
    }
}
