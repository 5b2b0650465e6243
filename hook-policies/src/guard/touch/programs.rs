//! What each program does to the files among its arguments.

use hook_shell::{Options, Word};

use super::{Effect, Touches, fed};

pub(super) fn describe(touches: &mut Touches) {
    let run = touches.run;
    let read = |options| Options::new(options).read(&run.args);
    match &*run.program {
        "rm" => {
            let rm = read("r,R,recursive");
            touches.add(Effect::Delete, &rm.operands, rm.has("r"));
        }
        "mv" | "cp" => {
            let operands = read("").operands;
            if let Some((to, from)) = operands.split_last() {
                let effect = if run.program == "mv" {
                    Effect::Move
                } else {
                    Effect::Read
                };
                touches.add(effect, from, true);
                touches.files(Effect::Write, [to]);
            }
        }
        "sed" if read("i,in-place?").has("i") => {
            touches.files(Effect::Edit, read("i,in-place?").operands.iter().skip(1))
        }
        "tee" => touches.files(Effect::Write, &read("").operands),
        "cat" => touches.files(Effect::Read, &read("").operands),
        "chmod" => touches.files(Effect::Permissions, &read("").operands),
        "find" if run.args.iter().any(|arg: &Word| arg == "-delete") => {
            touches
                .list
                .extend(fed::selected(run, Effect::Delete).into_iter().flatten());
        }
        _ => touches.files(Effect::MayRead, &read("").operands),
    }
}
