//! What the file tools touch.

use std::path::Path;
use std::rc::Rc;

use hook_core::Tool;
use hook_project::Project;
use hook_shell::{Place, Word};

use super::{Effect, FileUse, Filter, Manner, Search};
use crate::call::texts_of;

pub(super) fn uses<'a>(project: &Project, tool: Tool<'a>) -> Vec<FileUse<'a>> {
    let file_use = |effect, path: &Path| {
        // The host expands `~` in a tool's path.
        let path = match path.strip_prefix("~") {
            Ok(rest) => project.environment().home().join(rest),
            Err(_) => path.to_owned(),
        };
        let word = Word::from(path.to_string_lossy().trim());
        FileUse::new(effect, word, Place::new(project.cwd()))
    };
    match tool {
        Tool::Read(file) => vec![file_use(Effect::Read, file.path())],
        Tool::Delete(file) => {
            let mut deleted = file_use(Effect::Delete, file.path());
            deleted.recursive = true;
            vec![deleted]
        }
        Tool::Grep(search) => {
            let mut searched = file_use(Effect::Read, Path::new("."));
            searched.recursive = true;
            let kind = search.file_type().map(|kind| format!("*.{kind}"));
            let globs = search.glob().or(kind.as_deref());
            searched.filter = globs.map(|globs| Rc::new(Filter::globs(split_globs(globs))));
            searched.manner = Manner::Search(Rc::new(Search {
                patterns: vec![search.pattern().to_owned()],
                any_case: search.ignore_case(),
                compiled: Default::default(),
                skips_hidden: false,
                // A glob overrides `.gitignore`.
                skips_ignored: search.glob().is_none(),
                // Only Claude Code's tool, which has no `query`, shows bare names by default.
                quiet: search
                    .output_mode()
                    .map_or(tool.input().get("query").is_none(), |mode| {
                        mode != "content"
                    }),
            }));
            // A glob such as `.env*` names what it is after, as a path would.
            let globs = split_globs(search.glob().unwrap_or_default())
                .filter(|glob| !glob.starts_with('!'));
            let named = globs.filter_map(|glob| {
                Some(file_use(
                    Effect::Read,
                    Path::new(glob).file_name()?.as_ref(),
                ))
            });
            let mut paths = search.paths();
            paths.retain(|path| !path.as_os_str().is_empty());
            let mut uses = vec![searched; paths.len().max(1)];
            for (searched, path) in uses.iter_mut().zip(paths) {
                searched.word = file_use(Effect::Read, path).word;
            }
            uses.extend(named);
            uses
        }
        Tool::Mcp { tool, input, .. } => {
            let fields: &[_] = match tool {
                "read_file" | "read_text_file" | "read_media_file" => &[("path", Effect::Read)],
                "read_multiple_files" => &[("paths", Effect::Read)],
                "write_file" => &[("path", Effect::Write)],
                "edit_file" => &[("path", Effect::Edit)],
                "move_file" => &[("source", Effect::Move), ("destination", Effect::Write)],
                _ => &[],
            };
            let named = fields.iter().flat_map(|&(field, effect)| {
                texts_of(&input[field]).map(move |path| file_use(effect, path.as_ref()))
            });
            named.collect()
        }
        Tool::Patch(patch) => super::patch::uses(patch.text(), file_use),
        _ => {
            let effect = match tool {
                Tool::Write(_) => Effect::Write,
                _ => Effect::Edit,
            };
            let written = tool.writes().into_iter().map(|write| {
                let mut written = file_use(effect, write.path);
                written.text = Some(write.new_text.into());
                written.replaces = write.old_text.map(Into::into);
                written
            });
            written.collect()
        }
    }
}

/// The host splits a `glob` at blanks, and at commas unless it has braces.
fn split_globs(globs: &str) -> impl Iterator<Item = &str> {
    (globs.split_whitespace()).flat_map(|glob| glob.split(|c| c == ',' && !glob.contains('{')))
}
