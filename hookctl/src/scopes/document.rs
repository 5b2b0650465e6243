//! JSON or YAML, with the line of every value.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use hook_project::settings::{self, SettingsError};
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Value, json};
use serde_saphyr::Spanned;

use crate::diagnosis::Place;

pub struct Document {
    pub value: Value,
    /// The pointers of keys that stand twice in their object, with the line of the lost one.
    pub repeated: Vec<(String, usize)>,
    file: PathBuf,
    /// By pointer, such as `/hooks/Stop/0`.
    lines: HashMap<String, usize>,
}

impl Document {
    fn new(file: &Path, value: Value) -> Self {
        Self {
            value,
            repeated: Vec::new(),
            file: file.to_owned(),
            lines: HashMap::new(),
        }
    }

    /// Reads JSON as strictly as the host does. A blank file has no settings.
    pub fn json(file: &Path, text: &str) -> Result<Self, SettingsError> {
        let text = text.trim_start_matches('\u{feff}');
        Ok(Self {
            value: settings::parse(text)?,
            ..Self::lines_of(file, text)
        })
    }

    /// Only the lines of some JSON, which may have comments.
    pub fn lines_of(file: &Path, text: &str) -> Self {
        let mut document = Self::new(file, Value::Null);
        let tree = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
        if let Some(tree) = tree.ok().and_then(|parsed| parsed.value) {
            let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
            document.index_json("", &tree, &|at| {
                line_ends.partition_point(|end| *end < at) + 1
            });
        }
        document
    }

    /// The `hooks` field of a Markdown file's front matter, which starts on this line of `text`.
    pub fn front_matter(file: &Path, text: &str, hooks: &Value, line: usize) -> Self {
        let mut document = Self::new(file, json!({ "hooks": hooks }));
        document.lines.insert("/hooks".into(), line);
        // Only this field is parsed, because the others may be YAML only by the host's leniency.
        let ends_field =
            |line: &&str| line.starts_with("---") || line.starts_with(char::is_alphabetic);
        let below: Vec<_> = text
            .lines()
            .skip(line)
            .take_while(|line| !ends_field(line))
            .collect();
        if let Ok(outline) = serde_saphyr::from_str(&below.join("\n")) {
            document.index_yaml("/hooks", &outline, line);
        }
        document
    }

    /// Where a value is written or, if it is not, what would hold it.
    pub fn place(&self, pointer: &str) -> Place {
        let mut holders =
            std::iter::successors(Some(pointer), |inner| Some(inner.rsplit_once('/')?.0));
        let line = holders.find_map(|holder| self.lines.get(holder));
        Place::new(&self.file, line.copied().unwrap_or(1))
    }

    fn index_json(&mut self, pointer: &str, value: &ast::Value, line_at: &dyn Fn(usize) -> usize) {
        let mut keys = HashMap::new();
        for property in value
            .as_object()
            .into_iter()
            .flat_map(|object| &object.properties)
        {
            let (key, line) = (property.name.as_str(), line_at(property.start()));
            let inner = format!("{pointer}/{key}");
            self.repeated
                .extend(keys.insert(key, line).map(|lost| (inner.clone(), lost)));
            self.index_json(&inner, &property.value, line_at);
            self.lines.insert(inner, line);
        }
        for (index, item) in value
            .as_array()
            .into_iter()
            .flat_map(|list| &list.elements)
            .enumerate()
        {
            let inner = format!("{pointer}/{index}");
            self.index_json(&inner, item, line_at);
            self.lines.insert(inner, line_at(item.start()));
        }
    }

    fn index_yaml(&mut self, pointer: &str, outline: &Outline, lines_above: usize) {
        for (step, line, below) in &outline.0 {
            let inner = format!("{pointer}/{step}");
            self.index_yaml(&inner, below, lines_above);
            self.lines.insert(inner, lines_above + *line as usize);
        }
    }
}

/// The keys or indices of a YAML value, each with its line and its own outline.
#[derive(Default)]
struct Outline(Vec<(String, u64, Outline)>);

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        // A scalar is refused by the visitor, and has no outline.
        Ok(input.deserialize_any(Self::default()).unwrap_or_default())
    }
}

impl<'de> Visitor<'de> for Outline {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map or a list")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, below)) = map.next_entry::<Spanned<String>, _>()? {
            self.0.push((key.value, key.referenced.line(), below));
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(item) = list.next_element::<Spanned<_>>()? {
            self.0
                .push((self.0.len().to_string(), item.referenced.line(), item.value));
        }
        Ok(self)
    }
}
