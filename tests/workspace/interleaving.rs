//! Agent edits, user edits, rewinds and undos in any order never lose a byte that the user wrote.
//!
//! Every line that the user writes is unique. The agent may destroy such lines, but Quire may not: a rewind or an undo
//! must keep each one that is on disk, unless it goes back to a moment when the agent had destroyed it.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::fixture::*;

const PATHS: [&str; 4] = ["a", "b", "folder/c", "folder/deep/d"];

#[derive(Clone, Debug)]
enum Event {
    Turn(Vec<Edit>),
    UserEdit(Edit),
    Rewind { turns: usize, keeps_conversation: bool },
    Undo,
}

#[derive(Clone, Copy, Debug)]
struct Edit {
    file: usize,
    line: usize,
    kind: EditKind,
}

#[derive(Clone, Copy, Debug)]
enum EditKind {
    Insert,
    Replace,
    DeleteLine,
    DeleteFile,
    Rename,
    ToggleRunBit,
}

fn event() -> impl Strategy<Value = Event> {
    use EditKind::*;
    let kind = prop::sample::select(vec![
        Insert,
        Insert,
        Insert,
        Replace,
        Replace,
        DeleteLine,
        DeleteFile,
        Rename,
        ToggleRunBit,
    ]);
    let edit = (0..PATHS.len(), 0..100usize, kind).prop_map(|(file, line, kind)| Edit { file, line, kind });
    prop_oneof![
        4 => prop::collection::vec(edit.clone(), 1..4).prop_map(Event::Turn),
        4 => edit.prop_map(Event::UserEdit),
        3 => (1..4usize, any::<bool>()).prop_map(|(turns, keeps_conversation)| Event::Rewind { turns, keeps_conversation }),
        2 => Just(Event::Undo),
    ]
}

/// A turn, or a rewind, with the files on both sides of it.
#[derive(Clone)]
struct Past {
    id: String,
    before: Files,
    after: Files,
}

struct Model {
    project: Project,
    turns: Vec<Past>,
    /// Each with the conversation as it was before.
    rewinds: Vec<(Past, Vec<Past>)>,
    count: usize,
}

impl Model {
    fn new() -> Self {
        let project = Project::folder();
        for path in &PATHS[..3] {
            project.write(path, (0..10).map(|line| format!("user {path} {line}\n")).collect::<String>());
        }
        Self { project, turns: Vec::new(), rewinds: Vec::new(), count: 0 }
    }

    fn run(&mut self, event: &Event) {
        let before = self.project.files();
        match event {
            Event::UserEdit(edit) => self.edit("user", *edit),
            Event::Turn(edits) => {
                let id = format!("turn {}", self.count);
                self.project.begin(&id);
                edits.iter().for_each(|edit| self.edit("agent", *edit));
                self.project.checkpoints.end_turn(THREAD, &id).unwrap();
                self.turns.push(Past { id, before, after: self.project.files() });
            }
            Event::Rewind { turns, keeps_conversation } => self.rewind(before, *turns, *keeps_conversation),
            Event::Undo => self.undo(&before),
        }
    }

    fn rewind(&mut self, before: Files, turns: usize, keeps_conversation: bool) {
        let kept = self.turns.len().saturating_sub(turns);
        let rewound = &self.turns[kept..];
        let plan = self.project.rewind(&rewound.iter().map(|turn| turn.id.as_str()).collect::<Vec<_>>());
        let after = self.project.files();
        assert_keeps(&user_lines(&before), &after);

        let is_unbroken = rewound.windows(2).all(|pair| pair[0].after == pair[1].before);
        if is_unbroken && rewound.last().is_some_and(|last| last.after == before) {
            assert_eq!(after, rewound[0].before, "with no other edits, a rewind is exact");
        }
        for path in PATHS.map(std::path::Path::new) {
            match plan.files.iter().find(|file| file.path == path && file.included) {
                Some(file) => assert_eq!(after.get(path), file.restored.as_ref(), "the preview is true"),
                None => assert_eq!(after.get(path), before.get(path), "nothing else is touched"),
            }
        }
        self.rewinds.push((Past { id: String::new(), before, after }, self.turns.clone()));
        if !keeps_conversation {
            self.turns.truncate(kept);
        }
    }

    fn undo(&mut self, before: &Files) {
        let Some((rewind, turns)) = self.rewinds.pop() else { return };
        self.project.undo();
        let after = self.project.files();
        let brought_back = &user_lines(&rewind.after) - &user_lines(&rewind.before);
        assert_keeps(&(&user_lines(before) - &brought_back), &after);
        if *before == rewind.after {
            assert_eq!(after, rewind.before, "with no other edits, an undo is exact");
        }
        self.turns = turns;
    }

    fn edit(&mut self, author: &str, Edit { file, line, kind }: Edit) {
        self.count += 1;
        let (project, path) = (&self.project, PATHS[file]);
        let new = format!("{author} {}{}\n", self.count, if line % 3 == 0 { "\r" } else { "" });
        if !project.has(path) {
            return project.write(path, new);
        }
        let text = project.read(path);
        let mut lines: Vec<_> = text.split_inclusive('\n').collect();
        let at = line % (lines.len() + 1);
        let next = (at + 1).min(lines.len());
        match kind {
            EditKind::Insert => lines.insert(at, &new),
            EditKind::Replace => drop(lines.splice(at..next, [new.as_str()])),
            EditKind::DeleteLine => drop(lines.drain(at..next)),
            EditKind::DeleteFile => return project.remove(path),
            EditKind::ToggleRunBit => return project.chmod(path, project.mode(path) ^ 0o100),
            EditKind::Rename => {
                std::fs::create_dir_all(project.root.join("folder/deep")).unwrap();
                return project.rename(path, PATHS[line % PATHS.len()]);
            }
        }
        project.write(path, lines.concat());
    }
}

fn user_lines(files: &Files) -> BTreeSet<String> {
    let texts = files.values().map(|content| str::from_utf8(&content.bytes).unwrap());
    texts
        .flat_map(|text| text.split_inclusive('\n'))
        .filter(|line| line.starts_with("user"))
        .map(str::to_owned)
        .collect()
}

fn assert_keeps(lines: &BTreeSet<String>, files: &Files) {
    assert_eq!(lines - &user_lines(files), BTreeSet::new(), "lines of the user's were lost");
}

proptest! {
    // `PROPTEST_CASES` raises the count for a longer run.
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_byte_that_the_user_wrote_is_lost(events in prop::collection::vec(event(), 4..20)) {
        let mut model = Model::new();
        events.iter().for_each(|event| model.run(event));
    }
}
