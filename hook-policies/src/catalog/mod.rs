//! Finding the skills that the host would load for a project.

mod front_matter;
mod load;
mod plugins;
mod settings;
mod skill;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use front_matter::{FrontMatter, FrontMatterError};
use hook_project::{Project, hosts, paths};
use ignore::WalkBuilder;
pub use load::Load;
pub use plugins::Plugin;
pub use settings::HostSettings;
use settings::start_folder;
pub use skill::{Override, Skill, Source};

/// Deeper than any real tree of commands, and the end of a loop of symlinks.
const COMMAND_DEPTH: usize = 8;

/// A project's skills.
#[derive(Debug)]
pub struct Catalog {
    /// The skills, in the order of the host's listing. No two have the same name.
    pub skills: Vec<Skill>,
    /// Those that never load because one in `skills` has their name.
    pub shadowed: Vec<Skill>,
    /// The plugins that were searched.
    pub plugins: Vec<Plugin>,
    /// The settings that applied.
    pub settings: HostSettings,
}

impl Catalog {
    /// Every skill, including those of subfolders. This walks the whole project.
    pub fn discover(project: &Project) -> Self {
        let walk = WalkBuilder::new(project.root())
            .require_git(false)
            .filter_entry(|entry| {
                entry.path().is_dir() && !hook_project::generated::is_skipped(entry.path())
            })
            .sort_by_file_name(Ord::cmp)
            .build();
        let folders = walk.flatten().map(ignore::DirEntry::into_path);
        Self::with_nested(project, folders)
    }

    /// The skills that apply to some files, given relative to the project. This walks nothing.
    pub fn for_files(project: &Project, files: &[PathBuf]) -> Self {
        let folders = files.iter().flat_map(|file| file.ancestors().skip(1));
        Self::with_nested(project, folders.map(|folder| project.root().join(folder)))
    }

    /// Files that are meant as skills, but lie where the host does not look.
    pub fn misplaced(project: &Project) -> Vec<PathBuf> {
        let is_described = |file: &Path| {
            FrontMatter::read(file).is_ok_and(|front| front.get("description").is_some())
        };
        let mut found = Vec::new();
        for (_, scope) in scopes(project) {
            for (name, path) in entries(&scope.join("skills")) {
                if path.is_file() && name.ends_with(".md") && is_described(&path) {
                    found.push(path);
                } else if as_skill(&path).is_none() && !path.join(".claude-plugin").exists() {
                    let inside = entries(&path).into_iter();
                    let miscased = inside.filter(|(name, _)| name.eq_ignore_ascii_case("SKILL.md"));
                    found.extend(miscased.chain(skills_in(&path)).map(|(_, file)| file));
                }
            }
        }
        found.sort();
        found.dedup();
        found
    }

    fn with_nested(project: &Project, subfolders: impl Iterator<Item = PathBuf>) -> Self {
        let settings = HostSettings::load(project);
        let mut catalog = Self {
            skills: Vec::new(),
            shadowed: Vec::new(),
            plugins: Plugin::enabled(project, &settings),
            settings,
        };
        let scopes = scopes(project);
        for (source, folder) in &scopes {
            catalog.add(source, skills_in(&folder.join("skills")));
        }
        for (source, folder) in &scopes {
            catalog.add(source, commands_in(&folder.join("commands"), 0));
        }
        for plugin in catalog.plugins.clone() {
            catalog.add(&Source::Plugin(plugin.name.clone()), offered_by(&plugin));
        }
        let mut seen: HashSet<_> = scopes.into_iter().map(|(_, folder)| folder).collect();
        for folder in subfolders.filter(|folder| seen.insert(folder.join(".claude"))) {
            let relative = folder.strip_prefix(project.root()).unwrap_or(&folder);
            let source = Source::Nested(paths::with_slashes(relative));
            catalog.add(&source, skills_in(&folder.join(".claude/skills")));
        }
        catalog
    }

