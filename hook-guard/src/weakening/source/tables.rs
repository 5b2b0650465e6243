//! The cases that a test runs through.

use std::ops::Range;

use super::{Kind, Source};

type Rows = Vec<Range<usize>>;

pub(super) struct Tables<'a> {
    /// Those that are written where they are used.
    rows: Rows,
    /// Each list that has a name, with the token that gives it.
    named: Vec<(&'a str, usize, Rows)>,
}

impl<'a> Tables<'a> {
    pub(super) fn of(source: &Source<'a>) -> Self {
        let alone = source.find(source.language.rows).into_iter();
        let mut rows = Vec::from_iter(alone.map(|row| row.start..source.after(row.end - 1)));
        let tables = source.find(source.language.tables).into_iter();
        rows.extend(tables.flat_map(|head| items(source, head.end - 1)));
        let lists = source.find(
            "^ var _ = [ ] .. {
            ^ _ = [
            const|let _ = [
            const _ : .. = [",
        );
        let named = lists.into_iter().filter_map(|head| {
            let name = head.start + usize::from(source.tokens[head.start].says("var const let"));
            let mut open = head.end - 1;
            // In Go the fields of the row's type come first.
            if source.tokens[open - 1].says("struct") {
                open = Some(source.after(open)).filter(|at| *at < source.tokens.len())?;
            }
            Some((source.tokens[name].text, name, items(source, open)))
        });
        let named = named.collect();
        Self { rows, named }
    }

    /// A named list counts if the test is declared with it, or uses it and it is called a list of cases.
    pub(super) fn rows_of(&self, source: &Source, test: Range<usize>, name_at: usize) -> Rows {
        let own = self.rows.iter().filter(|row| test.contains(&row.start));
        let mut rows: Rows = own.cloned().collect();
        for (name, at, items) in &self.named {
            let is_cases = ["case", "test"]
                .iter()
                .any(|it| name.to_lowercase().contains(it));
            let mut uses = test.start..if is_cases { test.end } else { name_at };
            let is_visible = test.contains(at) || source.tokens[*at].indent == 0;
            let is_use = |token: usize| {
                let token = &source.tokens[token];
                token.kind == Kind::Word && token.text == *name
            };
            if is_visible && uses.any(is_use) {
                rows.extend(items.iter().cloned());
            }
        }
        rows.sort_by_key(|row| row.start);
        rows.dedup();
        rows
    }
}

/// What the commas part between the bracket at `open` and its partner.
fn items(source: &Source, open: usize) -> Rows {
    let close = source.after(open) - 1;
    let (mut rows, mut start, mut at) = (Vec::new(), open + 1, open + 1);
    while at < close {
        let is_comma = source.tokens[at].is(",");
        at = source.after(at);
        if is_comma || at >= close {
            rows.push(start..at);
            start = at;
        }
    }
    rows
}
