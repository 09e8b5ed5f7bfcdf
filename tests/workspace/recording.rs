//! What a checkpoint holds, and what it leaves untouched.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use quire::workspace::limits::{MAX_FILE_BYTES, MAX_TREE_BYTES};
use quire::workspace::*;

use crate::fixture::*;

#[test]
fn bytes_come_back_exactly_whatever_the_attributes_say() {
    for project in [Project::folder(), Project::repository()] {
        project.write(".gitattributes", "* text eol=lf ident\n*.txt working-tree-encoding=UTF-16\n");
        project.write("crlf.txt", "one\r\ntwo\n$Id: x $\r");
        project.write("binary", (0..=255).collect::<Vec<u8>>());
        project.write("empty", "");
        project.write("script", "#!/bin/sh\n");
        project.chmod("script", 0o755);
        project.link("link", "no/such/file");
        odd_names().into_iter().for_each(|name| project.write(name, "odd"));
        let before = project.files();
        project.turn("1", || before.keys().for_each(|path| fs::remove_file(project.root.join(path)).unwrap()));

        project.rewind(&["1"]);
        assert_eq!(project.files(), before);
        project.undo();
        assert_eq!(project.files(), Files::new());
    }
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let project = Project::folder();
    project.write("file", "00");
    let time = project.root.join("file").metadata().unwrap().modified().unwrap();
    let mut last = project.checkpoints.snapshot().unwrap();
    for number in 10..40 {
        project.write("file", number.to_string());
        fs::File::open(project.root.join("file")).unwrap().set_modified(time).unwrap();
        let next = project.checkpoints.snapshot().unwrap();
        assert!(!next.has_same_files(&last));
        assert!(next.has_same_files(&project.checkpoints.snapshot().unwrap()));
        last = next;
    }
}

#[test]
fn the_users_repository_is_neither_changed_nor_run() {
    let project = Project::repository();
    project.write(".gitattributes", "filtered filter=trap diff=trap\n");
    project.write("filtered", "one\n");
    project.write("file", "one\n");
    project.commit("first");
    project.write("file", "stashed\n");
    project.git("stash");
    project.write("file", "staged\n");
    project.git("add file");
    let sprung = project.scratch.join("sprung");
    for hook in ["trap", "post-index-change", "reference-transaction", "post-checkout", "pre-auto-gc"] {
        project.write(format!(".git/hooks/{hook}"), format!("#!/bin/sh\ntouch '{}'\n", sprung.display()));
        project.chmod(&format!(".git/hooks/{hook}"), 0o755);
    }
    for key in ["core.fsmonitor", "filter.trap.clean", "filter.trap.smudge", "diff.external", "diff.trap.textconv"] {
        project.git(&format!("config {key} .git/hooks/trap"));
    }
    project.git("config filter.trap.required true");
    let before = files(&project.root.join(".git"));

    project.turn("1", || project.write("filtered", "two\n"));
    assert!(has_uncommitted_edits(&project.root).unwrap());
    let uncommitted = project.checkpoints.review(&Scope::Uncommitted).unwrap();
    assert_eq!(statuses(&uncommitted), [("file", FileStatus::Modified)]);
    assert_eq!(reasons(&uncommitted.not_covered), [("filtered", NotCovered::Filtered)]);
    assert!(!project.review(&["1"]).patch().unwrap().is_empty());
    project.rewind(&["1"]);

    assert_eq!(project.read("filtered"), "one\n");
    assert_eq!(files(&project.root.join(".git")), before);
    assert!(!sprung.exists());
}