    fn add(&mut self, source: &Source, found: Vec<Found>) {
        for (name, file) in found {
            let name = match source {
                Source::Plugin(plugin) => format!("{plugin}:{name}"),
                Source::Nested(folder) if self.named(&name).is_some() => format!("{folder}:{name}"),
                _ => name,
            };
            let Some(skill) = Skill::read(name, file, source.clone(), &self.settings) else {
                continue;
            };
            match self.named(&skill.name) {
                None => self.skills.push(skill),
                Some(first) if paths::resolve(&first.file) == paths::resolve(&skill.file) => {}
                Some(_) => self.shadowed.push(skill),
            }
        }
    }

    fn named(&self, name: &str) -> Option<&Skill> {
        self.skills.iter().find(|skill| skill.name == name)
    }

    /// The skill that a name means: its own, its `name` field, or either without the plugin's.
    pub fn find(&self, name: &str) -> Option<&Skill> {
        let name = name.trim().trim_start_matches('/');
        let by_alias = |skill: &&Skill| skill.alias().as_deref() == Some(name);
        let without_plugin = |skill: &&Skill| {
            let Source::Plugin(plugin) = &skill.source else {
                return false;
            };
            let full = format!("{plugin}:{name}");
            skill.name == full || skill.alias() == Some(full)
        };
        self.named(name)
            .or_else(|| self.skills.iter().find(by_alias))
            .or_else(|| self.skills.iter().find(without_plugin))
    }
}

/// The `.claude` folders that the host reads at its start. Of two skills, the earlier one wins.
pub(crate) fn scopes(project: &Project) -> Vec<(Source, PathBuf)> {
    let started = start_folder(project);
    let top = project.repository().map(|repository| repository.top());
    let top = top.filter(|top| started.starts_with(top));
    let top = top.unwrap_or(project.root());
    let in_project = started.ancestors().take_while(|dir| dir.starts_with(top));
    let mut scopes = vec![
        (
            Source::Managed,
            project.environment().managed_dir().join(".claude"),
        ),
        (Source::User, project.environment().config_dir().to_owned()),
    ];
    scopes.extend(in_project.map(|folder| (Source::Project, folder.join(".claude"))));
    let (environment, host) = (project.environment(), project.environment().host());
    if let Some(own) = hosts::project_folder(host) {
        let users = [
            environment.home().join(".agents"),
            hosts::user_dir(environment, host),
        ];
        scopes.extend([".agents", own].map(|name| (Source::Project, top.join(name))));
        scopes.extend(users.map(|folder| (Source::User, folder)));
    }
    scopes
}

/// A skill's name and file.
type Found = (String, PathBuf);

/// The names and paths in a folder, in the host's order.
pub(crate) fn entries(folder: &Path) -> Vec<(String, PathBuf)> {
    let listed = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<_> = listed
        .map(|entry| {
            (
                entry.file_name().to_string_lossy().into_owned(),
                entry.path(),
            )
        })
        .collect();
    entries.sort_by_cached_key(|(name, _)| name.to_lowercase());
    entries
}

fn as_skill(folder: &Path) -> Option<Found> {
    let file = Some(folder.join("SKILL.md")).filter(|file| file.is_file())?;
    Some((folder.file_name()?.to_string_lossy().into_owned(), file))
}

fn as_command(file: &Path) -> Option<Found> {
    let name = file.file_name()?.to_str()?.strip_suffix(".md")?;
    Some((name.to_owned(), file.to_owned()))
}

fn skills_in(folder: &Path) -> Vec<Found> {
    let entries = entries(folder).into_iter();
    entries.filter_map(|(_, path)| as_skill(&path)).collect()
}

/// `review.md` is `review`, and `git/sync.md` is `git:sync`.
pub(crate) fn commands_in(folder: &Path, depth: usize) -> Vec<Found> {
    let mut found = Vec::new();
    for (name, path) in entries(folder) {
        if let Some(one) = as_skill(&path).or_else(|| as_command(&path)) {
            found.push(one);
        } else if depth < COMMAND_DEPTH {
            let below = commands_in(&path, depth + 1).into_iter();
            found.extend(below.map(|(inner, file)| (format!("{name}:{inner}"), file)));
        }
    }
    found
}

