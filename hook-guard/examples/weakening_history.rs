//! Prints the weakenings in the latest commits of a repository, to see how many notices are wrong.
//!
//! `cargo run -p hook-guard --example weakening_history -- REPOSITORY COMMITS`

use std::error::Error;
use std::path::Path;

use hook_guard::weakening::{self, Revision};
use hook_project::git;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [repository, count] = &arguments[..] else {
        return Err("give a repository and a number of commits".into());
    };
    let git = |arguments: &[&str]| {
        let output = git::command(Path::new(repository), arguments).run().ok()?;
        output.succeeded().then(|| output.stdout_text().to_string())
    };
    let log = git(&["log", "--no-merges", "--format=%h %s", "-n", count]);
    for commit in log.ok_or("git cannot read that repository")?.lines() {
        let (id, _) = commit.split_once(' ').unwrap_or((commit, ""));
        let names =
            git(&["diff-tree", "-r", "--name-only", "--no-commit-id", id]).unwrap_or_default();
        let content = |at: &str, path| git(&["cat-file", "blob", &format!("{id}{at}:{path}")]);
        let paths = names.lines().filter(|path| weakening::reads(path, &[]));
        let files: Vec<_> = paths
            .map(|path| (path, content("^", path), content("", path)))
            .collect();
        let change = files.iter().map(|(path, old, new)| Revision {
            path,
            old: old.as_deref(),
            new: new.as_deref(),
        });
        println!("{commit}");
        for notice in weakening::find(&change.collect::<Vec<_>>(), &[]) {
            println!("    {notice}");
        }
    }
    Ok(())
}
