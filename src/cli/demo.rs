//! `quire demo`: the real Codex on a scripted model, in scratch folders.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result};

use super::{Context, interactive};
use crate::codex::{Driver, Flags, Host, Launch, Lifetime, Machine, is_alive};
use crate::config::Folders;
use crate::conversation::Target;
use crate::scripted::demo::Demo;

pub async fn run(context: &Context) -> Result<ExitCode> {
    interactive::require_terminal()?;
    let executable = context.codex().await?.path;
    // Not under /tmp, where Codex will not put its helpers and the sandbox lets anything write.
    let demos = context.folders().cache.join("demo");
    remove_abandoned(&demos);
    let root = demos.join(std::process::id().to_string());
    fs::create_dir_all(&root).with_context(|| format!("cannot make the demo's folder {}", root.display()))?;
    let outcome = tour(context, &root.canonicalize()?, executable).await;
    let _ = fs::remove_dir_all(root);
    outcome
}

async fn tour(context: &Context, root: &Path, executable: std::path::PathBuf) -> Result<ExitCode> {
    let demo = Demo::prepare(root).context("cannot prepare the demo")?;
    let flags = Flags { cd: Some(demo.project.clone()), ..Flags::default() };
    let (mut setup, start) = interactive::prepare(context, &flags, Target::New, Some(demo.prompt.to_owned()))?;
    let options = &mut setup.options;
    (options.default_model, options.default_effort, options.default_policy) = (None, None, None);
    setup.banner = Some("Demo: the model is scripted".to_owned());
    setup.folders = Folders {
        config: context.folders().config.clone(),
        codex_home: demo.codex_home.clone(),
        ..Folders::under(root)
    };
    let environment = vec![("CODEX_HOME".into(), demo.codex_home.clone().into())];
    let launch = Launch {
        executable,
        cwd: demo.project.clone(),
        overrides: Vec::new(),
        environment,
        lifetime: Lifetime::WithLauncher,
    };
    let driver = Driver::new(Machine::new(setup.folders.clone(), None), Host::Launch(launch));
    interactive::show(setup, start, driver).await
}

/// A demo that was killed leaves its folder, which is named after its process.
fn remove_abandoned(demos: &Path) {
    for folder in fs::read_dir(demos).into_iter().flatten().flatten() {
        let process = folder.file_name().to_str().and_then(|name| name.parse().ok());
        if process.is_some_and(|process| process == std::process::id() || !is_alive(process)) {
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}
