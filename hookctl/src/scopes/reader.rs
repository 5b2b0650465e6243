//! Finds the files that can hold hooks, and reads each.

use std::path::{Path, PathBuf};

use hook_core::event::EventKind;
use hook_policies::catalog::{Catalog, FrontMatter, Plugin, Source};
use hook_project::paths;
use hook_project::settings::{self, Layer, Refusal, SettingsError};
use serde_json::Value;

use super::document::Document;
use super::table::Table;
use super::{Hook, Scope, Scopes, switches};
use crate::diagnosis::{Diagnosis, Place};

const VOID: &str = "file ignored";

/// What is wrong with a settings file that parses, if the host ignores all of it for that.
pub fn refusals(file: &Path, text: &str) -> Result<Vec<Diagnosis>, SettingsError> {
    let document = Document::json(file, text)?;
    let mut table = settings_table(&document);
    table
        .findings
        .retain(|found| table.is_void && found.is_fault());
    Ok(table.findings)
}

fn settings_table(document: &Document) -> Table<'_> {
    let mut table = Table::read(document, "/hooks");
    let bad = settings::refused(&document.value);
    table.is_void |= !bad.is_empty();
    table
        .findings
        .extend(bad.iter().map(|refusal| bad_setting(document, refusal)));
    table
}

fn bad_setting(document: &Document, refusal: &Refusal) -> Diagnosis {
    let problem = match refusal.is_missing {
        true => format!("`{}` is missing", refusal.key()),
        false => format!("`{}` has a value that the host refuses", refusal.key()),
    };
    Diagnosis::fault("bad-setting", document.place(&refusal.pointer), problem)
        .effect("The host ignores the whole file, with its hooks and permissions.")
        .fix(format!("Make it {}.", refusal.shape))
}

impl From<Layer> for Scope {
    fn from(layer: Layer) -> Self {
        match layer {
            Layer::User => Self::User,
            Layer::Project => Self::Project,
            Layer::Local => Self::Local,
            Layer::Managed => Self::Managed,
        }
    }
}

impl Scopes {
    pub(super) fn read_all(&mut self) {
        let files = self.project.settings_files();
        let settings: Vec<_> = files
            .into_iter()
            .filter_map(|file| self.settings(file.layer.into(), &file.path))
            .collect();

        let catalog = Catalog::discover(&self.project);
        for plugin in &catalog.plugins {
            self.plugin(plugin);
        }
        for skill in &catalog.skills {
            let plugin = catalog
                .plugins
                .iter()
                .find(|plugin| skill.source == Source::Plugin(plugin.name.clone()));
            let root = plugin
                .map(|plugin| plugin.root.as_path())
                .or(skill.file.parent());
            self.front_matter(Scope::Skill(skill.name.clone()), &skill.file, root);
        }
        let config_dir = self.project.environment().config_dir();
        let mut folders = vec![
            self.project.environment().managed_dir().join(".claude"),
            paths::resolve(config_dir),
            self.start.join(".claude"),
            self.project.root().join(".claude"),
        ];
        folders.dedup();
        for file in folders
            .iter()
            .flat_map(|folder| files_in(&folder.join("agents"), "md"))
        {
            self.front_matter(Scope::Agent(agent_name(&file)), &file, None);
        }

        self.apply_switches(&settings);
    }

