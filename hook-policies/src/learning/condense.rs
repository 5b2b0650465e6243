//! Shortens a long message to what the person said, leaving out what they pasted.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use hook_project::excerpt;

use super::wording;

const GAP: &str = " … ";
/// A longer sentence is kept or dropped in parts, so that two of them always fit.
const PIECE: usize = 140;
/// A last paragraph or line up to this long is the closing request as a whole.
const CLOSING: usize = 240;
/// This many lines that start alike are a log if they hold numbers or symbols.
const ALIKE: usize = 4;
/// This many are one however well they read.
const SURELY_ALIKE: usize = 12;

/// How much a piece is worth keeping.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Pasted,
    Said,
    Correction,
    /// What the message opens or closes with. A pasted review is full of words that correct, so
    /// without this rank it would crowd out the request that it came with.
    Frame,
}

/// At most `limit` characters of `text`, in its own words and order, with `…` for each gap.
pub(super) fn condense(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let pieces = pieces(text);
    let best = pieces.iter().map(|(_, worth)| *worth).max();
    let least = best.unwrap_or(Worth::Said).min(Worth::Said);

    // People put their point before a paste or after it, so the ends come before the middle.
    let mut wanted: Vec<_> = (0..pieces.len())
        .filter(|&index| pieces[index].1 >= least)
        .collect();
    wanted.sort_by_key(|&index| {
        let from_end = pieces.len() - 1 - index;
        let is_frame = pieces[index].1 == Worth::Frame;
        let distance = if is_frame {
            from_end
        } else {
            index.min(from_end)
        };
        (Reverse(pieces[index].1), distance)
    });
    let gap = GAP.chars().count();
    let (mut kept, mut used) = (Vec::new(), gap);
    for index in wanted {
        let cost = text[pieces[index].0.clone()].chars().count() + gap;
        if used + cost <= limit {
            used += cost;
            kept.push(index);
        }
    }
    kept.sort_unstable();

    let (mut short, mut next, mut end) = (String::new(), 0, 0);
    for index in kept {
        let piece = pieces[index].0.clone();
        short += match (index == next, text[end..piece.start].contains('\n')) {
            (false, _) => GAP,
            (true, true) => "\n",
            (true, false) => " ",
        };
        (next, end) = (index + 1, piece.end);
        short += &text[piece];
    }
    short += if next == pieces.len() { "" } else { GAP };
    short.trim().to_owned()
}

fn pieces(text: &str) -> Vec<(Range<usize>, Worth)> {
    let mut openings = HashMap::<_, usize>::new();
    for opening in text.lines().filter_map(opening) {
        *openings.entry(opening).or_default() += 1;
    }
    let (mut pieces, mut fenced) = (Vec::new(), false);
    let opens_at = excerpt::range(text.trim_start(), text).start;
    let closing = excerpt::range(closing(text), text);
    for line in text.lines() {
        let is_fence = line.matches("```").count() % 2 == 1;
        let alike = opening(line).map_or(0, |opening| openings[&opening]);
        let is_log =
            alike >= SURELY_ALIKE || (alike >= ALIKE && !line.split_whitespace().all(is_plain));
        let is_blob = line.len() > PIECE && line.is_ascii() && !line.contains(' ');
        // A short first line or ending is usually the request, even if it is mostly file names.
        let starts_at = excerpt::range(line.trim_start(), text).start;
        let frames_it =
            (line.len() <= PIECE && starts_at == opens_at) || starts_at >= closing.start;
        let is_pasted = if is_fence {
            line.split_whitespace().nth(1).is_none()
        } else {
            fenced
                || is_log
                || is_blob
                || line.starts_with(['\t', '>', '$'])
                || line.starts_with("    ")
        };
        fenced ^= is_fence;
        for piece in peel(line).into_iter().flat_map(split) {
            let worth = if is_pasted || !(frames_it || reads_as_prose(piece)) {
                Worth::Pasted
            } else if frames_it || excerpt::range(piece, text).end > closing.start {
                Worth::Frame
            } else if wording::corrects(piece) {
                Worth::Correction
            } else {
                Worth::Said
            };
            pieces.push((excerpt::range(piece, text), worth));
        }
    }
    pieces
}

