use hook_shell::Language::{self, JavaScript, Python, Shell};

use super::*;

#[track_caller]
fn assert_reads(language: Language, cases: &[(&str, &str)]) {
    for (code, expected) in cases {
        let mut reads = reads_of(&Source::new(language, code));
        reads.retain(|path| *path != ["tool_input"]);
        let reads = Vec::from_iter(reads.iter().map(|path| path.join(".")));
        assert_eq!(reads.join(" "), *expected, "{code}");
    }
}

#[test]
fn a_shell_script_is_followed_however_it_takes_its_input() {
    assert_reads(
        Shell,
        &[
            ("read -r IN\necho \"$IN\" | jq -r .a", "a"),
            ("IN=$(</dev/stdin)\njq .a <<< \"$IN\"", "a"),
            (
                "IN=$(timeout 2 cat 2>/dev/null || true)\necho $IN | jq .a",
                "a",
            ),
            ("IN=$(cat)\necho \"$IN\" | tr -d '\\r' | jq .a", "a"),
            (
                "IN=$(cat)\npython3 -c 'json.loads(sys.argv[1])[\"a\"]' \"$IN\"",
                "a",
            ),
            (
                "python3 -c 'json.loads(sys.argv[1])[\"a\"]' \"$(gh api x)\"",
                "",
            ),
            ("jq --arg x y.z '.tool_input[\"a\"]'", "tool_input.a"),
            (
                "jq 'select(.a == \"x\") | .tool_input | .b'",
                "a tool_input.b",
            ),
            ("jq '(.tool_input // .) | .a'", ""),
            ("python3 -c 'print(json.load(sys.stdin)[\"a\"])'", "a"),
            (
                "gh api x | python3 -c 'print(json.load(sys.stdin)[\"a\"])'",
                "",
            ),
            (
                "while read -r row; do echo \"$row\" | jq .a; done < log",
                "",
            ),
            (
                "cat log | while read -r row; do echo \"$row\" | jq .a; done",
                "",
            ),
        ],
    );
}

#[test]
fn python_is_followed_for_as_long_as_a_name_means_the_payload() {
    assert_reads(
        Python,
        &[
            (
                "d = json.loads(sys.stdin.buffer.read())\n(d.get('tool_input') or {}).get('a')",
                "tool_input.a",
            ),
            (
                "def load():\n    return json.load(sys.stdin)\nd = load()\nd['a']",
                "a",
            ),
            (
                "def f(call):\n    call['a']\nf(json.load(sys.stdin)['tool_input'])",
                "tool_input.a",
            ),
            (
                "try:\n    d = json.load(sys.stdin)\nexcept:\n    d = {}\nd['a']",
                "a",
            ),
            (
                "d = json.load(sys.stdin)\nd = d['tool_input']\nd['a']",
                "tool_input.a",
            ),
            (
                "def f():\n    d = json.load(sys.stdin)\n    d['a']\ndef g():\n    d['b']",
                "a",
            ),
            (
                "def f(o: dict[str, int], d):\n    d['a']; o['b']\nd = json.load(sys.stdin)\nf(x, d)\nf(y, d)",
                "a",
            ),
            (
                "d = json.load(sys.stdin)\ndef f(d):\n    d['a']\nf(row)",
                "",
            ),
            ("d = json.load(sys.stdin)\nfor d in rows:\n    d['a']", ""),
        ],
    );
}

#[test]
fn javascript_is_followed_through_chunks_and_unpacking() {
    assert_reads(
        JavaScript,
        &[
            (
                "const {a: b} = JSON.parse(require('fs').readFileSync(0, 'utf8'))",
                "a",
            ),
            (
                "const {tool_input} = await Bun.stdin.json(); tool_input?.a",
                "tool_input.a",
            ),
            (
                "process.stdin.on('data', c => {\n  s += c\n});\nJSON.parse(s).a",
                "a",
            ),
            (
                "for await (const c of process.stdin) all.push(c);\nJSON.parse(Buffer.concat(all).toString()).a",
                "a",
            ),
            (
                "const {tool_input: {a}} = JSON.parse(await readStdin())",
                "tool_input.a",
            ),
            ("const raw = await readStdin();\nJSON.parse(raw).a", "a"),
            (
                "const d = JSON.parse(fs.readFileSync(0)); rows.map(d => d.a)",
                "",
            ),
        ],
    );
}