    /// The file, if the host accepts it.
    fn settings(&mut self, scope: Scope, file: &Path) -> Option<(Scope, Document)> {
        let document = self.json(file)?;
        let table = settings_table(&document);
        let is_void = table.is_void;
        self.add(table, &scope, None);
        if is_void {
            return None;
        }
        for (name, value) in document.value["env"].as_object().into_iter().flatten() {
            let text = value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned);
            self.env.insert(name.clone(), text);
        }
        Some((scope, document))
    }

    fn plugin(&mut self, plugin: &Plugin) {
        let scope = Scope::Plugin(plugin.name.clone());
        let root = Some(plugin.root.as_path());
        let manifest = self.json(&plugin.root.join(".claude-plugin/plugin.json"));
        let mut files = vec![plugin.root.join("hooks/hooks.json")];
        if let Some(manifest) = &manifest {
            let pointers = match &manifest.value["hooks"] {
                Value::Array(items) => (0..items.len())
                    .map(|index| format!("/hooks/{index}"))
                    .collect(),
                _ => vec!["/hooks".to_owned()],
            };
            for pointer in pointers {
                let Some(name) = manifest.value.pointer(&pointer).and_then(Value::as_str) else {
                    self.add(Table::read(manifest, &pointer), &scope, root);
                    continue;
                };
                let file = paths::normalize(&plugin.root.join(name));
                if !file.exists() {
                    let finding = Diagnosis::fault(
                        "missing-file",
                        manifest.place(&pointer),
                        format!("`{name}` does not exist"),
                    );
                    self.findings.push(
                        finding
                            .effect("The plugin loads without these hooks.")
                            .fix("Update or reinstall the plugin."),
                    );
                } else if !files.contains(&file) {
                    files.push(file);
                }
            }
        }
        for file in files {
            if let Some(document) = self.json(&file) {
                self.add(Table::read(&document, "/hooks"), &scope, root);
            }
        }
        for file in files_in(&plugin.root.join("agents"), "md") {
            if let Some(line) = FrontMatter::read(&file)
                .ok()
                .and_then(|front| Some(front.hooks()?.1))
            {
                let finding = Diagnosis::fault(
                    "front-matter",
                    Place::new(&file, line),
                    "a plugin's agent has hooks",
                );
                self.findings.push(
                    finding
                        .effect("The host ignores them.")
                        .fix("Move them to the plugin's hooks/hooks.json."),
                );
            }
        }
    }

    fn front_matter(&mut self, scope: Scope, file: &Path, root: Option<&Path>) {
        let text = String::from_utf8_lossy(&hook_project::file::read(file).unwrap_or_default())
            .into_owned();
        let front = FrontMatter::parse(&text);
        if let Some((hooks, line)) = front.hooks() {
            let document = Document::front_matter(file, &text, hooks, line);
            let mut table = Table::read(&document, "/hooks");
            if matches!(scope, Scope::Agent(_)) {
                let stops = table
                    .rows
                    .iter_mut()
                    .filter(|row| row.event == EventKind::Stop);
                stops.for_each(|row| row.event = EventKind::SubagentStop);
            }
            self.add(table, &scope, root);
        } else if let Some(error) = front
            .error()
            .filter(|_| text.lines().any(|line| line.starts_with("hooks:")))
        {
            let finding =
                Diagnosis::fault("front-matter", Place::new(file, error.line), &error.cause);
            self.findings.push(
                finding
                    .effect("The host does not see the file's hooks.")
                    .fix("Correct the front matter."),
            );
        }
    }

    /// `None` if the file is missing, which is fine, or broken, which is noted.
    fn json(&mut self, file: &Path) -> Option<Document> {
        let text = settings::text(file).transpose()?;
        let error = match text.and_then(|text| Document::json(file, &text)) {
            Ok(document) => {
                self.repeated_keys(file, &document);
                return Some(document);
            }
            Err(error) => error,
        };
        let (line, fix) = match &error {
            SettingsError::Syntax(cause) => (
                cause.line().max(1),
                "Correct it. The host takes plain JSON in UTF-8, with no comments or trailing commas.",
            ),
            SettingsError::NoObject => (1, "Put the settings in { }."),
            _ => (1, "Make it a readable file."),
        };
        let finding = Diagnosis::fault("bad-json", Place::new(file, line), error.to_string());
        self.findings.push(
            finding
                .effect("The host ignores the whole file, with all its hooks.")
                .fix(fix),
        );
        None
    }

    fn repeated_keys(&mut self, file: &Path, document: &Document) {
        for (pointer, line) in document
            .repeated
            .iter()
            .filter(|(pointer, _)| pointer.starts_with("/hooks"))
        {
            let key = pointer.rsplit('/').next().unwrap_or_default();
            let problem = format!(
                "`{key}` stands here and again on line {}",
                document.place(pointer).line
            );
            let finding = Diagnosis::fault("repeated-key", Place::new(file, *line), problem);
            let loses_hooks =
                key == "hooks" || key == "command" || EventKind::from_name(key).is_some();
            self.findings.push(
                finding
                    .fault_if(loses_hooks)
                    .effect("The host reads only the last one.")
                    .fix("Merge them."),
            );
        }
    }

    fn add(&mut self, table: Table, scope: &Scope, root: Option<&Path>) {
        self.findings.extend(table.findings);
        self.hooks.extend(table.rows.into_iter().map(|row| Hook {
            row,
            scope: scope.clone(),
            root: root.map(Path::to_owned),
            off: table.is_void.then_some(VOID),
        }));
    }

    fn apply_switches(&mut self, settings: &[(Scope, Document)]) {
        let managed = settings
            .iter()
            .filter(|(scope, _)| *scope == Scope::Managed);
        let enabled = managed
            .filter_map(|(_, document)| document.value["enabledPlugins"].as_object())
            .flatten();
        let managed_plugins: Vec<_> = enabled
            .filter_map(|(id, _)| Some(Scope::Plugin(id.split('@').next()?.to_owned())))
            .collect();
        for switch in switches::find(settings) {
            let mut turns_off = switch.key == "disableAllHooks";
            for hook in &mut self.hooks {
                if (switch.covers)(if managed_plugins.contains(&hook.scope) {
                    &Scope::Managed
                } else {
                    &hook.scope
                }) {
                    hook.off = Some(switch.key);
                    turns_off = true;
                }
            }
            self.findings.extend(turns_off.then_some(switch.finding));
        }
    }
}

fn agent_name(file: &Path) -> String {
    let named = FrontMatter::read(file)
        .ok()
        .and_then(|front| front.text("name"));
    named.unwrap_or_else(|| {
        file.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    })
}

/// The files with this extension in a folder and below it, by name.
fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .build();
    let files = walk.flatten().map(ignore::DirEntry::into_path);
    files
        .filter(|file| file.is_file() && file.extension().is_some_and(|own| own == extension))
        .collect()
}