/// The last paragraph if that is short, else the last line if that is, else the last sentence.
fn closing(text: &str) -> &str {
    let text = text.trim_end();
    let blank = text.lines().rfind(|line| line.trim().is_empty());
    let paragraph = &text[blank.map_or(0, |line| excerpt::range(line, text).end)..];
    let line = text.lines().next_back().unwrap_or(text);
    let short = [paragraph, line]
        .into_iter()
        .find(|part| part.len() <= CLOSING);
    short.or_else(|| split(line).last()).unwrap_or(line)
}

/// A line's first word without its digits, unless it starts a list item or an instruction.
fn opening(line: &str) -> Option<String> {
    let word = line.split_whitespace().next()?;
    let shape = word.replace(|c: char| c.is_ascii_digit(), "");
    let is_listed = ["-", "*", "•", ".", ")", "I", "We"].contains(&&*shape);
    (!is_listed && !wording::corrects(word)).then_some(shape)
}

/// Parts a long pasted line from the plain words that were typed before and after it.
fn peel(line: &str) -> [&str; 3] {
    if line.len() <= PIECE || reads_as_prose(line) {
        return ["", line, ""];
    }
    let mut odd = line.split_whitespace().filter(|word| !is_plain(word));
    let first = odd.next().unwrap_or(line);
    let last = odd.next_back().unwrap_or(first);
    let is_remark = |part: &str| part.split_whitespace().nth(2).is_some();
    let start = Some(excerpt::range(first, line).start).filter(|start| is_remark(&line[..*start]));
    let end = Some(excerpt::range(last, line).end).filter(|end| is_remark(&line[*end..]));
    let (start, end) = (start.unwrap_or(0), end.unwrap_or(line.len()));
    [&line[..start], &line[start..end], &line[end..]]
}

/// A line's sentences, each in parts of at most [`PIECE`] characters.
fn split(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line.trim();
    std::iter::from_fn(move || {
        let beyond = rest.char_indices().nth(PIECE).map(|(at, _)| at);
        let window = &rest[..beyond.unwrap_or(rest.len())];
        let sentence_end = window.char_indices().find_map(|(at, mark)| {
            let end = at + mark.len_utf8();
            let ends =
                "。！？".contains(mark) || (".!?".contains(mark) && rest[end..].starts_with(' '));
            ends.then_some(end)
        });
        let last_space = || beyond.and(window.rfind(char::is_whitespace));
        let (piece, after) =
            rest.split_at(sentence_end.or_else(last_space).unwrap_or(window.len()));
        rest = after.trim_start();
        Some(piece.trim_end()).filter(|piece| !piece.is_empty())
    })
}

/// Speech is mostly plain words. Logs and code are mostly paths, numbers and symbols.
fn reads_as_prose(piece: &str) -> bool {
    const LEVELS: [&str; 7] = [
        "ERROR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FAILED",
    ];
    let words = || {
        piece
            .split_whitespace()
            .map(bare)
            .filter(|word| !["", "-"].contains(word))
    };
    if words().take(3).any(|word| LEVELS.contains(&word)) {
        return false;
    }
    let plain = words().filter(|word| is_plain(word)).count();
    let odd = words().count() - plain;
    plain > 2 * odd || (plain >= odd && wording::corrects(piece))
}

fn bare(word: &str) -> &str {
    word.trim_matches(|c| "\"'`()[].,;:!?*“”".contains(c))
}

fn is_plain(word: &str) -> bool {
    let word = bare(word);
    let is_letter = |c: char| c.is_ascii_alphabetic() || !c.is_ascii() || "'-".contains(c);
    let is_blob = word.is_ascii() && word.len() > 30;
    word.chars().all(is_letter) && word.contains(char::is_alphabetic) && !is_blob
}
