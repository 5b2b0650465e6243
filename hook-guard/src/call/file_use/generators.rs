//! Programs that empty a folder before they fill it.

use std::rc::Rc;

use hook_shell::{Options, Word};

use super::{Effect, FileUses, Filter};
use crate::call::command_line::fits;

/// Whether the program is one of these, and is told to empty its folder.
pub(super) fn describe(uses: &mut FileUses) -> bool {
    let run = uses.run;
    let folder = match (&*run.program, &run.args[..]) {
        ("create-vite", args) => overwritten(args),
        ("npm" | "pnpm" | "yarn" | "bun", [verb, kit, args @ ..])
            if fits("create|init", verb.text()) && fits("vite|vite@*", kit.text()) =>
        {
            overwritten(args)
        }
        ("vite", args) => {
            let vite = Options::new("outDir= emptyOutDir").read(args);
            vite.value("outDir")
                .filter(|_| vite.has("emptyOutDir"))
                .cloned()
        }
        _ => None,
    };
    for file_use in uses.add(Effect::Delete, &folder, true) {
        let all_but_git = ["-mindepth", "1", "-maxdepth", "1", "!", "-name", ".git"];
        file_use.filter = Some(Rc::new(Filter::of(&all_but_git)));
    }
    folder.is_some()
}

/// The folder of `create-vite FOLDER --overwrite`. npm wants a `--` before the options.
fn overwritten(args: &[Word]) -> Option<Word> {
    let args: Vec<_> = args.iter().filter(|word| *word != "--").cloned().collect();
    let read = Options::new("t,template= overwrite").read(&args);
    read.operands
        .first()
        .filter(|_| read.has("overwrite"))
        .cloned()
}
