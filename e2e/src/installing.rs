//! What the tests of each way to install need.

use std::path::PathBuf;

use hook_project::state::digest;

use crate::{Output, Run, Sandbox, bash};

impl Sandbox {
    /// A project of someone who has none of the programs on `PATH`.
    pub fn with_nothing_installed() -> Self {
        let mut sandbox = Self::named("Jo's project");
        sandbox.hide_programs();
        sandbox
    }

    /// Writes an archive for a target triple and its checksum, outside the project. Its `hookctl`
    /// is a script that prints the version and the triple.
    pub fn archive(&self, target: &str, version: &str) -> PathBuf {
        let (dist, name) = (self.root().join("a release"), format!("hookctl-{target}"));
        let suffix = if target.contains("windows") {
            ".exe"
        } else {
            ""
        };
        let folder = dist.join(&name);
        self.script(
            folder.join(format!("bin/hookctl{suffix}")),
            &format!("echo hookctl {version} {target}"),
        );
        self.write(
            folder.join(".claude-plugin/plugin.json"),
            format!(r#"{{"version": "{version}"}}"#),
        );
        let file = format!("{name}.tar.gz");
        let mut tar = self.command("tar");
        Output::of(tar.current_dir(&dist).args(["-czf", &file, &name]), "").assert_success();
        let sum = digest(std::fs::read(dist.join(&file)).expect("the archive"));
        self.write(
            dist.join(format!("{file}.sha256")),
            format!("{sum}  {file}\n"),
        );
        dist.join(file)
    }

    /// Fails the test unless the real host, started with these flags, runs a harmless command and
    /// is kept from throwing away uncommitted work. It commits the project first.
    #[track_caller]
    pub fn assert_guarded(&self, flags: &[&str]) -> Run {
        self.write("draft.txt", "saved");
        self.commit();
        self.write("draft.txt", "unsaved");
        let _ = std::fs::remove_file(self.path("made"));
        let replies = [bash("git reset --hard"), bash("touch made")];
        let run = self.claude("go").flags(flags).replies(replies).run();
        assert_eq!(self.read("draft.txt"), "unsaved", "{run}");
        assert!(self.exists("made"), "{run}");
        run
    }
}
