//! The programs on the safe list, and the arguments with which each only reads, in its GNU and its BSD form.

use super::script::{Command, Word};

/// `cd` is left out because it would change which repository's config git reads.
pub const SAFE_PROGRAMS: &[&str] = &[
    "cat", "cut", "echo", "find", "git", "grep", "head", "ls", "nl", "pwd", "rg", "sed", "sort", "tail", "tr", "true",
    "uniq", "wc",
];

/// The sandbox has its own copies of these. The real ones hold the user's keystrokes and other processes' secrets.
const KERNEL_FOLDERS: [&str; 3] = ["dev", "proc", "sys"];

pub fn only_reads(Command { program, arguments }: &Command) -> bool {
    SAFE_PROGRAMS.contains(&program.as_str())
        && !arguments.iter().any(may_name_kernel_folder)
        && match program.as_str() {
            // No option or operand of these writes or runs anything.
            "cat" | "cut" | "echo" | "grep" | "head" | "ls" | "nl" | "pwd" | "tail" | "tr" | "true" | "wc" => true,
            "find" => arguments.iter().all(|word| is_operand(word) || is_find_test(word)),
            "git" => git_only_reads(arguments),
            "rg" => RG.allow(arguments),
            "sed" => sed_only_prints(arguments),
            "sort" => SORT.allow(arguments),
            "uniq" => uniq_has_no_output_file(arguments),
            _ => false,
        }
}

/// Judged by spelling alone, so any path that climbs out of its folder counts.
fn may_name_kernel_folder(word: &Word) -> bool {
    let is_wild = |part: &str| word.glob_at.is_some() && part.contains(['*', '?', '^']);
    let is_kernel_folder = |part: &str| KERNEL_FOLDERS.iter().any(|folder| folder.eq_ignore_ascii_case(part));
    let climbs = word.text.split('/').any(|part| part == ".." || part.starts_with('.') && part != "." && is_wild(part));
    // A path may be joined to its option, as in `-f/proc/x`.
    let is_option = word.text.starts_with('-');
    let from_root = word.text.split_once('/').filter(|(before, _)| before.is_empty() || is_option);
    climbs
        || from_root.is_some_and(|(before, path)| {
            let top = path.split('/').find(|part| !matches!(*part, "" | "."));
            before.ends_with("..") || top.map_or(!is_option, |top| is_kernel_folder(top) || is_wild(top))
        })
}

/// A leading wildcard could match a file named like an option.
fn is_operand(word: &Word) -> bool {
    !word.text.starts_with('-') && word.glob_at != Some(0)
}

