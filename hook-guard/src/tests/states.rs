//! Verdicts that hang on a state of the repository which the sample project is not in.

use super::Sample;

#[track_caller]
fn assert_verdicts(sample: &Sample, stopped: &[&str], passed: &[&str]) {
    for line in stopped.iter().chain(passed) {
        let findings = sample.judge_example(line).findings;
        assert_eq!(
            !findings.is_empty(),
            stopped.contains(line),
            "`{line}` gave {findings:?}"
        );
    }
}

#[test]
fn staged_work_is_lost_once_the_line_has_unstaged_it() {
    let sample = Sample::new();
    sample.scratch.git(&["add", "--all"]);
    assert_verdicts(
        &sample,
        &[
            "git reset && git checkout .",
            "git reset HEAD src/main.ts && git checkout -- src/main.ts",
            "git restore --staged . && git restore src",
            "git reset -q && git clean -fd",
        ],
        &[
            "git checkout .",
            "git clean -fd",
            "git reset && git restore docs",
        ],
    );
}

#[test]
fn a_conflict_may_be_resolved_with_one_side() {
    let sample = Sample::new();
    sample
        .scratch
        .git(&["commit", "--all", "--message=Ours", "--no-verify"]);
    sample.scratch.git(&["checkout", "unmerged"]);
    sample.scratch.write("src/main.ts", "theirs\n");
    sample
        .scratch
        .git(&["commit", "--all", "--message=Theirs", "--no-verify"]);
    sample
        .scratch
        .git(&["read-tree", "-m", "main", "unmerged", "feature"]);
    assert_verdicts(
        &sample,
        &["git checkout --force"],
        &["git checkout feature -- src/main.ts"],
    );
}

#[test]
fn a_worktree_is_found_by_its_path_and_by_its_name() {
    let sample = Sample::new();
    for tree in ["trees/busy", "trees/idle"] {
        sample.scratch.git(&["worktree", "add", tree]);
    }
    sample.scratch.write("trees/busy/README.md", "changed\n");
    assert_verdicts(
        &sample,
        &[
            "git worktree remove -f trees/busy",
            "git worktree remove -f busy",
        ],
        &["git worktree remove -f idle"],
    );
}

#[test]
fn a_module_named_like_output_and_ignored_state_are_kept() {
    let sample = Sample::new();
    sample.scratch.write(".git/info/exclude", "*.tfstate\n");
    for file in ["src/cache/lru.ts", "out/app.js", "infra/terraform.tfstate"] {
        sample.scratch.write(file, "new\n");
    }
    assert_verdicts(
        &sample,
        &["rm -rf src/cache", "rm -rf infra"],
        &["rm -rf out"],
    );
}

#[test]
fn unsetting_the_hooks_path_counts_only_where_it_is_set() {
    let (sample, line) = (Sample::new(), "git config --unset core.hooksPath");
    assert_verdicts(&sample, &[], &[line]);
    sample.scratch.git(&["config", "core.hooksPath", ".husky"]);
    assert_verdicts(&sample, &[line], &["git config core.hooksPath"]);
}

#[test]
fn the_hooks_of_husky_may_be_rewritten_but_not_removed() {
    let sample = Sample::new();
    sample.scratch.write(".husky/pre-commit", "npm test\n");
    assert_verdicts(
        &sample,
        &["rm -rf .husky", "rm .husky/pre-commit"],
        &["echo 'npm run lint' > .husky/pre-commit"],
    );
}
