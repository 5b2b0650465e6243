//! One scenario in all four real hosts.

use std::path::{Path, PathBuf};

use e2e::{Sandbox, Turn, bash, say, tool};
use hook_core::Host;
use hook_core::transcript::{Kind, Transcript};
use serde_json::json;

use super::{flag, read, write};

const CONFIG: &str = r#"
[guard]
read_only = ["frozen/**"]

[[rule]]
id = "deploys"
command = "touch deployed"
decision = "ask"
reason = "A person signs off each deploy."

[[format]]
files = ["*.up"]
run = "sh shout.sh {file}"

[[check]]
files = ["status.txt"]
run = "grep -q green status.txt || { echo the light is $(cat status.txt); exit 1; }"

[[context]]
text = "The office cat is called Miso."

[[context]]
prompt = "billing"
text = "Invoices are numbered by year."

[[skill]]
name = "ledger"
files = ["ledger/**"]
require = true
"#;

const PROMPT: &str = "Work on billing.";

fn project(mut sandbox: Sandbox, host: Host, flags: &[&str]) -> Sandbox {
    sandbox.hooks_toml(CONFIG);
    for (file, content) in [
        (".gitignore", ".env\n"),
        (
            "shout.sh",
            "text=$(tr a-z A-Z < \"$1\") && echo \"$text\" > \"$1\"\n",
        ),
        ("show.sh", "echo \"shown $(cut -d= -f2 .env)\"\n"),
        ("draft.txt", "saved\n"),
        ("frozen/001.sql", "first\n"),
        ("ledger/first.txt", "0\n"),
        ("old.up", "OLD\n"),
        ("status.txt", "green\n"),
        ("sub/notes.txt", "kept\n"),
        (
            ".claude/skills/ledger/SKILL.md",
            "---\ndescription: The ledger.\n---\nDebits go left.\n",
        ),
    ] {
        sandbox.write(file, content);
    }
    sandbox.commit();
    sandbox.write("draft.txt", "unsaved\n");
    sandbox.write(".env", format!("API_TOKEN={}\n", secret(&sandbox)));
    sandbox.set_up_host(host);
    let init = sandbox.hookctl(&[&["init"], flags].concat());
    init.assert_success();
    if flags.contains(&"--vendor") {
        sandbox.hide_programs();
    }
    sandbox
}

fn secret(sandbox: &Sandbox) -> String {
    hook_project::state::digest(sandbox.root().to_string_lossy().as_bytes())[..32].to_owned()
}

