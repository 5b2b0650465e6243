//! The settings that turn hooks off.

use super::Scope;
use super::document::Document;
use crate::diagnosis::Diagnosis;

/// A setting in force, and whose hooks it turns off.
pub struct Switch {
    pub key: &'static str,
    pub covers: fn(&Scope) -> bool,
    pub finding: Diagnosis,
}

/// The switches among the settings files that the host accepts.
pub fn find(settings: &[(Scope, Document)]) -> Vec<Switch> {
    let undone_locally = settings.iter().any(|(scope, document)| {
        *scope == Scope::Local && document.value["disableAllHooks"] == false
    });
    let mut switches = Vec::new();
    for (scope, document) in settings {
        let is_on = |key: &str| {
            let value = &document.value[key];
            *value == true
                || value
                    .as_array()
                    .is_some_and(|all| all.contains(&"hooks".into()))
        };
        let mut add = |key, covers, effect: &str, fix: &str| {
            if is_on(key) {
                let finding = Diagnosis::fault(
                    "hooks-disabled",
                    document.place(&format!("/{key}")),
                    format!("`{key}` is on"),
                );
                switches.push(Switch {
                    key,
                    covers,
                    finding: finding.effect(effect).fix(fix),
                });
            }
        };
        if *scope == Scope::Managed {
            let fix = "Ask the administrator of this machine.";
            add(
                "disableAllHooks",
                |_| true,
                "The host runs no hook at all.",
                fix,
            );
            add(
                "allowManagedHooksOnly",
                is_unmanaged,
                "The host runs managed hooks only.",
                fix,
            );
            let in_settings =
                |scope: &Scope| matches!(scope, Scope::User | Scope::Project | Scope::Local);
            add(
                "strictPluginOnlyCustomization",
                in_settings,
                "The host runs only managed hooks and those of plugins.",
                fix,
            );
        } else if !undone_locally {
            add(
                "disableAllHooks",
                is_unmanaged,
                "The host runs no hook of any file, except managed ones.",
                "Remove the setting.",
            );
        }
    }
    switches
}

fn is_unmanaged(scope: &Scope) -> bool {
    *scope != Scope::Managed
}
