//! A person's words: finding them in another text, whatever its case, spacing and punctuation, and
//! telling agreement and correction, which goes by English.

/// After one of these, the rest of a clause names what is not wanted.
const NEGATIONS: &str = "no not never dont didnt shouldnt avoid stop without instead rather over";

/// With the negations, the words that mark a correction or a standing rule.
const INSISTING: &str = "always again still told said wrong only must should prefer remember";

/// What people agree with.
const ASSENT: &str = "y yes yeah yep yup ok okay k sure please pls go ahead on continue proceed do \
    it that good great fine sounds looks lgtm thanks thank you perfect lets let us this so then now \
    alright right cool nice correct exactly agreed approved absolutely definitely of course for to \
    me with all both";

/// Scripts without spaces, in which each character counts as a word.
fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

/// The words of a text in lower case. `don't` is `dont`, and `em-dash` is two words.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in text.chars().flat_map(char::to_lowercase) {
        match character {
            '\'' | '’' => {}
            _ if is_unspaced(character) => spaced.extend([' ', character, ' ']),
            '+' | '#' if spaced.ends_with(|last| last != ' ') => spaced.push(character),
            _ if character.is_alphanumeric() => spaced.push(character),
            _ => spaced.push(' '),
        }
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether `quote` stands in `message`, as whole words.
pub(crate) fn holds(message: &[String], quote: &[String]) -> bool {
    !quote.is_empty() && message.windows(quote.len()).any(|run| run == quote)
}

pub(crate) fn assents(word: &str) -> bool {
    ASSENT.split(' ').any(|own| own == word)
}

pub(crate) fn negates(word: &str) -> bool {
    NEGATIONS.split(' ').any(|own| own == word)
}

pub(crate) fn is_correcting(word: &str) -> bool {
    negates(word) || INSISTING.split(' ').any(|own| own == word)
}

/// Whether the text sounds like a correction.
pub(crate) fn corrects(text: &str) -> bool {
    words(text).iter().any(|word| is_correcting(word))
}
