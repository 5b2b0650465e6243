//! The cases in `fixtures/weakening`.

use std::fs;
use std::path::Path;

use proptest::prelude::*;

use super::*;

struct Case {
    title: String,
    /// Each file's path, old content and new content.
    files: Vec<[String; 3]>,
}

impl Case {
    /// The ids of the rules that notice it, once each file has been saved in this way.
    fn noticed(&self, save: impl Fn(&str) -> String) -> Vec<&'static str> {
        let saved = |text: &String| (!text.is_empty()).then(|| save(text));
        let files = self.files.iter();
        let files: Vec<_> = files
            .map(|[path, old, new]| (path, saved(old), saved(new)))
            .collect();
        let change = files.iter().map(|(path, old, new)| Revision {
            path,
            old: old.as_deref(),
            new: new.as_deref(),
        });
        let notices = find(&change.collect::<Vec<_>>(), &[]);
        notices.iter().map(|notice| notice.rule.id).collect()
    }
}

fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/weakening");
    let files = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let mut cases: Vec<Case> = Vec::new();
    for file in files.filter(|file| file.extension().unwrap() == "txt") {
        for line in fs::read_to_string(file).unwrap().lines() {
            if let Some(title) = line.strip_prefix("=== ") {
                let (title, files) = (title.to_owned(), Vec::new());
                cases.push(Case { title, files });
                continue;
            }
            let files = &mut cases.last_mut().unwrap().files;
            if let Some(path) = line.strip_prefix("--- ") {
                files.push([path.to_owned(), String::new(), String::new()]);
                continue;
            }
            let [_, old, new] = files.last_mut().unwrap();
            for (content, other_side) in [(old, '+'), (new, '-')] {
                if !line.starts_with(other_side) {
                    *content += &format!("{}\n", line.get(1..).unwrap_or_default());
                }
            }
        }
    }
    cases
}

#[test]
fn each_case_is_noticed_by_its_rule_however_the_file_is_saved() {
    let mut wrong = Vec::new();
    for case in cases() {
        let (expected, _) = case.title.split_once(':').unwrap();
        let noticed = case.noticed(str::to_owned);
        let from_windows = case.noticed(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
        let is_right = noticed.contains(&expected) || (expected == "none" && noticed.is_empty());
        if !is_right || noticed != from_windows {
            wrong.push(format!(
                "{} ({}): {noticed:?}",
                case.title, case.files[0][0]
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_rule_has_a_case() {
    let cases = cases();
    for rule in RULES {
        assert!(
            cases.iter().any(|case| case.title.starts_with(rule.id)),
            "{}",
            rule.id
        );
    }
}

#[test]
fn a_script_counts_if_a_check_names_it() {
    let script = Revision {
        path: "bin/gate",
        old: Some("./suite\n"),
        new: Some("echo fine\n"),
    };
    assert_eq!(find(&[script], &[]), []);
    let notice = find(&[script], &["sh bin/gate"])[0].to_string();
    assert_eq!(
        notice,
        "bin/gate:1 changed `gate`, which now runs nothing (check-weakened)"
    );
}

#[test]
fn a_file_that_is_cut_anywhere_is_read_and_is_no_weaker_than_itself() {
    let files: Vec<_> = cases().into_iter().flat_map(|case| case.files).collect();
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let cuts = (0..files.len(), 0..files.len(), 0..200_usize, 0..200_usize);
    let outcome = runner.run(&cuts, |(one, other, keep, skip)| {
        let [path, old, new] = &files[one];
        let tail = files[other][2].chars().skip(skip);
        let cut: String = new.chars().take(keep).chain(['é']).chain(tail).collect();
        let revision = |old, new| Revision {
            path,
            old: Some(old),
            new: Some(new),
        };
        find(&[revision(old, &cut)], &[]);
        find(&[revision(&cut, old)], &[]);
        prop_assert_eq!(find(&[revision(&cut, &cut)], &[]), []);
        Ok(())
    });
    outcome.unwrap();
}
