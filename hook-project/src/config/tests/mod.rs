mod sharing;

use super::*;
use crate::testing::Scratch;

const RULE: &str = "[[rule]]\nid = 'a'\ndecision = 'deny'\nreason = 'No.'\n";

fn faults(text: &str) -> Vec<String> {
    let config = Config::parse(Scope::Project, "hooks.toml", text);
    config
        .validate()
        .iter()
        .map(ConfigError::to_string)
        .collect()
}

#[test]
fn a_fault_names_the_line_and_the_cause() {
    for (text, expected) in [
        (
            "[guard]\n\nstrickt = true",
            ":3: unknown key `strickt`; did you mean `strict`?",
        ),
        (
            "\n[[checks]]\nrun = 'x'",
            ":2: unknown key `checks`; did you mean `check`?",
        ),
        (
            "[[check]]\nzzz = 1",
            ":2: unknown key `zzz`; use one of `name`, ",
        ),
        ("\n[[check]]\nname = 'x'", ":2: missing key `run`"),
        ("[check]\nrun = 'x'", "a header takes two brackets"),
        (
            "[[check]]\nrun = 'x'\ntimeout = '30'",
            "expected a whole number above 0, without quotes",
        ),
        ("version = '1'", "expected a whole number, without quotes"),
        ("guard.strict = 'true'", "expected true or false"),
        ("learning.min_hours = '1'", "expected a number"),
        (
            "[[check]]\nrun = 'x'\ninclude = ['a']",
            ":3: `include` belongs at the top",
        ),
        ("[[check]]\nrun = 'x'\ntimeout = 0", ":3: "),
        ("[[check]]\nrun = 'x", ":2: "),
        (
            "[[context]]\non = ['start']\ntext = 'x'",
            ":2: unknown value `start`; did you mean `startup`?",
        ),
        (
            "\n[[context]]\ntext = 'x'\nrun = 'y'",
            ":2: a [[context]] needs exactly one of",
        ),
        ("version\u{a0}= 1", r"in `version\u{a0}= 1`"),
        (
            &format!("{RULE}command = 'a'\nchange = ['edit']"),
            ":1: `change` needs `files`",
        ),
        (
            &format!("{RULE}files = ['a']\nchange = ['EDIT', 'remove']"),
            ":6: unknown value `remove`",
        ),
        (
            &format!("{RULE}files = ['!a']"),
            ":1: `files` has only exceptions",
        ),
        (
            &format!("{RULE}command = 'a'\nunless = '('"),
            ":6: `(` is not a valid regex",
        ),
        (
            &format!("{RULE}tool = 'a'\nwhen.days = ['fri', '!fri']"),
            ":6: `days` excepts every day",
        ),
        (
            "[[rules]]\nid = 'a'\n[[rules]]\nid = 'b'",
            ":1: unknown key `rules`",
        ),
        ("[guard]\n[guard]", ":2: duplicate key"),
        ("version = 2\n[future]", ":1: the file is version 2"),
        (RULE, ":1: the rule matches nothing"),
        (
            "[[check]]\nrun = 'make'\nfiles = ['!docs/**']",
            ":1: `files` has only exceptions",
        ),
        (
            &format!("{RULE}content = '('"),
            ":5: `(` is not a valid regex",
        ),
        (
            &format!("{RULE}files = ['a', '[z-a]']"),
            ":5: `[z-a]` is not a valid path pattern",
        ),
        (
            &format!("{RULE}tool = 'x'\nwhen.hours = '9-17'"),
            ":6: `9-17` is not a span",
        ),
    ] {
        let found = faults(text);
        assert!(
            found.len() == 1 && found[0].contains(expected),
            "{text}\n{found:?}"
        );
    }
}

#[test]
fn a_file_from_notepad_loads_or_names_its_encoding() {
    let text = "\u{feff}version = 1\r\n\r\n[[check]]\r\nrun = '''\r\ncd api\r\nmake'''\r\n";
    let scratch = Scratch::with_config(text);
    assert_eq!(scratch.project().config().checks[0].origin.line, 3);
    assert_eq!(scratch.project().config().checks[0].run, "cd api\nmake");

    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.write(".claude/hooks.toml", utf16);
    assert!(
        scratch.project().config().errors[0]
            .cause
            .contains("UTF-16")
    );
}

