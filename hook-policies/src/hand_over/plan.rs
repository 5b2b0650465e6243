//! Where the plan is that the person approved.

use std::path::PathBuf;

use hook_core::transcript::{Kind, PlanApproved, Transcript};

/// The plan's file. After a cleared context only the transcript from before names it.
pub(super) fn file(plan: PlanApproved) -> Option<PathBuf> {
    plan.file.or_else(|| {
        let earlier = plan.planned_in.filter(|path| path.is_file())?;
        let entries = Transcript::open(earlier).ok()?.map_while(Result::ok);
        let proposed = entries.filter_map(|entry| match entry.kind {
            Kind::ToolUse(call) if call.name == "ExitPlanMode" => {
                call.input["planFilePath"].as_str().map(PathBuf::from)
            }
            _ => None,
        });
        proposed.last()
    })
}
