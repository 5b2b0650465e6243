//! Which named values are secrets, and which are ordinary settings.

use crate::mask::{has_random_part, parts, runs, tokens};

/// What a name promises.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    /// It says that the value may be shown, as `NEXT_PUBLIC_KEY` does.
    Public,
    Nothing,
    /// `KEY` and `AUTH` as often name something harmless.
    Maybe,
    Secret,
}

/// Whether a variable of this name is meant to hold a secret, as `GITHUB_TOKEN` is and `TOKEN_FILE`
/// is not.
pub fn is_secret_name(name: &str) -> bool {
    promise(name) == Promise::Secret
}

fn promise(name: &str) -> Promise {
    const ENDINGS: [&str; 8] = [
        "token",
        "secret",
        "password",
        "passwd",
        "passphrase",
        "apikey",
        "credential",
        "credentials",
    ];
    let words = parts(name).filter(|word| !word.is_empty());
    let words: Vec<_> = words.map(str::to_ascii_lowercase).collect();
    let of_word = |at: usize| match (at.checked_sub(1).map(|at| &*words[at]), &*words[at]) {
        // These mark a place in a list or a form, and the next request needs them.
        (Some("page" | "next" | "continuation" | "sync" | "csrf" | "xsrf"), "token") => {
            Promise::Nothing
        }
        (_, word) if ENDINGS.iter().any(|end| word.ends_with(end)) => Promise::Secret,
        (Some(_), "pass" | "pwd" | "pw" | "pat") => Promise::Secret,
        (Some(kind), "key") if is_kind_of_key(kind) => Promise::Secret,
        (_, "key" | "keys" | "auth" | "salt" | "dsn" | "webhook" | "cookie" | "bearer") => {
            Promise::Maybe
        }
        _ => Promise::Nothing,
    };
    let strongest = (0..words.len())
        .map(of_word)
        .max()
        .unwrap_or(Promise::Nothing);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&&**word));
    match words.last() {
        _ if has(&["public", "publishable", "certificate"]) && !has(&["secret", "password"]) => {
            Promise::Public
        }
        Some(last) if last == "url" || last == "uri" => strongest.min(Promise::Maybe),
        Some(last) if is_about_a_secret(last) => Promise::Nothing,
        _ => strongest,
    }
}

fn is_kind_of_key(word: &str) -> bool {
    matches!(
        word,
        "api"
            | "access"
            | "private"
            | "signing"
            | "encryption"
            | "master"
            | "license"
            | "app"
            | "auth"
    )
}

/// The last word of a name such as `TOKEN_FILE` or `PASSWORD_MIN_LENGTH`.
fn is_about_a_secret(word: &str) -> bool {
    matches!(
        word,
        "file"
            | "path"
            | "dir"
            | "name"
            | "id"
            | "arn"
            | "sock"
            | "type"
            | "ttl"
            | "expiry"
            | "expires"
            | "expiration"
            | "lifetime"
            | "timeout"
            | "length"
            | "limit"
            | "count"
            | "budget"
            | "header"
            | "endpoint"
            | "host"
            | "port"
            | "user"
            | "username"
            | "command"
            | "helper"
            | "store"
            | "provider"
            | "algorithm"
            | "issuer"
            | "audience"
            | "enabled"
            | "mode"
            | "prefix"
            | "descriptor"
    )
}

/// The parts of a value that are secret. In a file for secrets, what looks random is one under any
/// name.
pub(super) fn secret_parts<'a>(name: &str, value: &'a str, is_in_file: bool) -> Vec<&'a str> {
    let value = value.trim();
    let mut secrets = Vec::from_iter(passwords_in_urls(value).filter(|one| !is_ordinary(one)));
    if value.len() < 4 {
        return secrets;
    }
    let promise = promise(name);
    if promise == Promise::Public || promise == Promise::Nothing && !is_in_file {
        return secrets;
    }
    if value.contains("://")
        || value.contains('\n')
        || value.contains("\\n")
        || value.starts_with('{')
    {
        // The rest of an address, of a key or of a document may stay.
        let others = if value.contains("://") { "_-" } else { "_-+/=" };
        let stretches = value.split("\\n").flat_map(|line| runs(line, others));
        let is_secret = |part: &&str| part.len() >= 16 && has_random_part(part);
        // A host's name is often random, and no secret.
        let is_host = |part: &&str| value.contains(&format!("{part}."));
        secrets.extend(
            stretches
                .map(|(_, part)| part)
                .filter(is_secret)
                .filter(|part| !is_host(part)),
        );
    } else if !is_path(value) {
        let is_secret = match promise {
            Promise::Secret => !is_ordinary(value),
            _ => has_random_part(value) && !tokens::is_placeholder(value),
        };
        secrets.extend(is_secret.then_some(value));
    }
    secrets
}

/// The `b` of each `scheme://a:b@host`.
pub(super) fn passwords_in_urls(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("://").filter_map(|(at, mark)| {
        let ends = |c: char| c.is_whitespace() || "/\"'<>`".contains(c);
        let (login, _) = text[at + mark.len()..]
            .split(ends)
            .next()?
            .rsplit_once('@')?;
        Some(login.split_once(':')?.1)
    })
}

fn is_path(value: &str) -> bool {
    // A key in base64 may start with a slash too.
    let is_absolute = value.starts_with('/') && (value.contains('.') || !has_random_part(value));
    is_absolute
        || ["./", "../", "~/"]
            .iter()
            .any(|start| value.starts_with(start))
        || value.contains(":\\")
}

/// Whether a value gives nothing away, even under a secret name.
pub(super) fn is_ordinary(value: &str) -> bool {
    const WORDS: &str = "true false none null undefined unset empty todo password pass passwd secret \
        token test testing dev development local production postgres mysql redis root admin user \
        guest dummy fake default";
    let is_reference = value.starts_with(['<', '{', '[', '%'])
        && value.ends_with(['>', '}', ']', '%'])
        || value.contains("${")
        || value.contains("$(")
        || value
            .strip_prefix('$')
            .is_some_and(|name| !name.contains(char::is_lowercase));
    let is_plain = |word: &str| {
        WORDS
            .split_whitespace()
            .any(|own| own.eq_ignore_ascii_case(word))
    };
    value.len() < 4
        || is_reference
        || value.len() < 6 && value.bytes().all(|byte| byte.is_ascii_digit())
        || value.split(['-', '_']).all(is_plain)
        || tokens::is_placeholder(value) && !has_random_part(value)
}

/// Whether a secret could as well be a word or a number in ordinary output.
pub(super) fn is_weak(value: &str) -> bool {
    let is_word = |c: char| c.is_alphabetic() || "-_. ".contains(c);
    let changes_case =
        value.chars().skip(1).any(char::is_uppercase) && value.contains(char::is_lowercase);
    value.len() < 6
        || value.len() < 12
            && (value.chars().all(is_word) && !changes_case || value.chars().all(char::is_numeric))
}