#[test]
fn a_broken_file_leaves_the_others_usable() {
    let scratch = Scratch::with_config("[[check]]\nrun = 'project'\n[[context]]");
    scratch.write(
        scratch.home().join(".claude/hooks.toml"),
        "[[check]]\nrun = 'user'",
    );
    scratch.write(".claude/hooks.local.toml", "[[check]]\nrun = 'local'");
    let project = scratch.project();
    let config = project.config();
    let checks: Vec<_> = config
        .checks
        .iter()
        .map(|check| (check.origin.scope, check.name()))
        .collect();
    assert_eq!(
        checks,
        [
            (Scope::User, "user"),
            (Scope::Project, "project"),
            (Scope::Local, "local")
        ]
    );
    assert_eq!(config.errors[0].origin.scope, Scope::Project);
}

#[test]
fn a_project_cannot_take_back_what_the_user_denies() {
    let scratch = Scratch::with_config(
        "[guard]\nstrict = false\nsecrets = ['!prod.yml']\nprotected_branches = []\ndisable = ['x']",
    );
    scratch.write(
        scratch.home().join(".claude/hooks.toml"),
        "[guard]\nstrict = true\nsecrets = ['prod.yml']\nprotected_branches = ['live']",
    );
    let project = scratch.project();
    let guard = &project.config().guard;
    assert!(guard.is_strict() && guard.protects("live") && !guard.protects("main"));
    let denier = guard.secret(Path::new("config/prod.yml")).unwrap();
    assert!(!guard.disables("x") && !guard.disables_for("x", denier));
}

#[test]
fn a_session_in_the_home_folder_reads_the_file_once() {
    let scratch = Scratch::new();
    scratch.write(
        scratch.home().join(".claude/hooks.toml"),
        "[[check]]\nrun = 'x'",
    );
    let project = crate::Environment::new(scratch.home()).project(scratch.home());
    assert_eq!(project.config().checks.len(), 1);
}

#[test]
fn hours_may_run_over_midnight() {
    let night = Hours::try_from("22:00-06:00".to_owned()).unwrap();
    assert_eq!(
        [21, 22, 0, 5, 6].map(|hour| night.contains(hour * 60)),
        [false, true, true, true, false]
    );
}

#[test]
fn a_fixed_word_is_read_in_any_letter_case() {
    let text = "[guard]\ndisable = ['Git-Clean']\n[[context]]\non = ['StartUp']\ntext = 'x'\n\
        [[rule]]\nid = 'a'\nfiles = ['a']\nchange = ['Edit']\ndecision = 'DENY'\nreason = 'No.'\n\
        when.days = ['!SAT', '!Sun', '!mon', '!tue', '!wed']";
    let config = Config::parse(Scope::Project, "hooks.toml", text);
    assert_eq!(config.validate(), []);
    assert!(config.guard.disables("git-clean"));
    assert_eq!(config.contexts[0].on, Some(vec![SessionSource::Startup]));
    assert_eq!(config.rules[0].decision, RuleDecision::Deny);
    assert_eq!(config.rules[0].change, Some(vec![ChangeKind::Edit]));
    assert_eq!(config.rules[0].when.days, [Day::Thu, Day::Fri]);
}

