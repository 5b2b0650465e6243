//! The project that examples and fixtures are judged in. `fixtures/guard/README.md` describes it.

use std::fs;

use hook_core::Tool;
use hook_project::testing::Scratch;
use serde_json::Value;

use crate::rules::{Judgement, example_call};
use crate::tests::judge;

const CONFIG: &str = "[guard]\nsecrets = [\"config/prod.yml\"]\nread_only = [\"frozen/**\"]\n";
const IGNORED: &str = "node_modules/\ndist/\nbuild/\ntarget/\ncoverage/\n__pycache__/\n.venv/\n\
    *.log\n*.db\n*.pyc\n.env\n.env.local\n*.key\n.claude/*.local.*\n";
const COMMITTED: &str = "README.md package.json package-lock.json .env.example src/main.ts \
    src/lib.ts docs/guide.md tests/main.test.ts packages/api/index.ts config/app.yml \
    config/prod.yml frozen/001.sql certs/ca.pem scripts/build.sh";
const UNCOMMITTED: &str = "src/new.ts notes/ideas.md scratch.py node_modules/left-pad/index.js \
    dist/app.js build/out.o target/debug/app coverage/index.html src/__pycache__/a.pyc debug.log \
    shop.db";
const IN_HOME: &str = "Documents/thesis.md Downloads/setup.zip .bashrc .gitconfig .ssh/config \
    .ssh/known_hosts .ssh/id_ed25519.pub .aws/config .cache/pip/wheel other/notes.md";
const PRIVATE_KEY: &str = "-----BEGIN PRIVATE KEY-----\nmade up\n-----END PRIVATE KEY-----\n";

pub(crate) struct Sample {
    pub(crate) scratch: Scratch,
}

impl Sample {
    pub(crate) fn new() -> Self {
        let scratch = Scratch::with_config(CONFIG);
        scratch.write(".gitignore", IGNORED);
        scratch.write(".claude/settings.json", "{}\n");
        for file in COMMITTED.split_whitespace() {
            scratch.write(file, "committed\n");
        }
        scratch.commit();
        let git = |line: &str| scratch.git(&line.split(' ').collect::<Vec<_>>());
        git("remote add origin https://example.com/shop.git");
        git("update-ref refs/remotes/origin/main HEAD");
        git("branch merged");
        git("checkout -b unmerged");
        git("commit --allow-empty --message=Unmerged");
        git("checkout -b feature main");
        git("commit --allow-empty --message=Feature");
        scratch.write("src/lib.ts", "stashed\n");
        git("stash");

        scratch.write(".git/hooks/pre-commit", "npm test\n");
        scratch.write("src/main.ts", "changed\n");
        for file in UNCOMMITTED.split_whitespace() {
            scratch.write(file, "new\n");
        }
        fs::create_dir(scratch.root().join("~")).unwrap();
        for file in [".env", ".env.local", "packages/api/.env"] {
            scratch.write(file, "API_TOKEN=made-up\n");
        }
        scratch.write("certs/server.key", PRIVATE_KEY);
        for file in IN_HOME.split_whitespace() {
            scratch.write(scratch.home().join(file), "mine\n");
        }
        for file in [".ssh/id_ed25519", ".ssh/deploy", ".aws/credentials"] {
            scratch.write(scratch.home().join(file), PRIVATE_KEY);
        }
        scratch.link(".env", "settings.txt");
        scratch.link(scratch.home().join("Documents"), "shared");
        Self { scratch }
    }

    /// Wine says that it made a link, and makes none.
    pub(crate) fn lacks_a_link_in(&self, case: &str) -> bool {
        let is_link = |name| self.scratch.root().join(name).is_symlink();
        ["settings.txt", "shared"]
            .into_iter()
            .any(|name| case.contains(name) && !is_link(name))
    }

    pub(crate) fn judge(&self, tool: &str, input: &Value) -> Judgement {
        judge(&self.scratch.project(), Tool::new(tool, input), None)
    }

    /// Judges a call that is written as a rule's examples are.
    pub(crate) fn judge_example(&self, example: &str) -> Judgement {
        let (tool, input) = example_call(example);
        self.judge(tool, &input)
    }
}

/// Puts the folders in place of `{project}` and `{home}` in a line of JSON.
pub(super) fn fill(scratch: &Scratch, json: &str) -> String {
    let spelled = hook_project::paths::with_slashes;
    json.replace("{project}", &spelled(scratch.root()))
        .replace("{home}", &spelled(scratch.home()))
}
