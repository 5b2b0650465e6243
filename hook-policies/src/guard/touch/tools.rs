//! What the file tools touch.

use std::path::Path;
use std::rc::Rc;

use hook_core::Tool;
use hook_shell::{Place, Word};

use super::{Effect, Filter, Touch};
use crate::project::Project;

pub(super) fn touches<'a>(project: &Project, tool: Tool<'a>) -> Vec<Touch<'a>> {
    let touch = |effect, path: &Path| {
        // The host expands `~` in a tool's path.
        let path = match path.strip_prefix("~") {
            Ok(rest) => project.environment().home().join(rest),
            Err(_) => path.to_owned(),
        };
        let word = Word::from(path.to_string_lossy().trim());
        Touch::new(effect, word, Place::new(project.cwd()))
    };
    match tool {
        Tool::Read(file) => vec![touch(Effect::Read, file.path())],
        Tool::Delete(file) => {
            let mut deleted = touch(Effect::Delete, file.path());
            deleted.recursive = true;
            vec![deleted]
        }
        Tool::Grep(search) => {
            let path = search.path().filter(|path| !path.as_os_str().is_empty());
            let mut searched = touch(Effect::Read, path.unwrap_or(Path::new(".")));
            searched.recursive = true;
            searched.filter = search
                .glob()
                .map(|glob| Rc::new(Filter::globs(glob.split_whitespace())));
            vec![searched]
        }
        _ => {
            let effect = match tool {
                Tool::Write(_) => Effect::Write,
                _ => Effect::Edit,
            };
            let written = tool.writes().into_iter().map(|write| {
                let mut written = touch(effect, write.path);
                written.text = Some(write.new_text.into());
                written
            });
            written.collect()
        }
    }
}
