//! The links, commands and options in the README and the manual exist.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{files_ending, text};
use crate::support::{Project, repository};

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    files_ending(".md").into_iter().map(|path| (path.clone(), text(path)))
}

fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// Each line of a fenced block, and each span between backticks.
fn code(page: &str) -> Vec<String> {
    let blocks = page
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.replace("\\\n", " "));
    let lines = blocks.flat_map(|block| Vec::from_iter(block.lines().map(String::from)));
    lines
        .chain(prose(page).split('`').skip(1).step_by(2).map(String::from))
        .collect()
}

/// As GitHub makes them from headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    prose(page)
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(anchor)
        .collect()
}

fn options(text: &str) -> BTreeSet<String> {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-');
    words
        .filter(|word| word.starts_with("--") && word.contains(char::is_alphabetic))
        .map(String::from)
        .collect()
}

/// Every command's options, by its words, such as `cache gc`. The program itself is the empty string.
fn commands() -> BTreeMap<String, BTreeSet<String>> {
    let project = Project::new();
    let mut pending = vec![String::new()];
    let mut found = BTreeMap::new();
    while let Some(command) = pending.pop() {
        let help = project
            .kinegraph(&Vec::from_iter(command.split_whitespace().chain(["-h"])))
            .ok()
            .stdout;
        let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
        let names = listed
            .map_while(|line| line.split_whitespace().next())
            .filter(|&name| name != "help");
        pending.extend(names.map(|name| format!("{command} {name}").trim().to_owned()));
        let first_column = help.lines().filter_map(|line| line.trim_start().split("  ").next());
        found.insert(
            command,
            first_column
                .filter(|it| it.starts_with('-'))
                .flat_map(options)
                .collect(),
        );
    }
    found
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let prose = prose(&page);
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            if !target.exists() || !(anchor.is_empty() || anchors(&text(&target)).iter().any(|it| it == anchor)) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = text("README.md");
    for (path, _) in pages().filter(|(path, _)| path.starts_with(repository().join("docs"))) {
        assert!(
            readme.contains(&format!("(docs/{})", path.file_name().unwrap().display())),
            "{}",
            path.display()
        );
    }
}

#[test]
fn every_call_shown_has_a_real_command_and_options() {
    let commands = commands();
    let mut calls = 0;
    for (path, page) in pages() {
        for line in code(&page) {
            let call = ["kinegraph ", "cargo run --release -- "]
                .iter()
                .find_map(|it| line.trim().strip_prefix(it));
            let Some(call) = call else { continue };
            let end = [" #", " | ", " -- "].iter().filter_map(|it| call.find(it)).min();
            let call = &call[..end.unwrap_or(call.len())];
            let words = Vec::from_iter(call.split_whitespace().take_while(|word| !word.starts_with('-')));
            // A table may give several at once, as in `lock\|unlock`.
            let first_choices = Vec::from_iter(words.iter().filter_map(|word| word.split(['\\', '|']).next()));
            let longest_first = (words.len().min(1)..=words.len()).rev();
            let known = longest_first
                .filter_map(|count| commands.get(&first_choices[..count].join(" ")))
                .next();
            assert!(
                known.is_some_and(|known| options(call).is_subset(known)),
                "{}: {line}",
                path.display()
            );
            calls += 1;
        }
    }
    assert!(calls > 20, "only {calls} calls were found");
}

#[test]
fn the_command_line_page_has_every_command_and_option() {
    let code = code(&text("docs/command-line.md")).join(" ");
    let words = BTreeSet::from_iter(code.split(|it: char| !it.is_ascii_alphanumeric() && it != '-'));
    let commands = commands();
    let shown = options(&code);
    let real = BTreeSet::from_iter(commands.values().flatten().cloned());
    assert_eq!(Vec::from_iter(real.symmetric_difference(&shown)), [""; 0]);
    let unlisted = commands
        .keys()
        .flat_map(|command| command.split_whitespace())
        .filter(|word| !words.contains(word));
    assert_eq!(Vec::from_iter(unlisted), [""; 0]);
}
