use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

const PASSING: &[&str] = &[
    "ls",
    "ls -la src",
    "ls *.rs",
    "pwd",
    "true",
    "echo 'a > b; $(c) `d`'",
    r#"echo "costs \$5""#,
    "cat README.md /etc/hosts /home/me/dev/notes",
    r"cat my\ file 'naïve 名前' naïve.txt",
    "head -n 20 a | tail -5",
    "wc -l src/*.rs | sort -rn | head",
    "grep -rn --include=*.rs todo .",
    r#"grep "end$" a"#,
    r#"rg -n "fn main\(" src"#,
    "rg --files -g '*.rs' --glob='!target'",
    "rg -nC3 -tpy x src/*.py",
    r"find . -maxdepth 2 \( -name '*.rs' -o -type d \) ! -path './.git/*' -mtime -1 -print",
    "sed -n '1,20p' a.rs",
    "sed -n '5p; 40,$p' a.rs",
    "nl -ba a.rs | sed -n 10,20p",
    "cut -d: -f1 a | tr a-z A-Z | sort -t, -k2 -u | uniq -c",
    "uniq -c names",
    "git status --short --branch",
    "git --no-pager log --oneline -5 main..HEAD",
    "git log -n 3 --format='%h %s' -- src",
    "git diff --stat HEAD~2 HEAD^",
    "git show HEAD:src/main.rs",
    "git branch --show-current",
    "git branch -avv",
    "git ls-files | wc -l",
    "git rev-parse --show-toplevel",
    "pwd && ls; cat a || true",
    "pwd\nls |\n  wc -l",
];

fn sent(script: &str) -> String {
    shlex::try_join(["/bin/bash", "-lc", script]).unwrap()
}

#[track_caller]
fn all_ask(scripts: &[&str]) {
    let passing: Vec<_> = scripts.iter().filter(|script| is_plainly_read_only(&sent(script))).collect();
    assert!(passing.is_empty(), "these pass: {passing:?}");
}

#[test]
fn reading_passes() {
    let asking: Vec<_> = PASSING.iter().filter(|script| !is_plainly_read_only(&sent(script))).collect();
    assert!(asking.is_empty(), "these ask: {asking:?}");
}

#[test]
fn every_listed_program_has_a_passing_use() {
    let commands = PASSING.iter().flat_map(|script| script::parse(script).unwrap());
    let used: std::collections::BTreeSet<_> = commands.map(|command| command.program).collect();
    assert_eq!(Vec::from_iter(used), SAFE_PROGRAMS);
}

#[test]
fn the_quoting_of_codex_is_read() {
    for command in [
        "/bin/bash -lc ls",
        "/bin/bash -c 'ls -a'",
        "/usr/bin/sh -lc 'ls -b'",
        "/bin/zsh -lc ls",
        r#"/bin/bash -lc "sed -n '1,20p' a.rs""#,
        r#"/bin/bash -lc "grep 'a"'$'"' \"b c\" && echo 'it"'!'"' "'^x'"#,
        "/bin/bash -lc \"rg 'a\\\\.b' \\\"x\\\"\npwd\"",
    ] {
        assert!(is_plainly_read_only(command), "{command}");
    }
}

#[test]
fn only_a_system_shell_is_a_wrapper() {
    for command in [
        "",
        "ls",
        "bash -lc ls",
        "./bash -lc ls",
        "/tmp/bin/bash -lc ls",
        "/bin/../tmp/bash -lc ls",
        "/usr/bin/fish -c ls",
        "/bin/bash -ic ls",
        "/bin/bash -lc ls extra",
        "/bin/bash -lc 'ls",
        "/bin/bash ls",
    ] {
        assert!(!is_plainly_read_only(command), "{command}");
    }
}

#[test]
fn other_programs_ask() {
    all_ask(&["", " ", "rm a", "./ls", "/bin/ls", "l?", "'ls'", r"\ls", "env ls", "cd src && ls", "bash -c ls"]);
    all_ask(&["ls; rm a", "ls && rm a", "ls || rm a", "ls | sh", "ls\nrm a", "ls | xargs rm", "cat a | tee b"]);
}

#[test]
fn other_syntax_asks() {
    all_ask(&["ls > a", "ls >> a", "ls 2>/dev/null", "ls 2>&1", "cat < a", "cat <<E\nx\nE", "cat <<< a", "> a ls"]);
    all_ask(&["echo $(id)", "echo `id`", "echo \"$(id)\"", "echo \"`id`\"", "cat <(id)", "echo a``b", "cat =(id)"]);
    all_ask(&["echo $A", "echo \"${A}\"", "echo $((1))", "echo $[1]", "echo $'a'", "echo $\"a\"", "echo {a,b}"]);
    all_ask(&["ls ~", "ls ~/a", "ls a=~/b", "ls =ls", "ls [a]", "ls *(e:id:)", "A=b ls", "A=b", "PATH=.; ls"]);
    all_ask(&["ls &", "ls & ls", "ls |& cat", "(ls)", "{ ls; }", "! ls", "ls() { id; }; ls", "if ls; then ls; fi"]);
    all_ask(&["ls # note", "ls 'a", "ls &&", "ls ;; ls"]);
}

