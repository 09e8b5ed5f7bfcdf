//! The rules in Codex's `*.rules` files that let something run unasked.
//!
//! The files are Starlark programs. Only a call that is a statement of its own can be taken out safely.

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::bytes::{Match, Regex};

use crate::codex::Machine;
use crate::jobs::Job;
use crate::workspace::repository_root;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r##"(?s-u)#[^\n]*|""".*?"""|'''.*?'''|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|[!-~]"##)
        .expect("it is valid")
});

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub file: PathBuf,
    /// The words that a command must start with, or the host that it may reach.
    pub allows: String,
    pub is_network: bool,
    /// The call as it is written.
    pub source: Vec<u8>,
    pub is_removable: bool,
}

/// The user's rules, and those of the project that holds this folder.
pub struct ReadRules(pub PathBuf);

impl Job for ReadRules {
    type Output = Result<Vec<Rule>>;

    fn run(self, machine: &Machine) -> Self::Output {
        let root = repository_root(&self.0).unwrap_or_else(|| self.0.clone());
        let project = self.0.ancestors().take_while(|folder| folder.starts_with(&root)).map(|it| it.join(".codex"));
        let folders = project.chain([machine.folders().codex_home.clone()]);
        let files = folders.flat_map(|folder| fs::read_dir(folder.join("rules"))).flatten().flatten();
        let mut files: Vec<_> =
            files.map(|it| it.path()).filter(|it| it.extension() == Some("rules".as_ref())).collect();
        files.sort();
        files.dedup();
        let mut rules = Vec::new();
        for file in files {
            let source = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            rules.extend(allowing_rules(&file, &source).into_iter().map(|(rule, _)| rule));
        }
        Ok(rules)
    }
}

pub struct RevokeRule(pub Rule);

impl Job for RevokeRule {
    type Output = Result<()>;

    fn run(self, _: &Machine) -> Self::Output {
        let Self(rule) = self;
        ensure!(rule.is_removable, "it is part of other code in {}, so edit that file", rule.file.display());
        let rewrite = || -> std::io::Result<()> {
            let file = rule.file.canonicalize()?;
            let mut replacement = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
            replacement.as_file().set_permissions(file.metadata()?.permissions())?;
            replacement.write_all(&without(&rule, fs::read(&file)?))?;
            replacement.as_file().sync_all()?;
            Ok(replacement.persist(file).map(drop)?)
        };
        rewrite().with_context(|| format!("cannot rewrite {}", rule.file.display()))
    }
}

/// Every other byte stays, a comment after the rule too.
fn without(rule: &Rule, mut source: Vec<u8>) -> Vec<u8> {
    for (_, place) in allowing_rules(&rule.file, &source).into_iter().rev().filter(|(found, _)| found == rule) {
        let line = rest_of_line(&source, place.end);
        source.drain(place.start..place.end + if line.trim_ascii().is_empty() { line.len() } else { 0 });
    }
    source
}

fn rest_of_line(source: &[u8], from: usize) -> &[u8] {
    source[from..].split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default()
}

fn allowing_rules(file: &Path, source: &[u8]) -> Vec<(Rule, Range<usize>)> {
    let tokens: Vec<Match> = TOKEN.find_iter(source).filter(|token| !token.as_bytes().starts_with(b"#")).collect();
    let (mut rules, mut depth) = (Vec::new(), 0);
    for (at, name) in tokens.iter().enumerate() {
        depth += nesting(name);
        let is_network = name.as_bytes() == b"network_rule";
        let is_called = tokens.get(at + 1).is_some_and(|next| next.as_bytes() == b"(");
        if !is_called || !is_network && name.as_bytes() != b"prefix_rule" {
            continue;
        }
        let call = value(&tokens[at + 1..]);
        let refuses = |it: &[Match]| ["prompt", "forbidden", "deny"].contains(&words(it).as_str());
        if argument(call, "decision").is_some_and(refuses) {
            continue;
        }
        let place = name.start()..call.last().map_or(name.end(), Match::end);
        let before = source[..place.start].strip_prefix("\u{feff}".as_bytes()).unwrap_or(&source[..place.start]);
        let stands_alone = before.last().is_none_or(|byte| *byte == b'\n')
            && rest_of_line(source, place.end).trim_ascii().first().is_none_or(|byte| *byte == b'#');
        let rule = Rule {
            file: file.to_owned(),
            allows: words(argument(call, if is_network { "host" } else { "pattern" }).unwrap_or(call)),
            is_network,
            source: source[place.clone()].to_vec(),
            is_removable: depth == 0 && stands_alone,
        };
        rules.push((rule, place));
    }
    rules
}

fn nesting(token: &Match) -> i32 {
    match token.as_bytes() {
        b"(" | b"[" | b"{" => 1,
        b")" | b"]" | b"}" => -1,
        _ => 0,
    }
}

/// The first token, and if that is a bracket, all up to its partner.
fn value<'a, 'h>(tokens: &'a [Match<'h>]) -> &'a [Match<'h>] {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += nesting(token);
        depth <= 0
    });
    last.map_or(tokens, |last| &tokens[..=last])
}

fn argument<'a, 'h>(call: &'a [Match<'h>], name: &str) -> Option<&'a [Match<'h>]> {
    let at = call.windows(2).position(|pair| pair[0].as_bytes() == name.as_bytes() && pair[1].as_bytes() == b"=")?;
    Some(value(&call[at + 2..]))
}

/// `["git", ["push", "pull"]]` as `git push|pull`.
fn words(tokens: &[Match]) -> String {
    let (mut words, mut depth) = (String::new(), 0);
    for token in tokens {
        depth += nesting(token);
        match String::from_utf8_lossy(token.as_bytes()).as_ref() {
            _ if nesting(token) != 0 => {}
            "," => words.push(if depth > 1 { '|' } else { ' ' }),
            word => words += &serde_json::from_str::<String>(word).unwrap_or_else(|_| word.trim_matches('\'').into()),
        }
    }
    words.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &[u8] = b"# prefix_rule(pattern=[\"old\"]) caf\xe9\r\n\
        prefix_rule(pattern=[\"rm\"], decision=\"forbidden\")\r\n\
        prefix_rule(\r\n  pattern = ['git', ['push', 'pull']],  # a ) in a comment\r\n  justification = \"a ) \\\" too\",\r\n)\r\n\
        for tool in ['a', 'b']:\r\n  prefix_rule(pattern=[tool], decision=\"allow\")\r\n\
        network_rule(host=\"example.invalid\", protocol=\"https\", decision=\"allow\") # kept";

    fn rules() -> Vec<Rule> {
        allowing_rules(Path::new("x.rules"), FILE).into_iter().map(|(rule, _)| rule).collect()
    }

    #[test]
    fn only_rules_that_allow_are_listed() {
        let listed: Vec<_> = rules().into_iter().map(|rule| (rule.allows, rule.is_removable)).collect();
        let expected = [("git push|pull", true), ("tool", false), ("example.invalid", true)];
        assert_eq!(listed, expected.map(|(allows, is_removable)| (allows.to_owned(), is_removable)));
    }

    #[test]
    fn revoking_keeps_every_other_byte() {
        let rules = rules();
        let left = without(&rules[2], without(&rules[0], FILE.to_vec()));
        let expected = b"# prefix_rule(pattern=[\"old\"]) caf\xe9\r\n\
            prefix_rule(pattern=[\"rm\"], decision=\"forbidden\")\r\n\
            for tool in ['a', 'b']:\r\n  prefix_rule(pattern=[tool], decision=\"allow\")\r\n # kept";
        assert_eq!(left, expected);
    }
}
