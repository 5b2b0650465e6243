use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::*;

/// The obstacles, with `?` after those that the line may not mind.
fn obstacles(line: &str) -> String {
    let temp = tempfile::tempdir().unwrap();
    let dir = temp.path().join("Jo's project");
    let tools = [
        "jq", "uv", "npx", "python3", "node", "bash", "sh", "make", "xargs", "docker",
    ];
    let files = [
        ("hooks/ok.sh", "#!/bin/sh\n", 0o755),
        ("hooks/plain.py", "print()\r\n", 0o644),
        ("hooks/crlf.sh", "#!/bin/sh\r\nexit 0\r\n", 0o755),
        (
            "hooks/uv.py",
            "#!/usr/bin/env -S uv run --script\r\n",
            0o755,
        ),
        ("hooks/lost.rb", "#!/usr/bin/env ruby\n", 0o755),
    ];
    let files = files.map(|(name, text, mode)| (dir.join(name), text, mode));
    let tools = tools.map(|name| (dir.join("bin").join(name), "#!/bin/sh\n", 0o755));
    for (file, text, mode) in files.into_iter().chain(tools) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
        fs::set_permissions(&file, PermissionsExt::from_mode(mode)).unwrap();
    }
    let setting = Setting {
        env: [("DIR".to_owned(), dir.display().to_string())].into(),
        search_path: dir.join("bin").into(),
        home: dir.clone(),
        dir,
        start: Start::Shell,
    };
    let describe = |need: Need| {
        Some(format!(
            "{:?}{}",
            need.obstacle?,
            if need.is_optional { "?" } else { "" }
        ))
    };
    needs(line, &setting)
        .into_iter()
        .filter_map(describe)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn lines_that_work_are_left_alone() {
    for line in [
        r#""$DIR"/hooks/ok.sh --strict"#,
        r#"cd "${DIR}/hooks" && ./ok.sh"#,
        "~/hooks/ok.sh",
        "A=1 hooks/uv.py",
        r#"uv run --quiet "$DIR/hooks/plain.py" --out new.py"#,
        "uv run ruff check",
        "python3 -u hooks/plain.py made/later.py",
        "python3 -m pytest tests/later.py",
        "python3 -c 'import sys' x.py",
        "npx -y @team/hooks@latest pre",
        "jq -r .tool_input.file_path | xargs npx prettier --write",
        r#"jq -r .f | { read f; case $f in *.ts) npx eslint "$f";; esac; } >> ~/log"#,
        r#"say() { echo "$1" >&2; }; say hello; exit 0"#,
        r#"PATH="$HOME/.local/bin:$PATH" mine"#,
        ". hooks/ok.sh; mine",
        "bash -lc mine",
        "bash -O extglob -euo pipefail hooks/ok.sh gone.sh",
        "python3 -W ignore hooks/plain.py",
        "node --require gone.js -e x",
        "docker exec app ./run.sh",
        "$(jq -r .cwd)/x.sh",
        "$UNKNOWN/x.sh",
    ] {
        assert_eq!(obstacles(line), "", "{line}");
    }
}

#[test]
fn what_cannot_start_is_found() {
    for (line, expected) in [
        ("mine --flag", "NotOnPath"),
        ("jq -r .f | xargs prettier", "NotOnPath"),
        ("bash -c 'jq . | mine'", "NotOnPath"),
        ("$DIR/hooks/ok.sh", "NoFile"),
        ("hooks/gone.sh || true", "NoFile"),
        ("python3 hooks/gone.py", "NoFile"),
        ("python3 -s hooks/gone", "NoFile"),
        ("node -r dotenv/config hooks/gone.js", "NoFile"),
        ("sh -e hooks/crlf.sh", "Crlf"),
        ("uv run hooks/gone.py", "NoFile"),
        ("npx tsx hooks/gone.ts", "NoFile"),
        ("hooks/plain.py", "NoRunBit"),
        ("hooks/crlf.sh", "Crlf"),
        ("bash hooks/crlf.sh", "Crlf"),
        ("hooks/lost.rb", r#"NoInterpreter("ruby")"#),
        ("command -v mine && mine", "NotOnPath?"),
        ("afplay a.wav || paplay a.wav", "NotOnPath? NotOnPath?"),
        ("[ -x hooks/gone.sh ] && hooks/gone.sh", "NoFile?"),
        ("bash -c 'if [[ -f a ]]; then source a; fi'", "NoFile?"),
        ("make && ./build/tests", "NoFile?"),
    ] {
        assert_eq!(obstacles(line), expected, "{line}");
    }
}
