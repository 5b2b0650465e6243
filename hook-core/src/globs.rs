//! Path patterns that read as in `.gitignore`.

use std::borrow::Cow;
use std::path::Path;

use globset::{Glob, GlobBuilder, GlobMatcher};
use once_cell::sync::OnceCell;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Where file systems ignore letter case, so must a rule about a file.
const IGNORE_CASE: bool = cfg!(any(windows, target_os = "macos"));
const MAX_PATTERN_BYTES: usize = 1024;

/// A list of path patterns that read as in `.gitignore`.
///
/// ```
/// let globs = hook_core::Globs::new(["*.{ts,tsx}", "/migrations/", "!*.test.ts"])?;
///
/// assert!(globs.is_match("web/app.tsx"));
/// assert!(globs.is_match("migrations/001.sql"));
/// assert!(!globs.is_match("api/migrations/001.sql"));
/// assert!(!globs.is_match("web/app.test.ts"));
/// # Ok::<(), hook_core::GlobError>(())
/// ```
///
/// A pattern with no slash matches at any depth, one that matches a folder matches all that is in
/// it, and the last pattern that matches decides. Letter case is ignored on Windows and macOS.
///
/// Compiling a glob costs more than the rest of a hook, so a pattern is compiled only when a path
/// comes close to it.
#[derive(Debug, Clone, Default)]
pub struct Globs(Vec<Pattern>);

/// A pattern that [`Globs`] cannot read.
#[derive(Debug, Clone, thiserror::Error)]
#[error("`{pattern}` is not a valid path pattern: {cause}")]
pub struct GlobError {
    pattern: String,
    cause: String,
}

impl Globs {
    /// Reads the patterns.
    ///
    /// # Errors
    ///
    /// If one is empty, malformed or longer than 1,024 bytes.
    pub fn new(patterns: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, GlobError> {
        let patterns = patterns.into_iter().map(|text| Pattern::new(text.into()));
        patterns.collect::<Result<_, _>>().map(Self)
    }

    /// Whether the patterns match `path`, which is relative to the folder that they describe.
    /// End it with a slash to say that it is a folder.
    pub fn is_match(&self, path: impl AsRef<Path>) -> bool {
        let mut path = path.as_ref().to_string_lossy();
        if cfg!(windows) {
            path = path.replace('\\', "/").into();
        }
        let path = fold_case(path.trim_start_matches("./"));
        let decisive = self.0.iter().rev().find(|pattern| pattern.matches(&path));
        decisive.is_some_and(|pattern| !pattern.negated)
    }

    /// Whether there are no patterns.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The patterns as they were written.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|pattern| pattern.source.as_str())
    }
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.patterns().eq(other.patterns())
    }
}

impl Eq for Globs {}

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Vec::<String>::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl Serialize for Globs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.patterns())
    }
}

#[derive(Debug, Clone)]
struct Pattern {
    source: String,
    /// The glob alone, without `!` and the slashes at its ends.
    body: String,
    negated: bool,
    anchored: bool,
    folders_only: bool,
    compiled: OnceCell<GlobMatcher>,
}

impl Pattern {
    fn new(source: String) -> Result<Self, GlobError> {
        let text = source.trim();
        let rest = text.strip_prefix('!').unwrap_or(text);
        let path = rest.trim_end_matches('/');
        let body = path.strip_prefix("./").unwrap_or(path);
        let pattern = Self {
            body: fold_case(body.trim_start_matches('/')).into_owned(),
            negated: rest.len() < text.len(),
            anchored: path.contains('/'),
            folders_only: path.len() < rest.len(),
            compiled: OnceCell::new(),
            source,
        };
        match pattern.fault() {
            None => Ok(pattern),
            Some(cause) => Err(GlobError {
                pattern: pattern.source,
                cause,
            }),
        }
    }

    fn fault(&self) -> Option<String> {
        if self.body.is_empty() {
            Some("it is empty; `**` matches every file".into())
        } else if self.body.len() > MAX_PATTERN_BYTES {
            Some(format!("it is longer than {MAX_PATTERN_BYTES} bytes"))
        } else if self.has_syntax() {
            self.glob().err().map(|error| error.kind().to_string())
        } else {
            None
        }
    }

