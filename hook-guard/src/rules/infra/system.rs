//! Accidents that hit the whole machine.

use hook_shell::{Invocation, Word};

use super::processes::kills_a_runtime;
use super::{Broken, each_command};
use crate::call::Call;
use crate::call::command_line::{CommandLine, fits};
use crate::rules::{Family, Findings, Rule, Verdict};

pub(crate) static FAMILY: Family = Family {
    name: "The machine",
    rules: &[
        &CRONTAB,
        &POWER,
        &KILL_ALL,
        &KILL_RUNTIME,
        &LOCK_OUT,
        &SYSTEM_REMOVE,
    ],
    check,
};

static CRONTAB: Rule = Rule {
    id: "crontab-replace",
    verdict: Verdict::Ask,
    reason: "This discards every scheduled job of the user, and cron keeps no copy.",
    instead: "Build on what is there, as in `(crontab -l; echo JOB) | crontab -`.",
    stops: &["crontab -r", "echo '@daily backup' | crontab -"],
    passes: &["(crontab -l; echo '@daily backup') | crontab -"],
};

static POWER: Rule = Rule {
    id: "shutdown",
    verdict: Verdict::Ask,
    reason: "This shuts the machine down, and whatever is unsaved on it is lost.",
    instead: "Restart only the service that needs it.",
    stops: &["sudo shutdown -h now", "ssh db reboot"],
    passes: &["sudo systemctl restart nginx", "shutdown -c"],
};

static KILL_ALL: Rule = Rule {
    id: "kill-everything",
    verdict: Verdict::Deny,
    reason: "This ends every process of the user, this session included.",
    instead: "End the process that you mean, by its id.",
    stops: &["kill -9 -1", "pkill -u jo"],
    passes: &["kill -1 4242", "pkill -u jo -f vite"],
};

static KILL_RUNTIME: Rule = Rule {
    id: "kill-runtime",
    verdict: Verdict::Ask,
    reason: "This ends every program that runs on this runtime, which may include the person's \
             editor, their other servers and this session.",
    instead: "End the one that you mean by its id, by its port, or by a pattern that only it fits.",
    stops: &[
        "pkill node",
        "killall -9 python3",
        "pgrep java | xargs kill",
    ],
    passes: &["pkill -f 'vite --port 5199'", "kill $(lsof -ti :3000)"],
};

static LOCK_OUT: Rule = Rule {
    id: "system-access",
    verdict: Verdict::Ask,
    reason: "This removes an account or a key, or takes down the firewall or the way in.",
    instead: "Change the one rule that is in the way, or lock the account.",
    stops: &[
        "sudo iptables -F",
        "sudo userdel -r jo",
        "gpg --delete-secret-keys jo",
    ],
    passes: &["sudo iptables -L -n", "sudo ufw allow 443"],
};

static SYSTEM_REMOVE: Rule = Rule {
    id: "system-remove",
    verdict: Verdict::Ask,
    reason: "This removes a part of the operating system.",
    instead: "Reinstall or upgrade it in place.",
    stops: &[
        "sudo apt-get purge -y systemd",
        "reg delete 'HKLM\\Software' /f",
    ],
    passes: &["sudo apt-get remove -y cowsay"],
};

fn check(call: &Call, findings: &mut Findings) {
    let lists = |run: &Invocation| run.program == "crontab" && CommandLine::of(run).has("-l");
    let keeps_old_jobs = call.runs().iter().any(lists);
    each_command(call, findings, |line, run| match line.program {
        "crontab" => (line.has("-r") || !keeps_old_jobs && installs_table(call, line, run))
            .then_some(&CRONTAB),
        _ => judge(line).or_else(|| kills_a_runtime(call, line, run).then_some(&KILL_RUNTIME)),
    });
}

fn judge(line: CommandLine) -> Broken {
    const ESSENTIAL: &str = "systemd|libc6|glibc|coreutils|bash|sudo|apt|dpkg|python3|openssh-server|\
        kernel|linux|linux-image-generic";
    let any = |words| {
        line.args
            .iter()
            .any(|word| fits(words, &word.text().to_lowercase()))
    };
    let (rule, broken) = match line.program {
        "shutdown" => (&POWER, !any("-c|-k|--show|/a|/?")),
        "reboot" | "poweroff" | "halt" | "stop-computer" | "restart-computer" => (&POWER, true),
        "init" | "telinit" => (&POWER, line.is("0|6")),
        "systemctl" if line.is("poweroff|reboot|halt|kexec|rescue|emergency") => (&POWER, true),
        "systemctl" => (
            &LOCK_OUT,
            line.is(
                "stop|disable|mask ssh|sshd|ssh*.service|firewalld*|ufw|networking|NetworkManager",
            ),
        ),
        // The first word may be the signal, as in `kill -1 PID`.
        "kill" => (
            &KILL_ALL,
            line.args.iter().skip(1).any(|word| word == "-1")
                && !any("-0|-l")
                && line.args[0] != "0",
        ),
        "killall5" => (&KILL_ALL, true),
        "pkill" | "killall" => (&KILL_ALL, kills_by_no_name(line)),
        "iptables" | "ip6tables" => (&LOCK_OUT, line.is_any("-F|--flush, -P INPUT DROP")),
        "nft" => (&LOCK_OUT, line.is("flush ruleset")),
        "ufw" => (&LOCK_OUT, line.is("disable|reset")),
        "userdel" | "remove-localuser" => (&LOCK_OUT, true),
        // With two names it only takes the user out of a group.
        "deluser" => (&LOCK_OUT, line.operands().count() == 1),
        "gpg" | "gpg2" => (&LOCK_OUT, line.has("--delete-secret-*")),
        "security" => (&LOCK_OUT, line.is("delete-keychain")),
        "apt" | "apt-get" | "dnf" | "yum" => (
            &SYSTEM_REMOVE,
            line.is("remove|purge|erase") && any(ESSENTIAL) && !line.has("-s|--simulate"),
        ),
        "reg" => (
            &SYSTEM_REMOVE,
            any("delete") && any("hklm*|hkey_local_machine*") && !any("/v"),
        ),
        "remove-item" => (&SYSTEM_REMOVE, any("hklm:*|hkcu:*") && any("-r*")),
        "bcdedit" => (&SYSTEM_REMOVE, any("/delete")),
        _ => return None,
    };
    broken.then_some(rule)
}

/// Installing a table replaces the old one.
fn installs_table(call: &Call, line: CommandLine, run: &Invocation) -> bool {
    let is_piped = run.stdin.is_some() || !call.analysis.upstream(run).is_empty();
    let is_emptied = line.operands().any(|file| file == "/dev/null");
    (is_piped || is_emptied) && !line.has("-e|-T")
}

fn kills_by_no_name(line: CommandLine) -> bool {
    let users: Vec<_> = line.values("-u|-U|--user").collect();
    let mut names = line
        .operands()
        .filter(|name| !users.contains(name))
        .peekable();
    let narrows = |word: &Word| fits("-P*|-F*|-t*|-g*|-s|-0", word.text());
    match names.peek() {
        None => !users.is_empty() && !line.args.iter().any(narrows),
        Some(_) => names.any(|pattern| matches!(pattern, "" | "." | ".*")),
    }
}
