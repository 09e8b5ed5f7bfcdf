//! The settings of a Codex home that talks to the scripted model and to nothing else.

use std::path::Path;
use std::{fs, io};

use toml::{Table, Value, toml};

pub(super) fn write(codex_home: &Path, url: &str, trusted: Option<&Path>, extra_toml: &str) -> io::Result<()> {
    let base_url = format!("{url}/v1");
    let mut config = toml! {
        model_provider = "scripted"
        check_for_update_on_startup = false

        [model_providers.scripted]
        name = "Scripted"
        base_url = base_url
        wire_api = "responses"
        request_max_retries = 0
        stream_max_retries = 0

        [analytics]
        enabled = false

        [feedback]
        enabled = false

        [features]
        apps = false
        plugins = false
        daemon_auto_start = false
        enable_request_compression = false
    };
    if let Some(project) = trusted {
        let trust = (project.display().to_string(), Value::Table(toml! { trust_level = "trusted" }));
        config.insert("projects".into(), Value::Table(Table::from_iter([trust])));
    }
    merge(&mut config, extra_toml.parse().map_err(io::Error::other)?);
    fs::create_dir_all(codex_home)?;
    fs::write(codex_home.join("config.toml"), config.to_string())
}

fn merge(base: &mut Table, extra: Table) {
    for (key, value) in extra {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(extra)) => merge(base, extra),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
