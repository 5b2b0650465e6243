//! The configuration that a run of git goes by.

use hook_shell::Word;

use super::Git;
use crate::call::Call;

/// Keys and their values. A later one overrides an earlier one, unless the key takes several.
pub(crate) struct Config(Vec<(String, String)>);

impl Config {
    /// What the files say, then what the line has set with `git config`, and last what this run is
    /// given by its environment and its options.
    pub(crate) fn of(call: &Call, git: &Git) -> Self {
        let mut config = Self(Vec::new());
        let listing = ["config", "--null", "--list"];
        let listed = git.dir().and_then(|dir| call.git.ask(&dir, &listing));
        for entry in listed.as_deref().unwrap_or_default().split_terminator('\0') {
            // A key with no value at all is true.
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            config.add(key, value);
        }
        let earlier: Vec<_> = (git.earlier(call))
            .filter(|other| other.verb == "config")
            .collect();
        for other in earlier.iter().rev() {
            if other.arguments.has("global") || other.repository() == git.repository() {
                config.follow(other);
            }
        }
        config.add_given(git);
        config
    }

    /// Does what a run of `git config` does.
    fn follow(&mut self, git: &Git) {
        let read = &git.arguments;
        let operands: Vec<_> = read.operands.iter().map(Word::text).collect();
        let unsets = read.has("unset") || read.has("unset-all");
        match operands[..] {
            ["unset", key] => self.0.retain(|(own, _)| *own != spelled(key)),
            [key, ..] if unsets => self.0.retain(|(own, _)| *own != spelled(key)),
            ["set", key, value] | [key, value] => self.add(key, value),
            _ => {}
        }
    }

    fn add_given(&mut self, git: &Git) {
        let variable = |name: &str| git.run.env(name).map(Word::text);
        for at in 0.. {
            let Some(key) = variable(&format!("GIT_CONFIG_KEY_{at}")) else {
                break;
            };
            let value = variable(&format!("GIT_CONFIG_VALUE_{at}"));
            self.add(key, value.unwrap_or_default());
        }
        for (option, setting) in git.global.options() {
            let setting = setting.map_or("", Word::text);
            match (option, setting.split_once('=')) {
                ("c", Some((key, value))) => self.add(key, value),
                ("c", None) => self.add(setting, "true"),
                ("config-env", Some((key, name))) => {
                    self.add(key, variable(name).unwrap_or_default());
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, key: &str, value: &str) {
        self.0.push((spelled(key), value.to_owned()));
    }

    /// Every key, in lower case but for its middle part, with its value.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    pub(crate) fn all(&self, key: &str) -> Vec<&str> {
        let key = spelled(key);
        let entries = self.entries().filter(|(own, _)| *own == key);
        entries.map(|(_, value)| value).collect()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.all(key).pop()
    }

    pub(crate) fn switch(&self, key: &str) -> Option<bool> {
        let value = self.get(key)?.to_ascii_lowercase();
        Some(!matches!(&*value, "" | "0" | "false" | "no" | "off"))
    }
}

/// Only the middle of a key such as `remote.Origin.pushUrl` keeps its letter case.
fn spelled(key: &str) -> String {
    let mut spelled = key.to_owned();
    spelled[..key.find('.').unwrap_or_default()].make_ascii_lowercase();
    spelled[key.rfind('.').unwrap_or_default()..].make_ascii_lowercase();
    spelled
}
