//! A regex engine for long texts, which finds just what `regex-lite` finds.
//!
//! `regex-lite` compiles in microseconds and then takes milliseconds for 100 kB. `regex-automata`
//! is the other way round, and `globset` links it in anyway. Its Unicode tables are not needed:
//! for `regex-lite` the classes and letter case know only ASCII, and every other character falls
//! under `.` and the negated classes.

use regex_automata::meta::Regex;
use regex_syntax::ParserBuilder;
use regex_syntax::ast::{self, Ast, ClassBracketed, ClassSet, ClassSetItem};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

/// `None` for the few regexes that the two engines would read differently.
pub(super) fn compile(source: &str) -> Option<Regex> {
    let sets_unicode = source.split("(?").skip(1).any(|group| {
        let mut flags = group.chars().take_while(|c| "imsRUux-".contains(*c));
        flags.any(|flag| flag == 'u')
    });
    if sets_unicode {
        return None;
    }
    let parsed = ast::parse::Parser::new().parse(source).ok()?;
    let source = ast::visit(&parsed, Respelling::of(source)).ok()?;
    let mut parser = ParserBuilder::new();
    let bytewise = parser
        .unicode(false)
        .utf8(false)
        .crlf(true)
        .build()
        .parse(&source)
        .ok()?;
    (Regex::builder().configure(Regex::config().onepass(false).dfa(false)))
        .build_from_hir(&by_character(bytewise))
        .ok()
}

/// Writes a regex again, with each character beyond ASCII in a group that has Unicode on and letter
/// case off. Elsewhere the parser would take `\xe9` for a byte, and refuse `[—–]`.
struct Respelling<'a> {
    source: &'a str,
    copied: usize,
    written: String,
}

impl<'a> Respelling<'a> {
    fn of(source: &'a str) -> Self {
        Self {
            source,
            copied: 0,
            written: String::new(),
        }
    }

    /// `None` for a class that cannot be split into its ASCII and the rest.
    fn class(&self, class: &ClassBracketed) -> Option<String> {
        let items = match &class.kind {
            ClassSet::Item(ClassSetItem::Union(union)) => &union.items[..],
            ClassSet::Item(item) => std::slice::from_ref(item),
            ClassSet::BinaryOp(_) => return None,
        };
        let (mut ascii, mut beyond, mut has_negation) = (String::new(), String::new(), false);
        let range = |start: char, end: char| format!("{}-{}", escaped(start), escaped(end));
        for item in items {
            let (start, end) = match item {
                ClassSetItem::Literal(one) => (one.c, one.c),
                ClassSetItem::Range(range) => (range.start.c, range.end.c),
                ClassSetItem::Perl(ast::ClassPerl { span, negated, .. })
                | ClassSetItem::Ascii(ast::ClassAscii { span, negated, .. }) => {
                    has_negation |= negated;
                    ascii += &self.source[span.start.offset..span.end.offset];
                    continue;
                }
                _ => return None,
            };
            ascii.extend(start.is_ascii().then(|| range(start, end.min('\x7f'))));
            beyond.extend((!end.is_ascii()).then(|| range(start.max('\u{80}'), end)));
        }
        Some(match class.negated {
            true if beyond.is_empty() => format!("[^{ascii}]"),
            false if beyond.is_empty() => format!("[{ascii}]"),
            _ if has_negation => return None,
            true => format!(r"(?:[^{ascii}\x80-\xff]|(?u-i:[^\x00-\x7f{beyond}]))"),
            false if ascii.is_empty() => format!("(?u-i:[{beyond}])"),
            false => format!("(?:[{ascii}]|(?u-i:[{beyond}]))"),
        })
    }
}

impl ast::Visitor for Respelling<'_> {
    type Output = String;
    type Err = ();

    fn visit_pre(&mut self, part: &Ast) -> Result<(), ()> {
        let spelling = match part {
            Ast::Literal(one) if !one.c.is_ascii() => format!("(?u-i:{})", escaped(one.c)),
            Ast::ClassBracketed(class) => self.class(class).ok_or(())?,
            _ => return Ok(()),
        };
        let span = part.span();
        (self.written).extend([&self.source[self.copied..span.start.offset], &spelling]);
        self.copied = span.end.offset;
        Ok(())
    }

    fn finish(self) -> Result<String, ()> {
        Ok(self.written + &self.source[self.copied..])
    }
}

fn escaped(character: char) -> String {
    format!(r"\x{{{:x}}}", u32::from(character))
}

/// Has each class that takes any byte beyond ASCII take any whole character beyond it.
fn by_character(regex: Hir) -> Hir {
    let each = |parts: Vec<Hir>| parts.into_iter().map(by_character).collect();
    match regex.into_kind() {
        HirKind::Class(Class::Bytes(class)) => {
            let ranges = class.iter().map(|range| {
                let end = if range.end().is_ascii() {
                    range.end().into()
                } else {
                    char::MAX
                };
                ClassUnicodeRange::new(range.start().into(), end)
            });
            Hir::class(Class::Unicode(ClassUnicode::new(ranges)))
        }
        HirKind::Class(class) => Hir::class(class),
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Capture(group) => by_character(*group.sub),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        HirKind::Repetition(repeated) => Hir::repetition(Repetition {
            sub: Box::new(by_character(*repeated.sub)),
            ..repeated
        }),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    const ATOMS: &str = r"a B é — . \w \W \s \S \d \b \B ^ $ [^a] [a-c] [^\s] [[:^alpha:]] (a|é) (?:b|.) | * + ? {2} \n [—–] [^é] [aé\s] [^B—\d] [^\x00-\x7F] [a-é] \xe9 \x41";
    const LETTERS: [&str; 12] = [
        "a", "A", "b", "B", "é", "É", "—", " ", "\n", "\r\n", "1", "\u{a0}",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn both_engines_find_the_same(
            flags in select(&["", "(?i)", "(?m)", "(?s)"][..]),
            atoms in prop::collection::vec(select(Vec::from_iter(ATOMS.split(' '))), 1..5),
            letters in prop::collection::vec(select(&LETTERS[..]), 0..12),
        ) {
            let (source, text) = (format!("{flags}{}", atoms.concat()), letters.concat());
            if let Ok(small) = regex_lite::RegexBuilder::new(&source).crlf(true).build() {
                let fast = super::compile(&source).expect(&source);
                let expected: Vec<_> = small.find_iter(&text).map(|found| found.range()).collect();
                let found: Vec<_> = fast.find_iter(&text).map(|found| found.range()).collect();
                prop_assert_eq!(found, expected, "{} in {:?}", source, text);
            }
        }
    }

    #[test]
    fn what_would_be_read_differently_is_left_to_the_small_engine() {
        for source in [r"(?iu)\w", r"[\W—]"] {
            assert!(super::compile(source).is_none(), "{source}");
        }
    }
}
