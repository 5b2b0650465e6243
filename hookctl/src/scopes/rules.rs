//! The entries of `hooks.toml`, each under the event at which it acts.

use std::fmt::{Debug, Display};

use hook_core::Globs;
use hook_core::event::EventKind::{self, *};
use hook_project::config::{self, Config, GuardTable, Origin};
use hook_project::mask;

pub struct Rule<'a> {
    pub event: EventKind,
    /// The table, such as `check`.
    pub table: &'static str,
    /// What it applies to.
    pub trigger: String,
    pub action: String,
    pub origin: &'a Origin,
}

pub fn rules(config: &Config) -> Vec<Rule<'_>> {
    let mut rules = Vec::new();
    let mut add = |event, table, origin, trigger: String, action: &str| {
        rules.push(Rule {
            event,
            table,
            trigger,
            action: mask::mask(action),
            origin,
        });
    };
    for table in &config.guard.tables {
        for (trigger, action) in guard(table)
            .into_iter()
            .filter(|(trigger, _)| !trigger.is_empty())
        {
            add(PreToolUse, "guard", &table.origin, trigger, action);
        }
    }
    for rule in &config.rules {
        add(
            PreToolUse,
            "rule",
            &rule.origin,
            trigger(rule),
            &format!("{}: {}", rule.id, word(rule.decision)),
        );
    }
    for (table, tools) in [("format", &config.formatters), ("lint", &config.linters)] {
        for tool in tools {
            add(
                PostToolUse,
                table,
                &tool.origin,
                globs(&tool.files),
                &tool.run,
            );
        }
    }
    for check in &config.checks {
        let action = if check.name() == check.run {
            check.run.clone()
        } else {
            format!("{}: {}", check.name(), check.run)
        };
        add(Stop, "check", &check.origin, globs(&check.files), &action);
        if !check.before.is_empty() {
            add(
                PreToolUse,
                "check",
                &check.origin,
                list(&check.before),
                &action,
            );
        }
    }
    for entry in &config.contexts {
        let source = [&entry.run, &entry.file, &entry.text]
            .into_iter()
            .flatten()
            .next();
        let action = source.map_or("", String::as_str);
        if let Some(prompt) = &entry.prompt {
            add(
                UserPromptSubmit,
                "context",
                &entry.origin,
                format!("/{prompt}/"),
                action,
            );
        }
        if entry.on.is_some() || entry.prompt.is_none() {
            add(
                SessionStart,
                "context",
                &entry.origin,
                list(entry.on.iter().flatten().map(word)),
                action,
            );
        }
    }
    for skill in &config.skills {
        let reminder = format!("remind of {}", skill.name);
        if let Some(prompt) = &skill.prompt {
            add(
                UserPromptSubmit,
                "skill",
                &skill.origin,
                format!("/{prompt}/"),
                &reminder,
            );
        }
        if !skill.files.is_empty() {
            let action = if skill.require {
                format!("require {}", skill.name)
            } else {
                reminder
            };
            add(
                PreToolUse,
                "skill",
                &skill.origin,
                globs(&skill.files),
                &action,
            );
        }
    }
    if config::LearningSettings::from_tables(
        config::managed_last(&config.learning).map(config::Entry::value),
    )
    .enabled
        && let Some(table) = config.learning.last()
    {
        add(
            Stop,
            "learning",
            &table.origin,
            String::new(),
            "learn from corrections",
        );
    }
    rules
}

fn guard(table: &GuardTable) -> [(String, &'static str); 6] {
    [
        (list(table.strict.then_some("every ask")), "strict: deny"),
        (
            list(table.protected_branches.iter().flatten()),
            "protected branches",
        ),
        (globs(&table.secrets), "secrets: never read"),
        (globs(&table.read_only), "read_only: never written"),
        (list(&table.disable), "built-in rules switched off"),
        (list(&table.ask), "built-in denials that ask"),
    ]
}

fn trigger(rule: &config::Rule) -> String {
    let when = &rule.when;
    let labelled = |label: &str, text: String| {
        if text.is_empty() {
            text
        } else {
            format!("{label} {text}")
        }
    };
    let parts = [
        list(&rule.tool),
        list(&rule.command),
        globs(&rule.files),
        list(rule.content.iter().map(|regex| format!("/{regex}/"))),
        labelled(
            "unless",
            list(rule.unless.iter().map(|regex| format!("/{regex}/"))),
        ),
        list(rule.change.iter().flatten().map(word)),
        labelled("on", list(&when.branch)),
        list(
            when.env
                .iter()
                .map(|(name, value)| format!("{name}={value}")),
        ),
        list(when.days.iter().map(word)),
        list(when.hours),
        labelled("in", list(&when.agent)),
    ];
    let written: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    written.join(", ")
}

fn globs(globs: &Globs) -> String {
    list(globs.patterns())
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A value of an enum, as `hooks.toml` spells it.
fn word(value: impl Debug) -> String {
    format!("{value:?}").to_lowercase()
}