fn literal(word: &Word) -> Option<&str> {
    word.glob_at.is_none().then_some(&word.text)
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// The harmless options of a program that also has harmful ones.
struct Options {
    short: &'static str,
    /// The rest of the word is the value of these.
    short_with_value: &'static str,
    /// Only in full, since an abbreviation may stand for another option.
    long: &'static str,
}

impl Options {
    /// Any word that looks like an option must be listed, also as a value or after `--`. Then nothing depends on
    /// agreeing with the program about which words are values.
    fn allow(&self, arguments: &[Word]) -> bool {
        arguments.iter().all(|word| is_operand(word) || matches!(literal(word), Some("-" | "--")) || self.lists(word))
    }

    fn lists(&self, word: &Word) -> bool {
        let Some(option) = literal(word).and_then(|text| text.strip_prefix('-')) else { return false };
        match option.strip_prefix('-') {
            Some(long) => is_listed(self.long, long.split_once('=').map_or(long, |(name, _)| name)),
            None => match option.chars().find(|&letter| !self.short.contains(letter)) {
                Some(letter) => self.short_with_value.contains(letter),
                None => !option.is_empty(),
            },
        }
    }
}

/// Not `--pre`, `--hostname-bin` or `-z`, which run programs.
const RG: Options = Options {
    short: "acFHhIiLlNnoPpqSsUuvwx0.",
    short_with_value: "ABCdegMmTt",
    long: "after-context before-context case-sensitive color column context count count-matches files \
           files-with-matches files-without-match fixed-strings follow glob heading hidden iglob ignore-case \
           invert-match json line-number line-regexp max-columns max-count max-depth multiline no-filename no-heading \
           no-ignore no-line-number no-messages null only-matching pcre2 quiet regexp smart-case sort stats text trim \
           type type-not vimgrep with-filename word-regexp",
};

/// Not `-o` or `-T`, which write, or `--compress-program`.
const SORT: Options = Options {
    short: "bdfghiMnrsuVz",
    short_with_value: "kt",
    long: "field-separator human-numeric-sort ignore-case key numeric-sort reverse stable unique version-sort",
};

const UNIQ: Options = Options { short: "cdiu", short_with_value: "", long: "count ignore-case repeated unique" };

/// A second operand is written to, and BSD takes any word after the first operand for one.
fn uniq_has_no_output_file(arguments: &[Word]) -> bool {
    arguments.split_last().is_none_or(|(last, options)| {
        options.iter().all(|word| UNIQ.lists(word)) && (UNIQ.lists(last) || is_operand(last) && literal(last).is_some())
    })
}

/// Only `sed -n '1,20p;40,$p' FILE...`. Other scripts can write files and run commands.
fn sed_only_prints(arguments: &[Word]) -> bool {
    let [quiet, script, files @ ..] = arguments else { return false };
    let prints_lines = |command: &str| {
        let range = command.trim_matches(' ').strip_suffix('p');
        range.is_some_and(|range| range.splitn(2, ',').all(|line| line == "$" || is_number(line)))
    };
    literal(quiet) == Some("-n")
        && literal(script).is_some_and(|script| script.split(';').all(prints_lines))
        && files.iter().all(is_operand)
}

/// Not `-delete`, the `-exec` and `-ok` family, or `-fls` and the `-fprint` family.
const FIND_TESTS: &str = "L a and depth empty executable false iname ipath iregex ls maxdepth mindepth mmin mtime name \
                          newer not o or path perm print print0 printf prune quit regex size true type xdev";

fn is_find_test(word: &Word) -> bool {
    // A signed amount, as in `-size -10k`.
    let is_amount = |name: &str| name.starts_with(|c: char| c.is_ascii_digit());
    let name = literal(word).and_then(|text| text.strip_prefix('-'));
    name.is_some_and(|name| is_listed(FIND_TESTS, name) || is_amount(name))
}

const GIT_STATUS: Options =
    Options { short: "bsz", short_with_value: "u", long: "branch ignored long porcelain short untracked-files" };

/// Not `--output`, which writes, or `--ext-diff`, `--textconv` and `--show-signature`, which run programs.
const GIT_HISTORY: Options = Options {
    short: "bipswz0123456789",
    short_with_value: "GLMnSU",
    long: "abbrev-commit after all author before cached check color date decorate diff-filter exit-code first-parent \
           follow format graph grep ignore-all-space max-count merges name-only name-status no-color no-ext-diff \
           no-merges no-patch no-renames numstat oneline patch pretty quiet reverse shortstat since staged stat \
           summary unified until word-diff",
};

const GIT_BRANCH: Options = Options { short: "arv", short_with_value: "", long: "all list remotes show-current" };

const GIT_LS_FILES: Options =
    Options { short: "cdmosz", short_with_value: "", long: "cached deleted exclude-standard modified others stage" };

const GIT_REV_PARSE: Options =
    Options { short: "", short_with_value: "", long: "abbrev-ref is-inside-work-tree short show-toplevel verify" };

/// Options before the subcommand, such as `-c`, `-C` and `--git-dir`, could choose a config that names a program.
fn git_only_reads(arguments: &[Word]) -> bool {
    let [first, rest @ ..] = arguments else { return false };
    // The `%G` placeholders of a format run gpg.
    let may_check_signatures = |word: &Word| word.text.contains('%') && word.text.contains('G');
    match literal(first) {
        Some("--no-pager") => git_only_reads(rest),
        Some("status") => GIT_STATUS.allow(rest),
        Some("diff" | "log" | "show") => GIT_HISTORY.allow(rest) && !rest.iter().any(may_check_signatures),
        // An operand would make a branch.
        Some("branch") => rest.iter().all(|word| GIT_BRANCH.lists(word)),
        Some("ls-files") => GIT_LS_FILES.allow(rest),
        Some("rev-parse") => GIT_REV_PARSE.allow(rest),
        _ => false,
    }
}
