use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use tempfile::TempDir;

use super::*;
use crate::config::Folders;

const COMMANDS: &[&str] = &["find", "fold-all", "next-policy", "quit"];
const EXAMPLE: &str = include_str!("../../../tests/fixtures/config.toml");

fn home_with(config: impl AsRef<[u8]>) -> (TempDir, Folders) {
    let root = tempfile::tempdir().unwrap();
    let folders = Folders::under(root.path());
    fs::create_dir(&folders.config).unwrap();
    fs::write(folders.config_file(), config).unwrap();
    (root, folders)
}

/// The settings, and the problems without the folder's name.
fn load(config: impl AsRef<[u8]>) -> (Settings, Vec<String>) {
    let (_root, folders) = home_with(config);
    let (settings, problems) = Settings::load(&folders, COMMANDS);
    let folder = format!("{}/", folders.config.display());
    let problems = problems.iter().map(|problem| problem.to_string().replace(&folder, "")).collect();
    (Settings { file: Settings::default().file, ..settings }, problems)
}

fn is_read_only(settings: &Settings) -> bool {
    settings.policy == Some(Policy::ReadOnly) && settings.allowed_policies == [Policy::ReadOnly]
}

#[test]
fn no_file_means_the_defaults() {
    let root = tempfile::tempdir().unwrap();
    let folders = Folders::under(root.path());
    let defaults = Settings { file: folders.config_file(), ..Settings::default() };
    assert_eq!(Settings::load(&folders, COMMANDS), (defaults, vec![]));
    assert_eq!(load(""), (Settings::default(), vec![]));
}

#[test]
fn every_setting_is_read() {
    let keys = |keys: &[&str]| keys.iter().map(|key| Key::parse(key).unwrap()).collect();
    let choice =
        |model: &str, effort: Option<&str>| ModelChoice { model: model.into(), effort: effort.map(Into::into) };
    let expected = Settings {
        file: Settings::default().file,
        theme: "high-contrast".into(),
        keys: [("find", keys(&["f3", "ctrl-s"])), ("fold-all", keys(&["ctrl-o"])), ("quit", keys(&[]))]
            .map(|(command, keys)| (command.to_owned(), keys))
            .into(),
        footer: vec![FooterItem::Policy, FooterItem::Tokens],
        notifications: Notifications::Never,
        density: Density::Compact,
        vim: true,
        mouse: false,
        model: Some("small".into()),
        effort: Some("low".into()),
        policy: Some(Policy::Ask),
        allowed_policies: vec![Policy::ReadOnly, Policy::Ask, Policy::Auto],
        models: [(ModelSize::Small, choice("Tiny-1", None)), (ModelSize::Large, choice("Huge-2", Some("high")))].into(),
    };
    assert_eq!(load(EXAMPLE), (expected, vec![]));
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let shouted = EXAMPLE.to_uppercase().replace("TRUE", "true").replace("FALSE", "false");
    for variant in [
        format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n")),
        EXAMPLE.replace("allowed_policies", "allowed-policies").replace("read-only", "read_only"),
        shouted.replace("TINY", "Tiny").replace("HUGE", "Huge").replace("\"SMALL\"", "\"small\""),
    ] {
        assert_eq!(load(variant), load(EXAMPLE));
    }
}