#[test]
fn text_that_the_grammar_and_a_shell_split_differently_asks() {
    all_ask(&["find . -dele\\\nte", "find . \"-dele\\\nte\"", "ls\rrm a", "ls\u{a0}a", "ls \\ # ; rm a", "ls a#;rm a"]);
    all_ask(&["ls\n\\rm a", "ls \n\\\nrm a", "ls a\n\\;", "ls 'a'\n\\rm", "ls == a;rm b", "ls =~ a|sh"]);
}

#[test]
fn options_that_write_or_run_ask() {
    all_ask(&["find . -delete", r"find . -exec rm '{}' \;", "find . -fprint a", "find . -fls a", "find . -okdir a"]);
    all_ask(&["find . -de'le'te", r"find . \-delete", "find . \"-delete\"", "find . ''-delete"]);
    all_ask(&["rg --pre ./x a", "rg --pre=./x a", "rg -z a", "rg -nz a", "rg --hostname-bin=x a", "rg -e -- --pre=x"]);
    all_ask(&["sort -o a b", "sort -ro a b", "sort -oa b", "sort --out=a b", "sort --compress-prog=x", "sort -T a"]);
    all_ask(&["sed -i s/a/b/ c", "sed -n 1p -i a", "sed -ni 1p a", "sed -n '1w a' b", "sed -n '1p;e id'", "sed 1p"]);
    all_ask(&["sed -n '1p\nw p' a", "sed -n -f p a", "sed -n 1p a -e 'w b'"]);
    all_ask(&["uniq a b", "uniq - b", "uniq -c a b", "uniq a -c", "uniq -- -c -d", "uniq a*"]);
}

#[test]
fn globs_that_could_become_options_ask() {
    all_ask(&["find *", "find . -name *.rs", "find . -dele?e", "rg a *", "rg a ''*", "rg a -*", "sort ?o", "sort ^a"]);
    all_ask(&["sed -n 1p *", "git diff *", "git log --stat*"]);
}

#[test]
fn git_asks_unless_it_reads_the_repository_at_hand() {
    all_ask(&["git", "git push", "git checkout .", "git stash", "git config a b", "git st", "git grep -O a"]);
    all_ask(&["git -c core.pager=x log", "git -C sub status", "git --git-dir=x log", "git -p log", "git log --help"]);
    all_ask(&["git diff --output=a", "git log --outp=a", "git diff --ext-diff", "git show --textconv"]);
    all_ask(&["git log --show-signature", "git log '--format=%G?'", "git log '--format=%+GS'"]);
    all_ask(&["git branch new", "git branch -D old", "git branch -v new", "git branch --unset-upstream"]);
    assert!(runs_git(&sent("pwd && git status | head")));
    assert!(!runs_git(&sent("rg git")));
}

#[test]
fn what_the_sandbox_hides_asks() {
    all_ask(&[
        "cat /proc/1/environ",
        "cat //./dev/tty",
        "cat /pro?/1/environ",
        "grep -r a /",
        "grep -f/proc/1/environ",
    ]);
    all_ask(&["cat ../../proc/1/environ", "cat /tmp/../dev/tty", "cat /DEV/tty", "cat .?/a", "grep -f../a b"]);
}

#[test]
fn a_command_past_the_limit_asks() {
    let list = |commands| sent(&vec!["ls"; commands].join("&&"));
    assert!(is_plainly_read_only(&list(MAX_COMMAND_BYTES / 4 - 4)));
    assert!(!is_plainly_read_only(&list(MAX_COMMAND_BYTES / 4)));
}

#[test]
fn input_that_strains_the_parser_asks() {
    all_ask(&["echo {\u{10ffff}", "echo {1..\u{10ffff}}", "echo \u{10ffff}>a", &"(".repeat(4_000)]);
    for length in (1..40).chain(990..1_030) {
        all_ask(&[&format!("cat <<{} ", "E".repeat(length)).repeat(3_000 / (length + 7))]);
    }
}

fn shell_soup() -> impl Strategy<Value = String> {
    let piece =
        prop_oneof![select(PASSING).prop_map(str::to_owned), "[ \n'\"\\\\$`(){}<>|&;#*=~!\\[\\]a1-]{1,4}", "[^\0]",];
    prop::collection::vec(piece, 0..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_redirect_or_substitution_makes_any_passing_command_ask(
        script in prop_oneof![select(PASSING).prop_map(str::to_owned), shell_soup()],
        addition in select(&[" > a", ">>a", " 2>a", " <a", " $(id)", "`id`", " \"$(id)\"", " <(id)", "; rm a"][..]),
    ) {
        if is_plainly_read_only(&sent(&script)) {
            prop_assert!(!is_plainly_read_only(&sent(&(script + addition))));
        }
    }

    #[test]
    fn a_passing_command_has_the_words_that_shlex_finds(arguments in "[ a1'\"\\\\$=~!-]{0,9}") {
        if let Some([command]) = script::parse(&format!("echo {arguments}")).as_deref() {
            let words = command.arguments.iter().map(|word| word.text.clone()).collect();
            prop_assert_eq!(Some(words), shlex::split(&arguments));
        }
    }

    #[test]
    fn text_with_no_wrapper_asks(command in shell_soup()) {
        prop_assert!(!is_plainly_read_only(&command));
    }
}
