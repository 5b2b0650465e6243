//! Finding one text in another, whatever its case, spacing and punctuation.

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
