//! Holds the modules to the import rules in docs/architecture.md.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Rule {
    imports: Vec<String>,
    does_io: bool,
}

/// The page's own table is the rule, so the two cannot drift apart.
fn rules() -> BTreeMap<String, Rule> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `(\w+)` \|[^|]*\|([^|]*)\| (yes|no) \|$").unwrap();
    let rule = |found: regex::Captures| {
        let imports = found[2].split(',').map(|name| name.trim().to_owned()).collect();
        (found[1].to_owned(), Rule { imports, does_io: &found[3] == "yes" })
    };
    row.captures_iter(&page).map(rule).collect()
}

/// Each source file's module, path, and text without its tests.
fn sources() -> Vec<(String, String, String)> {
    let source = Path::new(ROOT).join("src");
    let files = ignore::Walk::new(&source).flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file());
    let read = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&source).unwrap().to_str().unwrap().to_owned();
        let module = name.split_once('/').filter(|_| !name.contains("tests") && name.ends_with(".rs"))?.0.to_owned();
        let text = fs::read_to_string(&path).unwrap();
        Some((module, name, text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()))
    };
    files.filter_map(read).collect()
}

#[test]
fn a_module_imports_only_what_it_may() {
    let (rules, import) = (rules(), Regex::new(r"\bcrate::(\w+)").unwrap());
    for (module, file, text) in sources() {
        let rule = rules.get(&module).unwrap_or_else(|| panic!("the table lacks {module}"));
        let imported = import.captures_iter(&text).map(|found| found[1].to_owned());
        for other in imported.filter(|other| *other != module && rules.contains_key(other)) {
            assert!(rule.imports.iter().any(|name| *name == other || name == "any"), "{file} imports {other}");
        }
    }
}

#[test]
fn a_module_without_io_touches_no_file_process_or_socket() {
    let io = Regex::new(
        r"std::(fs|net|process|thread|env)\b|\b(tokio|rustix|rusqlite)::|\.(exists|canonicalize|is_dir|is_file)\(\)|\be?println!",
    );
    let (rules, io) = (rules(), io.unwrap());
    for (_, file, text) in sources().iter().filter(|(module, ..)| !rules[module].does_io) {
        assert_eq!(io.find(text).map(|found| found.as_str()), None, "{file}");
    }
}
