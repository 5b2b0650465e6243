//! Tokens that their issuers mark with a prefix. They are found without a regex, because compiling
//! one costs more than the rest of a hook's run.

use std::ops::Range;

/// What a token is, the least length of what follows its prefix, and its prefixes.
const KINDS: [(&str, usize, &str); 22] = [
    ("GitHub token", 30, "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_"),
    ("GitLab token", 20, "glpat- glrt- gldt-"),
    ("API key", 20, "sk-"),
    (
        "API token",
        24,
        "gsk_ xai- pplx- nvapi- dckr_pat_ lin_api_ glsa_ sntrys_ sb_secret_",
    ),
    (
        "Stripe key",
        20,
        "sk_live_ sk_test_ rk_live_ rk_test_ whsec_",
    ),
    (
        "Slack token",
        20,
        "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-",
    ),
    ("npm token", 30, "npm_"),
    ("PyPI token", 40, "pypi-"),
    ("Hugging Face token", 30, "hf_"),
    ("Google key", 35, "AIza"),
    ("Google token", 24, "ya29. GOCSPX-"),
    ("SendGrid key", 40, "SG."),
    ("age key", 40, "AGE-SECRET-"),
    ("DigitalOcean token", 32, "doo_v1_ dop_v1_ dor_v1_"),
    ("Shopify token", 32, "shpat_ shpca_ shppa_ shpss_"),
    ("Supabase token", 32, "sbp_"),
    ("Databricks token", 32, "dapi"),
    ("Mailgun key", 32, "key-"),
    ("Twilio key", 32, "SK"),
    ("Vault token", 24, "hvs."),
    ("AWS key", 16, "AKIA ASIA"),
    ("JSON Web Token", 40, "eyJ"),
];

/// No token has fewer characters after its prefix.
const SHORTEST: usize = 12;

/// Text that is written like a token.
pub(crate) struct Token<'a> {
    pub(crate) range: Range<usize>,
    pub(crate) kind: &'static str,
    /// What follows the prefix.
    tail: &'a str,
    least: usize,
}

impl Token<'_> {
    /// Whether it could be a token, or the start of one, rather than a name such as `npm_config_cache`.
    pub(super) fn is_possible(&self) -> bool {
        let is_odd = |c: char| c.is_ascii_digit() || c.is_ascii_uppercase();
        self.tail.contains(is_odd) || self.range.len() > 30
    }

    /// Whether it is as long and as irregular as a real one.
    pub(crate) fn is_whole(&self) -> bool {
        let is_fixed = self.kind == "AWS key";
        self.tail.len() >= self.least
            && !is_placeholder(self.tail)
            && (is_fixed || super::random::has_random_part(self.tail))
    }
}

/// Whether the text stands where a secret would, as `YOUR_KEY_HERE` and `xxxxxxxx` do.
pub(crate) fn is_placeholder(text: &str) -> bool {
    const SIGNS: &str = "example placeholder changeme change_me change-me redacted your_ your- \
        xxxxx ***** 00000000 ...";
    let lower = text.to_ascii_lowercase();
    SIGNS.split_whitespace().any(|sign| lower.contains(sign))
}

pub(crate) fn find(text: &str) -> impl Iterator<Item = Token<'_>> {
    let long = super::runs(text, "_-.").filter(|(_, run)| run.len() > SHORTEST);
    long.filter_map(move |(range, run)| {
        // In JSON, a token may follow an escaped line break.
        let escape = text[..range.start].ends_with('\\').then_some(1);
        let inner = run.match_indices(['-', '.']).map(|(at, _)| at + 1);
        let mut starts = [0].into_iter().chain(escape).chain(inner.take(4));
        starts.find_map(|at| token_at(&run[at..], range.start + at))
    })
}

fn token_at(run: &str, start: usize) -> Option<Token<'_>> {
    // Names in code rarely get past this.
    if run.len() <= SHORTEST || run.len() <= 30 && run.bytes().all(|byte| byte >= b'_') {
        return None;
    }
    KINDS.iter().find_map(|&(kind, least, prefixes)| {
        let mut prefixes = prefixes.split(' ');
        let prefix = prefixes.find(|prefix| run.starts_with(prefix))?;
        let tail = tail_of(prefix, &run[prefix.len()..])?;
        Some(Token {
            range: start..start + prefix.len() + tail.len(),
            kind,
            tail,
            least,
        })
    })
}

/// The part of `rest` that belongs to a token with this prefix.
fn tail_of<'a>(prefix: &str, rest: &'a str) -> Option<&'a str> {
    let word = rest.split(['.', '-', '_']).next()?;
    let consists_of = |is: fn(&u8) -> bool| word.as_bytes().iter().all(is);
    match prefix {
        "AKIA" | "ASIA" => {
            let is_id = consists_of(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
            (is_id && word.len() == 16).then_some(word)
        }
        // These prefixes are too common to go by alone.
        "dapi" | "key-" | "SK" => {
            (consists_of(u8::is_ascii_hexdigit) && word.len() == 32).then_some(word)
        }
        _ => {
            let parts = rest.split('.').take_while(|part| part.len() >= SHORTEST);
            let (count, length) =
                parts.fold((0, 0), |(count, sum), part| (count + 1, sum + part.len()));
            let least_parts = if prefix == "eyJ" { 2 } else { 1 };
            (count >= least_parts).then(|| &rest[..length + count - 1])
        }
    }
}