#[test]
fn ignore_rules_hold_except_for_tracked_files() {
    let Some(project) = Project::of_parent() else {
        let project = Project::repository();
        let (config, ignore) = (project.scratch.join("config"), project.scratch.join("ignore"));
        fs::write(&ignore, "global\n").unwrap();
        fs::write(&config, format!("[core]\nexcludesFile = {}\n", ignore.display())).unwrap();
        // A hook that starts Quire passes such variables on.
        return assert_passes(project.run_again().env("GIT_CONFIG_GLOBAL", config).env("GIT_DIR", "/nowhere"));
    };
    let git = |words: &str| project.git(&format!("--git-dir=.git {words}"));
    project.write(".gitignore", "*.log\n");
    project.write(".git/info/exclude", "excluded\n");
    project.write("tracked.log", "old");
    git("add -f tracked.log");
    project.turn("1", || {
        ["tracked.log", "a.log", "excluded", "global", "plain"].iter().for_each(|name| project.write(name, name))
    });
    assert_eq!(
        statuses(&project.review(&["1"])),
        [("plain", FileStatus::Added), ("tracked.log", FileStatus::Modified)]
    );

    let folder = Project::folder();
    folder.write(".gitignore", "*.log\n");
    folder.turn("1", || ["a.log", "global", "plain"].iter().for_each(|name| folder.write(name, name)));
    assert_eq!(statuses(&folder.review(&["1"])), [("plain", FileStatus::Added)]);
}

#[test]
fn submodules_and_nested_repositories_are_covered_by_their_own_rules() {
    let (project, library) = (Project::repository(), Project::repository());
    library.write("file", "library");
    library.commit("first");
    project.git(&format!("submodule add {} module", library.root.display()));
    project.write("deep/nested/.gitignore", "ignored\n");
    git(&project.root.join("deep/nested"), "init");
    project.turn("1", || {
        project.write("module/file", "edited");
        project.write("deep/nested/new", "new");
        project.write("deep/nested/ignored", "ignored");
    });

    let plan = project.rewind(&["1"]);
    assert_eq!(actions(&plan), [("deep/nested/new", Action::Delete), ("module/file", Action::Restore)]);
    assert_eq!(reasons(&plan.not_restorable), [("deep/nested/ignored", NotCovered::Ignored)]);
    assert_eq!(project.read("module/file"), "library");
}

#[test]
fn a_nested_repository_that_git_cannot_list_is_named() {
    let project = Project::repository();
    project.write("nested/file", "old");
    git(&project.root.join("nested"), "init");
    project.write("nested/.git/index", "damaged");
    project.turn("1", || project.write("nested/file", "new"));
    assert_eq!(reasons(&project.plan(&["1"]).not_restorable), [("nested", NotCovered::UnlistedRepository)]);
}

#[test]
fn a_thread_in_a_subfolder_covers_the_whole_repository() {
    let project = Project::repository();
    project.write("inner/file", "old");
    let inner = Checkpoints::new(&project.scratch.join("state"), &project.root.join("inner"));
    inner.begin_turn(THREAD, "1", &inner.snapshot().unwrap()).unwrap();
    project.write("top", "new");
    inner.end_turn(THREAD, "1").unwrap();
    assert_eq!(inner.root().unwrap(), project.root);
    assert_eq!(statuses(&project.review(&["1"])), [("top", FileStatus::Added)]);
}

#[test]
fn a_file_past_the_limit_is_named_and_never_touched() {
    let project = Project::folder();
    project.write("grows", "small");
    project.write_sparse("shrinks", MAX_FILE_BYTES + 1);
    project.write_sparse("stays", MAX_FILE_BYTES + 1);
    project.turn("1", || {
        project.write_sparse("grows", MAX_FILE_BYTES + 1);
        project.write("shrinks", "small");
    });
    assert_eq!(statuses(&project.review(&["1"])), [("grows", FileStatus::TooLarge), ("shrinks", FileStatus::TooLarge)]);
    let plan = project.plan(&["1"]);
    assert_eq!(actions(&plan), []);
    assert_eq!(reasons(&plan.not_restorable), [("grows", NotCovered::TooLarge), ("shrinks", NotCovered::TooLarge)]);
}

