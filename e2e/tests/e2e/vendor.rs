//! `hookctl init --vendor`, and teammates who lack the programs.

use std::fs;

use e2e::{Output, Sandbox, bash, host};
use serde_json::json;

const FOLDER: &str = ".claude/hooks/vendored";
const PROGRAM: &str = ".claude/hooks/vendored/hookctl";
const SETTINGS: &str = ".claude/settings.json";

/// A Unix platform that is not this one.
const OTHER: [&str; 2] = match cfg!(target_os = "macos") {
    true => ["aarch64-unknown-linux-gnu", "Linux aarch64"],
    false => ["aarch64-apple-darwin", "Darwin arm64"],
};

fn vendored() -> Sandbox {
    let sandbox = Sandbox::with_nothing_installed();
    sandbox.hookctl(&["init", "--vendor"]).assert_success();
    sandbox
}

fn vendor_archive(sandbox: &Sandbox, target: &str) -> Output {
    let archive = sandbox.archive(target, "0.0.1");
    sandbox.hookctl(&["init", "--vendor", "--archive", archive.to_str().unwrap()])
}

fn clone_of(origin: &Sandbox) -> Sandbox {
    origin.commit();
    let mut clone = Sandbox::without_git("Jo's clone");
    clone.hide_programs();
    clone.git(&["clone", "-q", origin.project().to_str().unwrap(), "."]);
    clone
}

/// All that a person sees of `claude -p`.
fn one_line_for_the_person(sandbox: &Sandbox) -> String {
    let run = sandbox.claude("go").replies([bash("touch made")]).run();
    assert!(!sandbox.exists("made"), "{run}");
    let plain = Output::of(sandbox.command(host()).arg("-p"), "go");
    let seen = plain.stdout + &plain.stderr;
    assert_eq!(seen.lines().count(), 1, "{seen}");
    seen
}

#[test]
fn a_clone_with_nothing_installed_gets_every_hook_whatever_git_is_told() {
    let origin = Sandbox::with_nothing_installed();
    origin.write(".gitignore", "bin/\nvendor/\n*.exe\nhookctl\n");
    origin.write(".gitattributes", "* text eol=crlf\n");
    origin.git(&["config", "core.fileMode", "false"]);
    origin.hooks_toml(
        "[[context]]\non = ['startup']\ntext = 'The walrus ships.'\n[[check]]\nrun = 'echo >../checked'",
    );
    vendor_archive(&origin, "x86_64-pc-windows-msvc").assert_success();

    let clone = clone_of(&origin);
    let bytes = |sandbox: &Sandbox| fs::read(sandbox.path(PROGRAM)).unwrap();
    assert!(bytes(&clone) == bytes(&origin) && !bytes(&clone).starts_with(b"#!"));
    assert!(clone.exists(format!("{PROGRAM}.exe")));
    let run = clone.assert_guarded(&[]);
    assert!(
        run.saw("The walrus ships.") && clone.exists("../checked"),
        "{run}"
    );
    let mut messages = run.system_messages();
    messages.retain(|message| !message.ends_with(hook_project::allow::HINT));
    assert_eq!(messages, [""; 0]);
    let doctor = clone.hookctl(&["doctor", "--json"]).assert_success().json();
    assert_eq!(
        (&doctor["findings"], &doctor["fired"]),
        (&json!([]), &json!(11))
    );
}

#[test]
fn another_platforms_archive_brings_a_launcher_that_chooses() {
    let origin = vendored();
    let init = vendor_archive(&origin, OTHER[0]).assert_success();
    assert!(init.says("is at 0.0.1"), "{init}");
    origin.hookctl(&["init", "--vendor"]).assert_success();

    let clone = clone_of(&origin);
    clone.assert_guarded(&[]);
    clone.hookctl(&["doctor"]).assert_success();

    clone.stand_in("uname", &format!("echo {}", OTHER[1]));
    let chosen = Output::of(&mut clone.command(clone.path(PROGRAM)), "");
    assert!(chosen.says(OTHER[0]), "{chosen}");

    clone.stand_in("uname", "echo FreeBSD riscv");
    fs::remove_file(clone.path("made")).unwrap();
    assert!(one_line_for_the_person(&clone).contains("hookctl init --vendor"));
}

#[test]
fn a_teammate_on_another_platform_gets_one_line_whose_advice_works() {
    let sandbox = vendored();
    let mut foreign = fs::read(sandbox.path(PROGRAM)).unwrap();
    foreign[4..20].fill(0);
    sandbox.write(PROGRAM, foreign);
    let line = one_line_for_the_person(&sandbox);
    assert!(
        line.contains("Install hookctl") && line.contains("hookctl init --vendor"),
        "{line}"
    );

    let init = sandbox
        .hookctl(&["init", "--vendor", "--json"])
        .assert_success();
    assert_eq!(init.json()["files"][1]["change"], "updated", "{init}");
    sandbox.assert_guarded(&[]);
}