/// A manifest's `commands` stand in for the default folder, while its `skills` add to it.
fn offered_by(plugin: &Plugin) -> Vec<Found> {
    let mut commands = plugin.declared("commands");
    if commands.is_empty() {
        commands.push(plugin.root.join("commands"));
    }
    let commands = commands
        .into_iter()
        .flat_map(|path| as_command(&path).map_or_else(|| commands_in(&path, 0), |one| vec![one]));
    let skills = std::iter::once(plugin.root.join("skills"))
        .chain(plugin.declared("skills"))
        .flat_map(|path| as_skill(&path).map_or_else(|| skills_in(&path), |one| vec![one]));
    commands.chain(skills).collect()
}

#[cfg(test)]
mod tests {
    use hook_project::testing::Scratch;
    use serde_json::json;

    use super::*;

    fn names(skills: &[Skill]) -> Vec<String> {
        let label = |skill: &Skill| format!("{} {}", skill.source, skill.name);
        skills.iter().map(label).collect()
    }

    #[test]
    fn every_source_is_found_and_the_users_skill_wins() {
        let scratch = Scratch::with_config("");
        let config = scratch.home().join(".claude");
        let install = |name: &str| json!([{"installPath": config.join(name)}]);
        let registry = json!({"plugins": {"on@m": install("on"), "off@m": install("off")}});
        scratch.write(
            config.join("plugins/installed_plugins.json"),
            registry.to_string(),
        );
        let enabled = json!({"enabledPlugins": {"on@m": true, "off@m": false}});
        scratch.write(".claude/settings.json", format!("\u{feff}{enabled}"));
        for file in ["skills/both", "on/skills/pdf", "off/skills/pdf"] {
            scratch.write(
                config.join(file).join("SKILL.md"),
                "---\nname: acrobat\n---\n",
            );
        }
        for file in [
            ".claude/skills/both/SKILL.md",
            ".claude/skills/billing/SKILL.md",
            ".claude/skills/too/deep/SKILL.md",
            ".claude/commands/git/sync.md",
            "api/.claude/skills/billing/SKILL.md",
            "web/.claude/skills/css/SKILL.md",
            "node_modules/x/.claude/skills/theirs/SKILL.md",
        ] {
            scratch.write(file, "Body");
        }

        let catalog = Catalog::discover(&scratch.project());
        let expected = [
            "user both",
            "project billing",
            "project git:sync",
            "plugin on:pdf",
            "nested api:billing",
            "nested css",
        ];
        assert_eq!(names(&catalog.skills), expected);
        assert_eq!(names(&catalog.shadowed), ["project both"]);
        for (asked, found) in [
            ("acrobat", "both"),
            ("pdf", "on:pdf"),
            ("/on:acrobat", "on:pdf"),
        ] {
            assert_eq!(catalog.find(asked).unwrap().name, found);
        }

        let near = Catalog::for_files(&scratch.project(), &["api/src/a.rs".into()]);
        assert_eq!(names(&near.skills), expected[..5]);
    }

    #[test]
    fn switches_and_settings_decide_who_can_load_a_skill() {
        for (field, settings, model, person) in [
            ("", json!({}), true, true),
            ("disable-model-invocation: yes", json!({}), false, true),
            ("user-invocable: off", json!({}), true, false),
            ("", json!({"skillOverrides": {"a": "off"}}), false, false),
            (
                "",
                json!({"skillOverrides": {"a": "name-only"}}),
                true,
                true,
            ),
            (
                "",
                json!({"skillOverrides": {"a": "user-invocable-only"}}),
                false,
                true,
            ),
            (
                "",
                json!({"permissions": {"deny": ["Skill(a *)"]}}),
                false,
                true,
            ),
            (
                "",
                json!({"permissions": {"deny": ["Skill(ab)"]}}),
                true,
                true,
            ),
        ] {
            let scratch = Scratch::new();
            scratch.write(".claude/skills/a/SKILL.md", format!("---\n{field}\n---\n"));
            scratch.write(".claude/settings.local.json", settings.to_string());
            let skill = &Catalog::discover(&scratch.project()).skills[0];
            let found = (
                skill.barred_from_model().is_none(),
                skill.is_user_invocable(),
            );
            assert_eq!(found, (model, person), "{field} {settings}");
        }
    }
}