#[test]
fn a_tree_past_the_limit_is_refused_before_anything_is_copied() {
    let project = Project::folder();
    (0..=MAX_TREE_BYTES / MAX_FILE_BYTES).for_each(|number| project.write_sparse(&number.to_string(), MAX_FILE_BYTES));
    let error = project.checkpoints.snapshot().unwrap_err();
    assert!(matches!(error, CheckpointError::TooLarge { excess: Excess::Bytes, .. }), "{error}");
    assert_eq!(files(&project.store().join("objects")), Files::new());
}

#[test]
fn a_home_folder_is_refused_without_git_and_a_missing_git_is_named() {
    let Some(home) = Project::of_parent() else {
        let home = Project::folder();
        return assert_passes(home.run_again().env("HOME", &home.root).env("PATH", &home.root));
    };
    assert!(matches!(home.checkpoints.snapshot(), Err(CheckpointError::TooLarge { excess: Excess::HomeFolder, .. })));
    assert!(matches!(Project::folder().checkpoints.snapshot(), Err(CheckpointError::NoGit)));

    // The conversation can still be rewound.
    assert_eq!(home.rewind(&["1"]).unrecorded_turns, ["1"]);
    assert_eq!(home.undo(), Outcome::default());
}

#[test]
fn the_first_beginning_and_the_first_end_win() {
    let project = Project::folder();
    project.begin("1");
    project.write("agent", "a");
    project.begin("1");
    let ends: Vec<_> = std::thread::scope(|scope| {
        let clients = [(); 6].map(|()| scope.spawn(|| project.checkpoints.end_turn(THREAD, "1").unwrap()));
        clients.map(|client| client.join().unwrap()).into()
    });
    project.write("user", "u");
    let late = project.checkpoints.end_turn(THREAD, "1").unwrap();
    assert!(ends.iter().all(|end| *end == late));
    assert_eq!(statuses(&project.review(&["1"])), [("agent", FileStatus::Added)]);
}

#[test]
fn a_state_folder_inside_the_project_is_left_out() {
    let project = Project::folder();
    let checkpoints = Checkpoints::new(&project.root.join("local/state"), &project.root);
    project.write("file", "text");
    assert!(checkpoints.snapshot().unwrap().has_same_files(&checkpoints.snapshot().unwrap()));
}

#[test]
fn a_project_inside_the_state_folder_is_covered() {
    let mut project = Project::folder();
    project.checkpoints = Checkpoints::new(&project.scratch, &project.root);
    project.turn("1", || project.patch("1", "file", "text"));
    let plan = project.plan(&["1"]);
    assert!(plan.files[0].by_patch && plan.not_restorable.is_empty());
}

#[test]
fn the_store_is_private() {
    let project = Project::folder();
    project.turn("1", || project.write("file", "secret"));
    project.rewind(&["1"]);
    for path in files(&project.store()).keys().flat_map(|path| path.ancestors()) {
        let mode = project.store().join(path).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_store_from_a_newer_quire_is_left_alone() {
    let project = Project::folder();
    project.checkpoints.snapshot().unwrap();
    fs::write(project.store().join("format"), "2").unwrap();
    assert!(matches!(project.checkpoints.snapshot(), Err(CheckpointError::NewerFormat(_))));
}

#[test]
fn recording_goes_on_after_damage() {
    for damaged in ["files", "objects", "turns"] {
        let project = Project::folder();
        project.turn("0", || project.write("file", "old"));
        let damaged = project.store().join(damaged);
        let victims = if damaged.is_dir() {
            files(&damaged).keys().map(|path| damaged.join(path)).collect()
        } else {
            vec![damaged]
        };
        for victim in victims {
            fs::remove_file(&victim).unwrap();
            fs::write(victim, "damaged").unwrap();
        }
        project.turn("1", || project.write("file", "new"));
        project.rewind(&["1"]);
        assert_eq!(project.read("file"), "old");
    }
}
