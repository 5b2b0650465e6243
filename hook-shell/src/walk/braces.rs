//! Brace expansion: `{a,b}` and `{1..3}`.

use crate::limits;
use crate::syntax::Part;

/// One unquoted character, or a part in which braces do not act.
#[derive(Clone, Copy)]
enum Atom<'a> {
    Char(char),
    Part(&'a Part),
}

type Variants<'a> = Vec<Vec<Atom<'a>>>;

pub(super) fn present(parts: &[Part]) -> bool {
    let has = |test: fn(&str) -> bool| {
        parts
            .iter()
            .any(|part| matches!(part, Part::Bare(text) if test(text)))
    };
    has(|text| text.contains('{')) && has(|text| text.contains(',') || text.contains(".."))
}

/// `None` if there would be too many words, or too much text.
pub(super) fn expand(parts: &[Part]) -> Option<Vec<Vec<Part>>> {
    let mut atoms = Vec::new();
    for part in parts {
        match part {
            Part::Bare(text) => atoms.extend(text.chars().map(Atom::Char)),
            other => atoms.push(Atom::Part(other)),
        }
    }
    let size = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => text.len(),
        _ => 1,
    };
    let size: usize = parts.iter().map(size).sum();
    let most = limits::BRACE_WORDS
        .min(limits::BRACE_TEXT / size.max(1))
        .max(1);
    Some(
        variants(&atoms, most, 0)?
            .iter()
            .map(|atoms| assemble(atoms))
            .collect(),
    )
}

fn variants<'a>(atoms: &[Atom<'a>], most: usize, depth: usize) -> Option<Variants<'a>> {
    if depth > limits::DEPTH {
        return None;
    }
    let mut words: Variants = vec![Vec::new()];
    let mut copied = 0;
    for group in groups(atoms) {
        if group.open < copied {
            continue;
        }
        let mut choices = Vec::new();
        if group.commas.is_empty() {
            match sequence(&atoms[group.open + 1..group.close], most) {
                Some(items) => choices = items,
                None => continue,
            }
        } else {
            let mut start = group.open + 1;
            for &end in group.commas.iter().chain([&group.close]) {
                choices.extend(variants(&atoms[start..end], most, depth + 1)?);
                start = end + 1;
                if choices.len() > most {
                    return None;
                }
            }
        }
        if words.len() * choices.len() > most {
            return None;
        }
        let between = &atoms[copied..group.open];
        if let [only] = &choices[..] {
            words
                .iter_mut()
                .for_each(|word| word.extend(between.iter().chain(only)));
        } else {
            let each = |word: &Vec<Atom<'a>>| -> Variants<'a> {
                choices
                    .iter()
                    .map(|choice| [word, between, choice].concat())
                    .collect()
            };
            words = words.iter().flat_map(each).collect();
        }
        copied = group.close + 1;
    }
    words
        .iter_mut()
        .for_each(|word| word.extend(&atoms[copied..]));
    Some(words)
}

struct Group {
    open: usize,
    commas: Vec<usize>,
    close: usize,
}

/// Every pair of braces, by where it opens.
fn groups(atoms: &[Atom]) -> Vec<Group> {
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
    for (at, atom) in atoms.iter().enumerate() {
        match atom {
            Atom::Char('{') => open.push(Group {
                open: at,
                commas: Vec::new(),
                close: at,
            }),
            Atom::Char(',') => open
                .last_mut()
                .into_iter()
                .for_each(|group| group.commas.push(at)),
            Atom::Char('}') => closed.extend(open.pop().map(|group| Group { close: at, ..group })),
            _ => {}
        }
    }
    closed.sort_unstable_by_key(|group| group.open);
    closed
}

/// The items of `1..9`, `01..10..3` or `a..f`, up to one more than `most`.
fn sequence<'a>(atoms: &[Atom], most: usize) -> Option<Variants<'a>> {
    const LONGEST: usize = 64;
    let letter = |atom: &Atom| match atom {
        Atom::Char(c) if atoms.len() <= LONGEST => Some(*c),
        _ => None,
    };
    let text: String = atoms.iter().map(letter).collect::<Option<_>>()?;
    let (from, rest) = text.split_once("..")?;
    let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = i64::from(step.parse::<i32>().ok()?).abs().max(1);
    let (first, last, letters) = match (from.as_bytes(), to.as_bytes()) {
        (&[a], &[z]) if a.is_ascii_alphabetic() && z.is_ascii_alphabetic() => {
            (a.into(), z.into(), true)
        }
        _ => (
            i64::from(from.parse::<i32>().ok()?),
            i64::from(to.parse::<i32>().ok()?),
            false,
        ),
    };
    let padded = [from, to]
        .iter()
        .any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if padded { from.len().max(to.len()) } else { 0 };
    let item = |count: i64| {
        let number = first + count * step * (last - first).signum();
        let text = match u8::try_from(number) {
            Ok(code) if letters => char::from(code).to_string(),
            _ => format!("{number:0width$}"),
        };
        text.chars().map(Atom::Char).collect()
    };
    Some(
        (0..=(last - first).abs() / step)
            .take(most + 1)
            .map(item)
            .collect(),
    )
}

fn assemble(atoms: &[Atom]) -> Vec<Part> {
    let mut parts = Vec::new();
    for atom in atoms {
        match (atom, parts.last_mut()) {
            (Atom::Char(c), Some(Part::Bare(text))) => text.push(*c),
            (Atom::Char(c), _) => parts.push(Part::Bare(c.to_string())),
            (Atom::Part(part), _) => parts.push((*part).clone()),
        }
    }
    parts
}
