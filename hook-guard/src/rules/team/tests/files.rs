//! `content`, `unless` and `change` before a file is written.

use hook_project::testing::Scratch;
use serde_json::{Value, json};

use super::{matches, rule};
use crate::rules::example_call;

const APP: &str = "import os  # noqa\nX = 1\nY = 2\n";

fn scene(keys: &str) -> Scratch {
    let scratch = Scratch::with_config(&rule(keys));
    scratch.write("src/app.py", APP);
    scratch.write("top.py", APP);
    scratch.commit();
    scratch.write("src/new.py", "# MIT\nX = 1\n");
    scratch.git(&["add", "src/new.py"]);
    scratch
}

fn write(path: &str, text: &str) -> (&'static str, Value) {
    ("Write", json!({"file_path": path, "content": text}))
}

fn edit(path: &str, old: &str, new: &str) -> (&'static str, Value) {
    (
        "Edit",
        json!({"file_path": path, "old_string": old, "new_string": new}),
    )
}

#[track_caller]
fn assert_calls(scratch: &Scratch, expected: bool, calls: &[(&str, Value)]) {
    for call in calls {
        assert_eq!(matches(scratch, None, call.clone()), expected, "{call:?}");
    }
}

#[test]
fn content_passes_text_that_was_already_there() {
    let scratch = scene("content = '# noqa'");
    let app = |text: &str| write("src/app.py", text);
    let edits = |new: &str| {
        let edits = json!([{"old_string": "Y", "new_string": "Z"}, {"old_string": "os  # noqa", "new_string": new}]);
        (
            "MultiEdit",
            json!({"file_path": "src/app.py", "edits": edits}),
        )
    };
    let cell = |new: &str| {
        (
            "NotebookEdit",
            json!({"notebook_path": "a.ipynb", "cell_id": "c", "new_source": new}),
        )
    };
    scratch.write(
        "a.ipynb",
        json!({"cells": [{"id": "c", "source": ["a  # noqa\n", "b"]}]}).to_string(),
    );
    assert_calls(
        &scratch,
        false,
        &[
            app(&APP.replace("X = 1", "X = 3")),
            app(&APP.replace("os", "sys")),
            app(&APP.replace('\n', "\r\n")),
            app("X = 1\nY = 2\nif X:\n    import os  # noqa\n"),
            app(&format!("{APP}{}", "Z = 'é'\n".repeat(2000))),
            edit("src/app.py", "# noqa\nX = 1", "# noqa\nX = 3"),
            edits("sys  # noqa"),
            example_call(
                "apply_patch <<E\n*** Begin Patch\n*** Update File: top.py\n-import os  # noqa\n+import re  # noqa\n*** End Patch\nE",
            ),
            cell("a  # noqa\nc"),
            example_call("cat > src/app.py <<'E'\nimport os  # noqa\nX = 3\nE"),
            example_call("sed -i 's/os  # noqa/sys  # noqa/' src/app.py"),
        ],
    );
    assert_calls(
        &scratch,
        true,
        &[
            app(&APP.replace("X = 1", "X = 1  # noqa")),
            app(&format!("{APP}import os  # noqa\n")),
            app("import os\nX = 1\nY = 2  # noqa\n"),
            app(&format!("{APP}{}a  # noqa", "Z = 'é'\n".repeat(2000))),
            write("src/copy.py", APP),
            edit("src/app.py", "# noqa\nX = 1", "# noqa\nX = 1  # noqa"),
            edits("os  # noqa\nimport re  # noqa"),
            cell("a  # noqa\nb  # noqa"),
            example_call("echo 'import os  # noqa' >> src/app.py"),
        ],
    );
}

#[test]
fn unless_beside_content_sees_only_the_added_lines() {
    let scratch = scene("content = 'noqa'\nunless = 'because'");
    scratch.write("a.py", "a  # noqa because\n");
    assert_calls(&scratch, false, &[write("b.py", "# because\nb  # noqa\n")]);
    assert_calls(
        &scratch,
        true,
        &[write("a.py", "a  # noqa because\nb  # noqa\n")],
    );
}

#[test]
fn unless_alone_sees_the_file_as_it_will_be() {
    let scratch = scene("files = ['*.py']\nchange = ['create']\nunless = '^# MIT'");
    assert_calls(
        &scratch,
        false,
        &[
            write("b.py", "\u{feff}# MIT\n"),
            write("src/app.py", "X = 3"),
            edit("src/new.py", "X = 1", "X = 3"),
            example_call("echo Y >> src/new.py"),
            example_call("echo '# MIT' > b.py; echo Y >> b.py"),
            example_call("cp src/new.py b.py; rm src/new.py"),
        ],
    );
    assert_calls(
        &scratch,
        true,
        &[
            write("b.py", "X = 1"),
            edit("src/new.py", "# MIT\n", ""),
            example_call("echo X > b.py; echo Y >> b.py"),
        ],
    );
}

#[test]
fn a_file_in_no_commit_is_being_created() {
    let calls = |lines: &[&'static str]| Vec::from_iter(lines.iter().copied().map(example_call));
    let new = calls(&[
        "Write: src/b.py",
        "Edit: src/new.py",
        "sed -i s/a/b/ src/new.py",
        "Write: a/b/c.py",
    ]);
    let old = calls(&[
        "Edit: src/app.py",
        "Write: top.py",
        "rm src/app.py",
        "git mv src/app.py a.txt",
        "rm -r src",
    ]);
    let neither = calls(&["rm src/new.py", "git restore src/app.py", "cat src/app.py"]);
    for (change, creates) in [("'edit', 'delete'", false), ("'create'", true)] {
        let scratch = scene(&format!("files = ['*.py']\nchange = [{change}]"));
        assert_calls(&scratch, creates, &new);
        assert_calls(&scratch, !creates, &old);
        assert_calls(&scratch, false, &neither);
    }
}

#[test]
fn without_git_a_file_that_exists_is_being_edited() {
    let scratch = Scratch::with_config(&rule("files = ['*.py']\nchange = ['edit']"));
    scratch.write("a.py", "");
    assert_calls(&scratch, true, &[write("a.py", "")]);
    assert_calls(&scratch, false, &[write("b.py", "")]);
    scratch.git(&["init"]);
    assert_calls(&scratch, false, &[write("a.py", "")]);
}