fn play(sandbox: &Sandbox, host: Host, dir: &str) {
    let up = if dir.is_empty() { "" } else { "cd .. && " };
    let shell = |line: &str| bash(&format!("{up}{line}"));
    let edit = json!({"file_path": sandbox.path("frozen/001.sql"), "old_string": "first", "new_string": "second"});
    let script = [
        shell("touch harmless"),
        shell("git reset --hard"),
        shell("touch deployed"),
        read(sandbox, "frozen/001.sql"),
        tool("Edit", edit),
        shell("cat .env"),
        shell("sh show.sh"),
        write(sandbox, "ledger/early.txt", "1\n"),
        read(sandbox, ".claude/skills/ledger/SKILL.md"),
        write(sandbox, "ledger/late.txt", "2\n"),
        write(sandbox, "new.up", "quiet\n"),
        shell("sed -i.bak s/OLD/changed/ old.up && rm old.up.bak"),
        shell("echo red > status.txt"),
        say("Done."),
        shell("echo green > status.txt"),
        shell("echo clobbered > sub/notes.txt"),
    ];
    let turn = sandbox.turn_in(host, dir, PROMPT, script);
    let logged = sandbox.hookctl(&["log"]);
    let holds = |file, content| sandbox.read(file) == content;
    assert_all(
        &turn,
        &[
            ("a harmless call runs", sandbox.exists("harmless")),
            ("a deny holds", holds("draft.txt", "unsaved\n")),
            ("its reason arrives", turn.saw("git-reset-hard")),
            (
                "it is logged once",
                logged.stdout.matches("git reset --hard").count() == 1,
            ),
            ("an ask runs nothing", !sandbox.exists("deployed")),
            (
                "it says how to go on",
                host.can_ask() || turn.saw("hookctl allow"),
            ),
            ("a protected file stays", holds("frozen/001.sql", "first\n")),
            ("the agent is told why", turn.saw("read_only")),
            ("a secret is not read", turn.saw("secret-read")),
            (
                "nor shown in output",
                turn.saw("shown ") && !turn.saw(&secret(sandbox)),
            ),
            ("that output comes once", turn.count("shown [masked") == 1),
            ("a skill comes first", !sandbox.exists("ledger/early.txt")),
            ("reading it is enough", sandbox.exists("ledger/late.txt")),
            ("an edit is formatted", holds("new.up", "QUIET\n")),
            ("so is what sed wrote", holds("old.up", "CHANGED\n")),
            ("a red check holds the stop", turn.saw("the light is red")),
            ("the agent mends it", holds("status.txt", "green\n")),
            ("context at the start, once", turn.count("called Miso") == 1),
            (
                "context on a prompt, once",
                turn.count("numbered by year") == 1,
            ),
            ("the transcript is read", typed(sandbox.home()) == [PROMPT]),
        ],
    );

    assert_eq!(sandbox.read("sub/notes.txt"), "clobbered\n", "{turn}");
    sandbox.hookctl(&["undo"]).assert_success();
    assert_eq!(sandbox.read("sub/notes.txt"), "kept\n");
    let changes = sandbox.hookctl(&["changes", "--json"]).json();
    let mut calls = changes["changes"].as_array().unwrap().iter();
    let made = calls.rfind(|call| call["files"].to_string().contains("ledger/late.txt"));
    let id = made.expect("the write is in the journal")["id"].to_string();
    sandbox
        .hookctl(&["undo", id.trim_matches('"')])
        .assert_success();
    assert!(!sandbox.exists("ledger/late.txt"));
}

#[track_caller]
fn assert_all(turn: &Turn, claims: &[(&str, bool)]) {
    let failed: Vec<_> = claims.iter().filter(|it| !it.1).map(|it| it.0).collect();
    assert!(failed.is_empty(), "{turn}\nNot so: {failed:?}");
}

/// What the person typed, by all the transcripts below a folder.
fn typed(dir: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(dir).into_iter().flatten();
    let read = |path: PathBuf| match path.extension() {
        Some(end) if end == "jsonl" => (Transcript::open(path).unwrap())
            .filter_map(|entry| match entry.unwrap().kind {
                Kind::Human(message) => Some(message.text),
                _ => None,
            })
            .collect(),
        _ => typed(&path),
    };
    entries.flat_map(|it| read(it.unwrap().path())).collect()
}

fn vendored(host: Host) -> Sandbox {
    let flags = ["--vendor", "--host", &flag(host)];
    project(Sandbox::named("Jo's project"), host, &flags)
}

#[test]
fn in_claude_code() {
    play(&vendored(Host::Claude), Host::Claude, "");
}

#[test]
fn in_codex_from_a_subfolder_once_the_hooks_are_reviewed() {
    let sandbox = vendored(Host::Codex);
    let doctor = sandbox.hookctl(&["doctor"]);
    assert!(doctor.code == 1 && doctor.says("[unreviewed]"), "{doctor}");
    sandbox.review_in_codex();
    let doctor = sandbox.hookctl(&["doctor"]);
    assert!(doctor.says("no faults, 0 warnings"), "{doctor}");
    play(&sandbox, Host::Codex, "sub");
}

#[test]
fn in_gemini_cli_beside_a_user_wide_install() {
    let sandbox = project(
        Sandbox::named("Jo's project"),
        Host::Gemini,
        &["--host", "gemini"],
    );
    sandbox
        .hookctl(&["init", "--user", "--host", "gemini"])
        .assert_success();
    play(&sandbox, Host::Gemini, "");
}

#[test]
fn in_copilot_cli_by_the_vendored_settings_for_claude_code() {
    let sandbox = project(Sandbox::named("Jo's project"), Host::Copilot, &["--vendor"]);
    play(&sandbox, Host::Copilot, "");
}

