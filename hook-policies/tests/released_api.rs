//! Everything that the docs of version 0.1.0 show of this crate, with its signature and its traits.
//!
//! `cargo-semver-checks` does not follow a re-export into another crate, and some of these now live
//! in `hook-guard` and `hook-project`. The compiler does. Never change a line here to make it build.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;

use hook_core::Policy;
use hook_core::event::*;
use hook_policies::{
    ConfigGuard, Context, Environment, Format, Guard, HandOver, Install, Learning, Skills, Verify,
};

trait Plain: Clone + Debug + Default + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Clone + Debug + Default + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Plain for T {}

fn plain<T: Plain>(value: T) -> T {
    value
}

macro_rules! assert_policy {
    ($policy:ident: $($event:ident)+) => {
        let new: fn(Environment) -> $policy = $policy::new;
        let policy = plain(new(Environment::new("/nonexistent")));
        $(assert_eq!(Policy::<$event>::name(&policy), stringify!($policy));)+
    };
}

#[test]
fn each_policy_keeps_its_name_and_its_events() {
    assert_policy!(ConfigGuard: ConfigChange SessionStart Stop UserPromptSubmit);
    assert_policy!(Context: SessionStart UserPromptSubmit);
    assert_policy!(Format: PostToolUse);
    assert_policy!(Guard: PreSkillShellCommand PreToolUse);
    assert_policy!(HandOver: PreCompact SessionStart);
    assert_policy!(Learning: SessionStart Stop SubagentStart);
    assert_policy!(Skills: PostToolUse PreToolUse UserPromptSubmit);
    assert_policy!(Verify: PreSkillShellCommand PreToolUse SessionStart Stop SubagentStart SubagentStop UserPromptSubmit);
}

#[test]
fn an_environment_is_built_as_before() {
    fn build(folder: impl Into<PathBuf> + Copy, text: impl Into<String> + Copy) -> Environment {
        Environment::new(folder)
            .with_config_dir(folder)
            .with_project_dir(folder)
            .with_install(Install::User)
            .with_variable(text, text)
    }
    let environment = plain(build("/shop", "STAGE"));
    assert_eq!(environment.variable("STAGE").as_deref(), Some("STAGE"));

    fn ordered<T: Copy + Ord + Plain>(values: [T; 3]) -> bool {
        values.is_sorted() && values[0] == T::default()
    }
    assert!(ordered([Install::Project, Install::User, Install::Plugin]));
}