#[test]
fn a_mistake_gets_its_line_and_a_suggestion_and_costs_nothing_else() {
    for (mistake, message) in [
        ("thme = 'auto'", r#"2: unknown setting "thme". Did you mean "theme"?"#),
        ("theme = 'color-blind'", r#"2: unknown theme "color-blind". Did you mean "colour-blind"?"#),
        ("density = 'tight'", r#"2: unknown density "tight". Choose from: comfortable, compact."#),
        ("footer = [\n'model',\n'brnch']", r#"4: unknown footer item "brnch". Did you mean "branch"?"#),
        ("mouse = 'no'", r#"2: "mouse" should be true or false, without quotes."#),
        ("Vim = false", r#"2: "Vim" is already set as "vim". Remove one of them."#),
        ("[keys]\nfnid = 'f3'", r#"3: unknown command "fnid". Did you mean "find"?"#),
        ("[keys]\nnext-policy = 'ctl-f'", r#"3: unknown key "ctl-f". Write one key"#),
        ("[models]\nlarge = { effort = 'high' }", r#"3: "large" should be a model in quotes, or"#),
        ("[models]\ntheme = 'dark'", r#"3: unknown model size "theme". Choose from: small, standard, large. If you"#),
        ("\"\\u001b[2J\" = 1", r#"2: unknown setting "\u{1b}[2J"."#),
    ] {
        let (settings, problems) = load(format!("vim = true\n{mistake}"));
        assert_eq!(settings, Settings { vim: true, ..Settings::default() }, "{mistake}");
        assert!(problems.len() == 1 && problems[0].starts_with(&format!("config.toml:{message}")), "{problems:?}");
    }
}

#[test]
fn a_mistake_that_may_hide_a_limit_leaves_only_read_only() {
    for config in [
        "theme = dark",
        "policy = 'aks'",
        "policy = 3",
        "polcy = 'aks'",
        "policy = 'full-access'",
        "policy = 'ask'\nPolicy = 'auto'",
        "policy = 'auto'\nallowed_policies = ['ask']",
        "allowed_policies = []",
        "allowed_policies = ['ask', 'atuo']",
        "alowed_polices = ['ask']",
        "allow = ['ask']",
        "approval_policy = 'untrusted'",
        "sandbox_mode = 'workspace-write'",
        "[keys]\nallowed_policies = ['ask']",
        "[models]\npolicy = 'ask'",
        "[models.small]\nmodel = 'm'\npolicy = 'ask'",
        "[quire]\nallowed_policies = ['ask']",
        "[[quire]]\nallowed_policies = ['ask']",
        "[theme]\npolicy = 'ask'",
    ] {
        let (settings, problems) = load(config);
        assert!(is_read_only(&settings), "{config}");
        assert!(problems[0].ends_with("only the read-only policy is allowed."), "{problems:?}");
        assert!(problems[0].trim_start_matches("config.toml:").starts_with(char::is_numeric), "{problems:?}");
    }
}

#[test]
fn a_caller_with_no_commands_binds_nothing_and_still_sees_a_misplaced_limit() {
    let (_root, folders) = home_with(EXAMPLE);
    let (settings, problems) = Settings::load(&folders, &[]);
    assert!(settings.keys.is_empty() && problems.is_empty());
    let (_root, folders) = home_with("[keys]\nallowed_policies = ['ask']");
    assert!(is_read_only(&Settings::load(&folders, &[]).0));
}

#[test]
fn a_file_that_cannot_be_read_leaves_only_read_only() {
    for (bytes, cause) in [(b"\xff\xfev\0i\0m\0".to_vec(), "Save it as UTF-8"), (vec![b'#'; 17 << 20], "16 MiB")] {
        let (settings, problems) = load(bytes);
        assert!(is_read_only(&settings) && problems[0].contains(cause), "{problems:?}");
    }
    let (_root, folders) = home_with("");
    fs::remove_file(folders.config_file()).unwrap();
    symlink("unmounted/config.toml", folders.config_file()).unwrap();
    assert!(is_read_only(&Settings::load(&folders, COMMANDS).0));
}

#[test]
fn sizes_resolve_and_other_names_pass_through() {
    let (settings, _) = load(EXAMPLE);
    assert_eq!(settings.resolve_model("Large").unwrap().effort.as_deref(), Some("high"));
    assert_eq!(settings.resolve_model("Other-3"), Ok(ModelChoice { model: "Other-3".into(), effort: None }));
    assert_eq!(
        settings.resolve_model("standard").unwrap_err().to_string(),
        r#"the model size "standard" is not set. Add `standard = "MODEL"` under [models] in config.toml"#
    );
    assert_eq!(settings.sizes().iter().map(|(size, _)| *size).collect::<Vec<_>>(), ["small", "large"]);
}

#[test]
fn saving_changes_only_the_one_setting() {
    for (before, key, after) in [
        ("# Mine\nTheme  = 'dark' # easy\n", "theme", "# Mine\nTheme  = \"new\" # easy\n"),
        ("# Mine\r\nvim = true\r\n", "theme", "# Mine\r\nvim = true\r\ntheme = \"new\"\r\n"),
        ("# Only a comment", "theme", "# Only a comment\ntheme = \"new\"\n"),
        ("vim = true\n\n[keys]\nquit = []\n", "theme", "vim = true\ntheme = \"new\"\n\n[keys]\nquit = []\n"),
        ("vim = true\n", "models.small", "vim = true\n\n[models]\nsmall = \"new\"\n"),
    ] {
        let (_root, folders) = home_with(before);
        save_setting(&folders, key, "new".into()).unwrap();
        assert_eq!(fs::read_to_string(folders.config_file()).unwrap(), after);
    }
}

#[test]
fn saving_creates_the_file_and_follows_a_link() {
    let root = tempfile::tempdir().unwrap();
    let folders = Folders::under(root.path());
    save_setting(&folders, "vim", true.into()).unwrap();

    let target = root.path().join("dotfile.toml");
    fs::rename(folders.config_file(), &target).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("../dotfile.toml", folders.config_file()).unwrap();
    save_setting(&folders, "mouse", false.into()).unwrap();
    assert!(folders.config_file().is_symlink());
    assert_eq!(fs::read_to_string(&target).unwrap(), "vim = true\nmouse = false\n");
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn saving_refuses_a_broken_or_read_only_file() {
    for (config, mode, cause) in [("vim = = true", 0o600, "not valid TOML"), ("vim = true", 0o400, "read-only")] {
        let (_root, folders) = home_with(config);
        fs::set_permissions(folders.config_file(), fs::Permissions::from_mode(mode)).unwrap();
        assert!(save_setting(&folders, "vim", false.into()).unwrap_err().message.contains(cause));
        assert_eq!(fs::read_to_string(folders.config_file()).unwrap(), config);
    }
}