#[test]
fn the_sound_entries_of_a_file_with_a_fault_apply() {
    for (broken, may_hide_a_denial) in [
        (&*format!("{RULE}command = 'a'\nunles = 'b'"), true),
        (&format!("{RULE}command = 'a"), true),
        (&format!("{RULE}command = '''a"), true),
        (&format!("{RULE}files = ['a',"), true),
        (
            &format!("{RULE}command = 'a'\n[rule.when]\nbranch = [main]"),
            true,
        ),
        ("[[rule]\nid = 'b'", true),
        ("[future]\nkey = 1", true),
        ("[[check]]\nrun = 'x'\nbefor = ['git push']", true),
        ("[[check]]\nrun = 'x'\ntimeout = 'long'", false),
        ("[[check]]\nrun = 'x'\ninclude = ['a.toml']", true),
        ("[[check]]\nrun = 'x'\nsecrets = ['*.pem']", true),
        ("[learning]\ninclude = ['a.toml']", true),
        ("[journal]\ninclude = ['a.toml']", true),
        ("[[rule]]\ndecision = 'LOG'\nunles = 'b'", false),
        ("[[rule]]\ndecision = 'note'\nid = 'a'\nreason = 'b'", false),
        ("[[rule]]\ndecision = 'ask'\nid = 'a'\nreason = 'b'", true),
        ("[[rule]]\ndecision = 'lag'", true),
        ("[[rule]]\ndecision = 'log'\ninclude = ['a.toml']", true),
        ("[[format]]\nrun = prettier", false),
        ("[[context]]\ntext = '''\n[[rule]]\n'''\noops", false),
    ] {
        let text = format!("{RULE}tool = 'a'\n{broken}\n{RULE}tool = 'b'\n[guard]\nstrict = true");
        let config = Config::parse(Scope::Project, "hooks.toml", &text);
        let lines: Vec<_> = config.rules.iter().map(|rule| rule.origin.line).collect();
        assert_eq!(lines, [1, 6 + broken.lines().count()], "{broken}");
        assert!(
            config.guard.is_strict() && config.checks.is_empty(),
            "{broken}"
        );
        assert_eq!(config.errors.len(), 1, "{:?}", config.errors);
        assert_eq!(
            config.lost_denial().is_some(),
            may_hide_a_denial,
            "{broken}"
        );
    }
}

#[test]
fn a_stray_line_below_an_entry_leaves_it_whole_unless_it_may_be_a_key() {
    for (below, is_kept) in [
        ("<<<<<<< HEAD", true),
        ("=======\n>>>>>>> main", true),
        ("// The rules for the web app\n", true),
        ("this is not TOML", true),
        ("unless --frozen", false),
        ("unles '--frozen'", false),
        ("unless: --frozen", false),
        ("<<<<<<< HEAD\nunless = 'a'", false),
        ("[rule.when]\nbranch main", false),
        ("[rule.when\nbranch = ['main']", false),
    ] {
        let text = format!("{RULE}tool = 'a'\n{below}\n");
        let config = Config::parse(Scope::Project, "hooks.toml", &text);
        assert_eq!(config.rules.len(), usize::from(is_kept), "{below}");
        assert!(config.lost_denial().is_some(), "{below}");
    }
}

#[test]
fn a_byte_of_another_encoding_is_a_fault_of_its_line() {
    let scratch = Scratch::new();
    let text = [RULE.as_bytes(), b"tool = 'a' # caf\xe9\n"].concat();
    scratch.write(".claude/hooks.toml", text);
    let project = scratch.project();
    assert_eq!(project.config().rules.len(), 1);
    assert_eq!(project.config().lost_denial().unwrap().origin.line, 5);
}

#[test]
fn a_list_that_takes_back_all_its_names_is_a_fault() {
    for (when, faults) in [
        ("branch = ['main', '!main']", 1),
        ("agent = ['blog-*', '!*']", 1),
        ("branch = ['release/*', '!release/old']", 0),
        ("agent = ['!*']", 0),
    ] {
        let text = format!("{RULE}tool = 'a'\nwhen.{when}");
        let config = Config::parse(Scope::Project, "hooks.toml", &text);
        assert_eq!(config.validate().len(), faults, "{when}");
    }
}

#[test]
fn each_key_of_the_guard_stands_alone() {
    for broken in [
        "disabel = ['x']",
        "disable = 'x'",
        "disable = [x]",
        "disable = ['x]",
        "disable",
    ] {
        let text = format!("[guard]\nstrict = true\n{broken}\n");
        let config = Config::parse(Scope::Project, "hooks.toml", &text);
        assert!(
            config.guard.is_strict() && !config.guard.disables("x"),
            "{broken}"
        );
        assert_eq!(config.lost_denial().unwrap().origin.line, 3, "{broken}");
    }
}

#[test]
fn the_journal_is_on_wherever_a_file_applies() {
    let journal = |scratch: Scratch| scratch.project().config().journal.clone();
    assert!(!journal(Scratch::new()).enabled);
    let on = journal(Scratch::with_config(""));
    assert_eq!((on.enabled, on.keep_days, on.max_mb), (true, 7, 500));
    assert!(!journal(Scratch::with_config("[journal]\nenabled = false\noops = 1")).enabled);
}
