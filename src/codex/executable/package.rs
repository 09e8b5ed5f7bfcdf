//! How Codex is packaged: one npm tarball for each platform, and a launcher script in front of it.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Executable, TESTED_VERSION};

pub(super) const NAME: &str = "@openai/codex";
const ENTRY_POINT: &str = "bin/codex";

/// One platform's tarball of the tested version.
pub(super) struct Tarball<'a> {
    /// npm's name for the platform.
    pub platform: &'a str,
    /// The folder under `vendor` that holds Codex and the programs that it needs.
    pub target: &'a str,
    pub bytes: u64,
    /// In base64, as `npm view @openai/codex@VERSION-PLATFORM dist.integrity` prints it.
    pub sha512: &'a str,
}

impl Tarball<'static> {
    pub fn for_this_machine() -> Option<Self> {
        match (OS, ARCH) {
            ("linux", "x86_64") => Some(Self {
                platform: "linux-x64",
                target: "x86_64-unknown-linux-musl",
                bytes: 156_572_468,
                sha512: "DRvCCqRt4krDATyxcEYVHHniCshGkSlDOAyZXp0APe1y9F3ZFlDnNKZSnGVtQVUPhjR/h5t4GeT8jCp/kUnfFw==",
            }),
            ("linux", "aarch64") => Some(Self {
                platform: "linux-arm64",
                target: "aarch64-unknown-linux-musl",
                bytes: 158_903_045,
                sha512: "vjnkpPe0ZsQRgJSin3gjQ7pxkwXwjNKl6JCVna1aATurelz76ezktRGvjhkZY+T8GK/bGsjFiBgVAtOXt1nM1Q==",
            }),
            ("macos", "x86_64") => Some(Self {
                platform: "darwin-x64",
                target: "x86_64-apple-darwin",
                bytes: 152_270_085,
                sha512: "bOV0V5q7fUYrZngA2WTbhifGigA1OR4ihub5oBkiokG8uBtoeBoZm7cg4icYQPhqpcB/tuR2doKMa9xZKSFpuQ==",
            }),
            ("macos", "aarch64") => Some(Self {
                platform: "darwin-arm64",
                target: "aarch64-apple-darwin",
                bytes: 141_431_477,
                sha512: "3oTLmYi96o82dAFaxdxj0k1csY1Jw4if54aIrYUB1rE5UWNPv/mLzCQW9R4HjsVkuAOn4PUltYc41IJMDBh/9Q==",
            }),
            _ => None,
        }
    }
}

pub(super) fn own_folder(own_copies: &Path) -> PathBuf {
    own_copies.join(TESTED_VERSION.to_string())
}

pub(super) fn own_copy(own_copies: &Path) -> Option<Executable> {
    describe(&own_folder(own_copies).join(ENTRY_POINT).canonicalize().ok()?)
}

/// Reads the version of a native executable from the manifest of its package.
pub(super) fn describe(native: &Path) -> Option<Executable> {
    #[derive(Deserialize)]
    struct Manifest {
        version: String,
        entrypoint: PathBuf,
    }

    let folder = native.parent()?.parent()?;
    let manifest: Manifest = serde_json::from_slice(&fs::read(folder.join("codex-package.json")).ok()?).ok()?;
    let version = manifest.version.parse().ok()?;
    (folder.join(manifest.entrypoint) == native).then(|| Executable { path: native.to_owned(), version })
}

/// The executable that npm's launcher would start, looked up as Node does. Going around Node saves its start-up time.
pub(super) fn behind_launcher(launcher: &Path) -> Option<PathBuf> {
    if !launcher.ends_with("bin/codex.js") {
        return None;
    }
    let Tarball { platform, target, .. } = Tarball::for_this_machine()?;
    let package = launcher.parent()?.parent()?;
    package
        .ancestors()
        .map(|folder| folder.join(format!("node_modules/{NAME}-{platform}")))
        .chain([package.to_owned()])
        .find_map(|folder| folder.join("vendor").join(target).join(ENTRY_POINT).canonicalize().ok())
}