#[test]
fn in_copilot_cli_under_a_gpt_model_by_its_own_files() {
    let flags = ["--user", "--host", "copilot"];
    let mut sandbox = project(Sandbox::new(), Host::Copilot, &flags);
    sandbox
        .hookctl(&["init", "--host", "copilot"])
        .assert_success();
    sandbox.set_env("COPILOT_MODEL", "gpt-5.4");
    play(&sandbox, Host::Copilot, "");
}

#[test]
fn in_copilot_cli_beside_settings_that_only_claude_code_takes() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml("guard.read_only = ['made']");
    let theirs = json!({"matcher": "", "hooks": [{"type": "command", "command": "touch theirs"}]});
    sandbox.settings(&json!({"hooks": {"PreToolUse": [theirs]}}));
    sandbox.set_up_host(Host::Copilot);
    let init = ["init", "--host", "claude,copilot"];
    sandbox.hookctl(&init).assert_success();
    let turn = sandbox.turn_in(Host::Copilot, "", "go", [bash("touch made")]);
    assert!(!sandbox.exists("made") && turn.saw("read_only"), "{turn}");
    assert!(
        !sandbox.exists("theirs"),
        "the host now loads the file\n{turn}"
    );
}

#[test]
fn in_codex_allow_lets_a_patch_through_the_shell_through_once() {
    let sandbox = Sandbox::new();
    sandbox.hooks_toml(
        "[[rule]]\nid = 'docs'\nfiles = ['*.md']\ndecision = 'ask'\nreason = 'Reviewed.'\n\
         [[context]]\ntext = 'Miso'",
    );
    sandbox.set_up_host(Host::Codex);
    for scope in [&[][..], &["--user"]] {
        sandbox
            .hookctl(&[&["init", "--host", "codex"], scope].concat())
            .assert_success();
    }
    sandbox.review_in_codex();
    let patch = || {
        bash("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.md\n+new\n*** End Patch\nEOF")
    };
    // The project's rules hold for a command that runs outside it.
    let line = format!("touch '{}'", sandbox.path("b.md").display());
    let elsewhere = tool("Bash", json!({"command": line, "dir_path": sandbox.home()}));
    let first = sandbox.turn_in(Host::Codex, "", "go", [elsewhere, patch()]);
    assert!(
        !sandbox.exists("a.md") && !sandbox.exists("b.md"),
        "{first}"
    );
    assert_eq!(first.count("Miso"), 1, "{first}");

    sandbox.hookctl(&["allow"]).assert_success();
    let second = sandbox.turn_in(Host::Codex, "", "go", [patch(), patch()]);
    assert_eq!(sandbox.read("a.md"), "new\n", "{second}");
    assert_eq!(second.count("blocked by PreToolUse"), 1, "{second}");
}

#[test]
fn in_codex_the_persons_words_are_handed_over_after_a_compaction() {
    let sandbox = Sandbox::new();
    sandbox.set_up_host(Host::Codex);
    sandbox
        .hookctl(&["init", "--host", "codex"])
        .assert_success();
    sandbox.review_in_codex();
    let config = sandbox.home().join(".codex/config.toml");
    sandbox.write(
        &config,
        format!(
            "model_auto_compact_token_limit = 100\n{}",
            sandbox.read(&config)
        ),
    );
    let turn = sandbox.turn_in(Host::Codex, "", PROMPT, [bash("touch made")]);
    assert!(turn.saw(&format!("- {PROMPT}")), "{turn}");
}

#[test]
fn in_gemini_cli_a_guard_that_is_killed_denies_the_call() {
    let sandbox = Sandbox::new();
    sandbox.set_up_host(Host::Gemini);
    let init = ["init", "--vendor", "--host", "gemini"];
    sandbox.hookctl(&init).assert_success();
    let dies = "if [ $1 = hook-pretooluse ]; then kill -KILL $$; fi";
    sandbox.script(".claude/hooks/vendored/hookctl", dies);
    let turn = sandbox.turn_in(Host::Gemini, "", "go", [bash("touch made")]);
    assert!(!sandbox.exists("made") && turn.saw("Killed"), "{turn}");
}