#[test]
fn a_teammate_whose_path_lacks_the_programs_gets_one_line() {
    let origin = Sandbox::new();
    origin.hookctl(&["init"]).assert_success();
    let line = one_line_for_the_person(&clone_of(&origin));
    assert!(
        line.contains("Install hookctl") && line.contains("PATH"),
        "{line}"
    );
}

#[test]
fn vendoring_takes_over_a_plain_install_and_a_plain_init_keeps_it() {
    let sandbox = Sandbox::new();
    sandbox.hookctl(&["init"]).assert_success();
    sandbox
        .hookctl(&["init", "--vendor", "--dry-run"])
        .assert_success();
    assert!(!sandbox.exists(FOLDER));

    sandbox.hookctl(&["init", "--vendor"]).assert_success();
    let expected = vendored().read(SETTINGS);
    assert_eq!(sandbox.read(SETTINGS), expected);
    sandbox.hookctl(&["init"]).assert_success();
    assert_eq!(sandbox.read(SETTINGS), expected);
}

#[test]
fn the_vendored_program_can_upgrade_and_uninstall_itself() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "{\n  \"model\": \"opus\"\n}\n");
    sandbox.hooks_toml("# ours\n");
    sandbox.write(".claude/hooks/ours.sh", "true\n");
    sandbox.write(".claude/learning/global.md", "- Use commas.\n");
    sandbox.commit();
    vendor_archive(&sandbox, "x86_64-pc-windows-msvc").assert_success();

    let itself = |args: &[&str]| {
        Output::of(sandbox.command(sandbox.path(PROGRAM)).args(args), "").assert_success()
    };
    let archive = sandbox.archive(OTHER[0], "0.0.1");
    itself(&["init", "--vendor", "--archive", archive.to_str().unwrap()]);
    itself(&["uninstall"]);
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]), "");
    assert!(!sandbox.exists(FOLDER));
}

#[test]
fn a_wrong_archive_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    let archive = sandbox.archive(OTHER[0], "0.0.1");
    let refuses = |path: &std::path::Path, cause| {
        let init = sandbox.hookctl(&["init", "--vendor", "--archive", path.to_str().unwrap()]);
        assert!(init.code == 1 && init.says(cause), "{init}");
        assert!(!sandbox.exists(".claude"));
    };
    sandbox.write(&archive, "something else");
    refuses(&archive, "does not match the checksum");
    fs::remove_file(archive.with_added_extension("sha256")).unwrap();
    refuses(&archive, "not a release archive");
    refuses(
        &sandbox.write("../programs.tar.gz", ""),
        "its name does not say",
    );
    refuses(&archive.with_extension("zip"), "no such file");
}

#[test]
fn init_says_when_git_would_leave_the_programs_out() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "hooks/\n");
    let init = sandbox.hookctl(&["init", "--vendor"]);
    assert!(init.says("git add -f"), "{init}");
}

#[test]
fn the_guard_asks_before_its_folder_changes_even_if_a_host_drops_args() {
    let sandbox = vendored();
    for args in [&["hook-pretooluse"][..], &[]] {
        let answer = |line: &str| {
            let payload = json!({
                "hook_event_name": "PreToolUse", "cwd": sandbox.project(),
                "tool_name": "Bash", "tool_input": {"command": line},
            });
            let mut guard = sandbox.command(sandbox.path(PROGRAM));
            guard
                .args(args)
                .env("CLAUDE_PROJECT_DIR", sandbox.project());
            Output::of(&mut guard, payload.to_string())
        };
        for line in [format!("cp /bin/true {PROGRAM}"), format!("rm -r {FOLDER}")] {
            let decision = &answer(&line).json()["hookSpecificOutput"]["permissionDecision"];
            assert_eq!(decision, "ask", "{line}");
        }
        assert_eq!(answer("git reset --hard").code, 2);
        assert_eq!(answer("git status").assert_success().stdout, "");
    }
}

#[test]
fn a_program_that_came_with_a_clone_is_not_started_by_looking() {
    let sandbox = Sandbox::new();
    sandbox.hookctl(&["init", "--vendor"]).assert_success();
    let started = sandbox.root().join("started");
    sandbox.script(PROGRAM, &format!("touch '{}'", started.display()));
    for args in [&["doctor"][..], &["map"], &["init", "--dry-run"]] {
        sandbox.hookctl(args).assert_success();
    }
    assert!(!started.exists());

    let index = json!({"format": 1, "platforms": {"windows-x86_64": "0.1.0"}});
    sandbox.write(format!("{FOLDER}/platforms.json"), index.to_string());
    let doctor = sandbox.hookctl(&["doctor"]);
    assert!(
        doctor.code == 1 && doctor.says("no program for this platform"),
        "{doctor}"
    );
}