    /// Whether it uses more than `*` and `?`, which cannot be malformed.
    fn has_syntax(&self) -> bool {
        self.body.contains(['[', '{', '}', '\\'])
    }

    fn glob(&self) -> Result<Glob, globset::Error> {
        GlobBuilder::new(&self.body)
            .literal_separator(true)
            .backslash_escape(true)
            .empty_alternates(true)
            .build()
    }

    fn matches(&self, path: &str) -> bool {
        if !self.comes_close(path) {
            return false;
        }
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let file = (!self.folders_only).then_some(path);
        folders.chain(file).any(|candidate| {
            let name = candidate.rsplit('/').next().unwrap_or(candidate);
            self.matches_whole(if self.anchored { candidate } else { name })
        })
    }

    /// Whether `path` holds the plain text that every match must hold.
    fn comes_close(&self, path: &str) -> bool {
        let plain = self.body.split(['[', '{', '\\']).next().unwrap_or_default();
        plain.split(['*', '?', '/']).all(|part| path.contains(part))
    }

    fn matches_whole(&self, text: &str) -> bool {
        let is_plain = |part: &&str| !self.has_syntax() && !part.contains(['*', '?']);
        let body = self.body.as_str();
        if is_plain(&body) {
            text == body
        } else if let Some(folder) = body.strip_suffix("**").filter(is_plain)
            && folder.ends_with('/')
        {
            text.starts_with(folder)
        } else if let Some(ending) = body.strip_prefix('*').filter(is_plain)
            && !self.anchored
        {
            text.ends_with(ending)
        } else {
            let compile = || self.glob().map(|glob| glob.compile_matcher());
            let matcher = self.compiled.get_or_try_init(compile);
            matcher.is_ok_and(|matcher| matcher.is_match(text))
        }
    }
}

fn fold_case(text: &str) -> Cow<'_, str> {
    if IGNORE_CASE {
        text.to_lowercase().into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_read_as_in_gitignore() {
        for (pattern, path, expected) in [
            ("*.ts", "a.ts", true),
            ("*.ts", "web/src/a b.ts", true),
            ("*.ts", "a.tsx", false),
            ("*.{ts,tsx}", "web/a.tsx", true),
            ("src/*.ts", "src/a.ts", true),
            ("src/*.ts", "src/deep/a.ts", false),
            ("src/*.ts", "web/src/a.ts", false),
            ("./src/*.ts", "./src/a.ts", true),
            ("**/gen/*.ts", "gen/a.ts", true),
            ("**/gen/*.ts", "a/b/gen/a.ts", true),
            ("a/**/b", "a/b", true),
            ("a/**/b", "a/x/y/b/c", true),
            ("api/**", "api/src/main.cs", true),
            ("api/**", "api/", true),
            ("api/**", "api", false),
            ("api/**", "api2/main.cs", false),
            ("build", "web/build/out.js", true),
            ("build", "rebuild", false),
            ("build/", "build", false),
            ("build/", "web/build/", true),
            ("/build", "web/build", false),
            ("/build", "build/out.js", true),
            ("**", "any/thing", true),
            ("*", "any/thing", true),
            ("v?.[ch]", "src/v1.h", true),
            (r"\[id\].tsx", "app/[id].tsx", true),
        ] {
            let globs = Globs::new([pattern]).unwrap();
            assert_eq!(globs.is_match(path), expected, "{pattern} on {path}");
        }
    }

    #[test]
    fn the_last_matching_pattern_decides() {
        let globs = Globs::new(["db/", "!*.md", "db/FROZEN.md"]).unwrap();
        assert!(globs.is_match("db/001.sql"));
        assert!(!globs.is_match("db/README.md"));
        assert!(globs.is_match("db/FROZEN.md"));
    }

    #[test]
    fn a_malformed_pattern_is_an_error_that_names_it() {
        for pattern in ["src/[a", "*.{ts", "", "!", "/", &"a".repeat(1025)] {
            let error = Globs::new([pattern]).unwrap_err().to_string();
            assert!(error.starts_with(&format!("`{pattern}`")), "{error}");
        }
    }
}
