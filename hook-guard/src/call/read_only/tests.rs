use hook_core::Tool;
use hook_project::journal::{GitUse, Reach};
use hook_project::testing::Scratch;
use serde_json::{Value, json};

use crate::Inspection;

const READING: &str = r#"grep -rn x src 2>/dev/null | sort -u | uniq -c | head
cd src && git log -3 && find . -exec wc -l {} +
sed -n '10,20p;/^fn main/,+3p' a
cat a | sed -E -e 's/[a-z]+/w/g' -e '/^$/d'
awk -F: 'NR > 1 || $2 {print $1}' a
for f in src/*.rs; do echo "$f"; wc -l "$f"; done 2>/dev/null
git --no-pager -C src diff --stat; git branch --show-current; git stash list
LC_ALL=C /usr/bin/sort a; [ -f a ] && timeout 5 rg x >&2
find . -name '*.rs' | xargs grep -l x
gh pr view 3 --json title"#;

const WRITING: &str = r#"sed -n 10,20p -i a
sed -ni 10p a
sed -n '1w b' a
sed 's/a/b/w c' a
sed 's/a/touch b/e' a
sed 's/[/]/g/w c' a
sed -n -e 1p -e 'w b' a
sed -f script a
awk '{print > "b"}' a
awk '{print | "tee b"}' a
awk 'BEGIN {system("touch b")}'
awk -i inplace 1 a
cat a > b
> a
{ cat a; } >> b
for f in a; do cat $f; done > b
cat a > "$OUT"
cat <(touch b)
cat <<EOF > b
sort -uo a a
sort --out=a a
sort $FLAGS a
uniq a b
uniq - b
uniq *.txt
xxd -r a b
tree -o a
rg --pre ./convert x
fd -x rm
find . -name '*.tmp' -delete
find . -exec touch {} +
find . -exec sh -c 'echo > "$1"' _ {} ';'
ls | xargs touch
ls | xargs -I{} {} a
timeout 5 make
time -o a ls
env touch a
./cat a
bin/ls
PATH=bin; ls
GIT_EXTERNAL_DIFF=./run git diff
git -c diff.external=./run diff
git diff --output=a
git grep -Ovim x
git checkout .
git stash
git branch -D a
git worktree add a
gh pr checkout 3
ls() { touch a; }; ls
trap 'touch a' EXIT
echo $(./generate)
echo "${a:-$(touch b)}"
[[ -n $(touch b) ]]
case $(touch b) in *) ;; esac
source ./setup
$EDITOR a"#;

fn reach(scratch: &Scratch, tool: &str, input: &Value) -> Reach {
    let inspection = Inspection::new(&scratch.project(), Tool::new(tool, input), None);
    inspection.call().reach()
}

#[test]
fn a_command_only_reads_if_all_that_it_runs_does() {
    let scratch = Scratch::new();
    let only_reads =
        |tool, line: &str| reach(&scratch, tool, &json!({ "command": line })) == Reach::Nothing;
    let slow = READING.lines().filter(|line| !only_reads("Bash", line));
    let missed = WRITING.lines().filter(|line| only_reads("Bash", line));
    assert_eq!(slow.chain(missed).collect::<Vec<_>>(), [""; 0]);
    assert!(only_reads("PowerShell", "Get-Content a | Select-String x"));
    assert!(!only_reads(
        "PowerShell",
        "[IO.File]::WriteAllText('a', 'x')"
    ));
    assert!(!only_reads("PowerShell", "Get-Content a > b"));
}

#[test]
fn a_file_tool_reaches_its_file_and_an_unknown_tool_anything() {
    let scratch = Scratch::new();
    let file = scratch.root().join("a");
    let input = json!({"file_path": file, "content": ""});
    assert_eq!(reach(&scratch, "Write", &input), Reach::Files(vec![file]));
    for tool in ["Read", "Agent"] {
        assert_eq!(reach(&scratch, tool, &input), Reach::Nothing);
    }
    for tool in ["mcp__files__write_file", "NewTool"] {
        assert!(matches!(
            reach(&scratch, tool, &input),
            Reach::Anything { .. }
        ));
    }
}

#[test]
fn a_line_shows_whether_git_writes_and_whether_it_lingers() {
    let scratch = Scratch::new();
    for (line, expected) in [
        (
            "git fetch && git switch a 2>&1 | tail",
            (GitUse::Alone, false),
        ),
        ("git stash pop && make", (GitUse::AmongOthers, false)),
        (
            "git pull && make && git add .",
            (GitUse::AmongOthersAndStages, false),
        ),
        ("git apply fix.patch", (GitUse::Unknown, false)),
        ("(sleep 1; make) &", (GitUse::Unknown, true)),
    ] {
        let Reach::Anything {
            git, is_background, ..
        } = reach(&scratch, "Bash", &json!({ "command": line }))
        else {
            panic!("{line}");
        };
        assert_eq!((git, is_background), expected, "{line}");
    }
}

#[test]
fn a_worktree_that_git_removes_is_within_reach() {
    let scratch = Scratch::new();
    scratch.commit();
    scratch.git(&["worktree", "add", "trees/w"]);
    let line = json!({ "command": "git worktree remove --force w" });
    let Reach::Anything { folders, .. } = reach(&scratch, "Bash", &line) else {
        panic!("it only reads");
    };
    assert!(
        folders.iter().any(|it| it.ends_with("trees/w")),
        "{folders:?}"
    );
}

#[test]
fn only_a_line_that_starts_from_a_files_text_edits_it() {
    let scratch = Scratch::new();
    scratch.write("a", "text");
    scratch.commit();
    for (line, is_edit) in [
        ("sed -i s/x/y/ a", true),
        ("head -n 3 a > b && mv b a", true),
        ("git checkout a && sed -i s/x/y/ a", false),
        ("git show HEAD:a > a; echo more >> a", false),
        (
            r#"python3 -c "open('a','w').write(open('a').read())""#,
            true,
        ),
        ("make clean; cat a", false),
    ] {
        let input = json!({ "command": line });
        let tool = hook_core::Tool::new("Bash", &input);
        let inspection = crate::Inspection::new(&scratch.project(), tool, None);
        let mut edits = inspection.call().edits();
        assert_eq!(edits.any(|it| it.ends_with("a")), is_edit, "{line}");
    }
}
