//! The files that a skill's text points to.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex_lite::Regex;

use super::layout::{Layout, is_in_quotation};
use super::purpose::Purpose;

/// A path as the text gives it.
#[derive(Debug, PartialEq, Eq)]
pub struct Reference {
    pub path: String,
    /// Counted from 0.
    pub line: usize,
    /// A link is certain. A path in prose may be an example, or a file yet to be made.
    pub certain: bool,
    pub purpose: Purpose,
}

/// Paths that start from the skill's folder: by its variable, or by the customary subfolders.
static BUNDLED: LazyLock<Regex> = LazyLock::new(|| {
    let start = r#"(\$\{CLAUDE_SKILL_DIR\}"?/)|(?:^|[\s`'"(@])(?:\./)?((?:scripts|references?|assets|templates)/)"#;
    Regex::new(&format!(r#"(?:{start})([^\s`'"),;|\]]+)"#)).expect("a valid regex")
});

/// `see FORMS.md`, and `@docs/api.txt`, which the host attaches.
static POINTED_AT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:see|read)\s+`?([^\s`]+\.md)\b|(?:^|\s)@([\w.-]+/[\w./-]*\.\w+)")
        .expect("a valid regex")
});

/// `docs/YYYY-MM-DD.md`, `adr/NNN-title.md`, `path/to/file.md` and `plans/feature-name.md`.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(?i)(?:^|[/_-])(?:foo|bar|xxx+|example[-_]\w+|your|my[-_]\w+|slug|name|filename)[/._-]|path/to/";
    Regex::new(&format!(
        r"YYYY|MM-?DD|NN|(?:^|[/_-])[NXx](?:[/._-]|$)|{words}"
    ))
    .expect("a valid regex")
});

pub fn find(body: &str) -> Vec<Reference> {
    let layout = Layout::of(body);
    let mut found = Vec::new();
    let mut add = |path: &str, offset: usize, certain: bool| {
        let path = path.split(['#', '?']).next().unwrap_or_default();
        let purpose = match Purpose::at(body, offset, path, certain) {
            Purpose::Input if !certain && layout.only_shows(body, offset) => Purpose::Mention,
            Purpose::Input if is_in_quotation(body, offset) => Purpose::Mention,
            purpose => purpose,
        };
        let is_known = found
            .iter()
            .any(|it: &Reference| it.path == path && it.purpose == purpose);
        if is_plain_path(path) && !is_known {
            let (path, line) = (path.to_owned(), body[..offset].matches('\n').count());
            found.push(Reference {
                path,
                line,
                certain,
                purpose,
            });
        }
    };
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            // `[title](url)` shows a format and points to nothing.
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })
                if !dest_url.starts_with('#') && dest_url.contains(['.', '/']) =>
            {
                add(&dest_url.replace("%20", " "), range.start, true);
            }
            Event::Code(code)
                if code.ends_with(".md") && code.contains('/') && !code.contains(' ') =>
            {
                add(code.trim_start_matches('@'), range.start, false);
            }
            _ => {}
        }
    }
    for parts in BUNDLED.captures_iter(body) {
        let Some(rest) = parts.get(3) else { continue };
        let folder = parts.get(2).map_or("", |folder| folder.as_str());
        let (name, certain) = (
            rest.as_str().trim_end_matches(['.', ':']),
            parts.get(1).is_some(),
        );
        if certain || name.contains('.') {
            add(
                &format!("{folder}{name}"),
                rest.start() - folder.len(),
                certain,
            );
        }
    }
    for parts in POINTED_AT.captures_iter(body) {
        if let Some(path) = parts.get(1).or(parts.get(2)) {
            add(path.as_str(), path.start(), false);
        }
    }
    found
}

/// Not an address, a pattern, a placeholder, or a path of one machine.
fn is_plain_path(path: &str) -> bool {
    !path.is_empty()
        && !path.starts_with(['/', '~'])
        && !path.starts_with("www.")
        && !path.contains("...")
        && !PLACEHOLDER.is_match(path)
        && !path.contains([':', '*', '<', '{', '[', '$', '@', '"'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_and_bundled_files_are_found_and_examples_are_not() {
        let body = "See [forms](my%20forms.md#top), [web](https://a.example/b.md) and [up](#top).
Run `python scripts/fill.py --all`, then read references/api.md#usage.
Cite as [title](url), keep `docs/<name>.md` and `docs/style.md`, list scripts/*.py.
```sh
echo '[example](in-a-fence.md)'; \"${CLAUDE_SKILL_DIR}/bin/run\" src/scripts/x.js
```
See FORMS.md and @docs/api.txt, install @types/node, and write NOTES.md.";
        let found = find(body);
        let found: Vec<_> = found
            .iter()
            .filter(|it| it.purpose == Purpose::Input)
            .map(|it| (&*it.path, it.line, it.certain))
            .collect();
        let expected = [
            ("my forms.md", 0, true),
            ("scripts/fill.py", 1, false),
            ("references/api.md", 1, false),
            ("bin/run", 4, true),
            ("FORMS.md", 6, false),
            ("docs/api.txt", 6, false),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn an_example_and_another_repositorys_script_point_to_nothing() {
        for body in [
            "Replace it with a link (\"This is described in\n[Security](concepts/security.md).\").",
            "## Examples\n\n```sh\npython scripts/train.py\n```",
            "For example:\n```sh\n./scripts/batch.sh\n```",
            "```sh\ngit clone URL\n```\nThen:\n```sh\n./scripts/install.sh\n```",
            "```sh\nbash convert.sh assets/diagram.drawio\n```",
            "Use these:\n- Bad: `skills/testing/SKILL.md`",
            "Read these if they exist:\n- `docs/style.md`",
            "Read `docs/example-feature.md`.",
        ] {
            let found = find(body);
            assert!(
                found.iter().all(|it| it.purpose != Purpose::Input),
                "{body}"
            );
        }
    }

    #[test]
    fn a_sample_of_other_text_and_the_label_of_a_link_point_to_nothing() {
        let body = "See [`docs/a.md`](../a.md).
```markdown
```sh
./scripts/nested.sh
```
Run scripts/sample.py
```
```
1. Read `docs/sample.md`
python scripts/real.py
```
Read `plans/2026-04-27-login.md` and `specs/FEAT-018/prd.md`.";
        let found = find(body)
            .into_iter()
            .filter(|it| it.purpose == Purpose::Input);
        assert_eq!(
            Vec::from_iter(found.map(|it| it.path)),
            ["../a.md", "scripts/real.py"]
        );
    }
}
