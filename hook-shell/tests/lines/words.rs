//! Expansion, with the real Bash as the reference. These lines only print.

use std::process::Command;

use hook_shell::{Context, analyze};

const SETUP: &str = "a='x  y'; e=; p=/srv/app/b.tar.gz; l=(one 'two 2' three); set -- p 'q r'";

/// Each line holds the arguments of one `printf`. All are valid in the Bash 3.2 of macOS.
const ARGUMENTS: &str = r#"
a\ b 'c "d"' "e 'f' \" \\ \n \$" '' "" a''b
$'a\tb\x41\101\'' $"c" \$a $ a$ "$"
$a "$a" z$a"z" $e "$e" $e$e ''$e
${e:-d} ${e-d} ${a:+s} ${e:+s} "${e:-$a}" ${e:-"$a"} ${e:-$a} ${e:=n} $e
"${e:-'q'}" ${e:-'q  r'} ${a:+"$a"} "${e:-a b}" ${e:-a b}
${p#*/} ${p##*/} ${p%.*} ${p%%.*} ${p%/} ${p#"/srv"} ${p%"*"} ${p#/[r-t]??}
${p/a/A} ${p//a/A} ${p/#\/srv/X} ${p/%gz/xz} ${p//[.a]} ${p:5} ${p:5:3} ${p: -2}
"${l[@]}" ${l[@]} "${l[*]}" "${l[1]}" $l "<${l[@]}>" "${l[@]:1}" "${l[@]%e}" "${l[7]}"
"$@" $@ "$*" $1 "$2" "$3" ${3:-d} "${@:2}"
{a,b}{1,2} x{,y} {a,{b,c}}d {a} {} {a,b '{a,b}' \{a,b} {a\,b,c} {"a b",${e}}c
{1..3} {3..1} {a..c} {1..a} x{-1..1}
~ ~/a "~" \~ a~ ~"/a" {~,b}
$(echo a  b) "$(echo a; echo b)" `echo c` "$(printf '%s-%s\n' 1 2 3)" $(echo)
"$(dirname $p)" $(dirname a) $(dirname /a/) $(basename $p .gz) $(basename a/b/)
"$(cat <<< "$a")" "$(echo -n a; echo -e 'b\tc')" "$(echo "$(echo "n  m")")"
"#;

#[test]
fn words_expand_as_in_bash() {
    let context = Context::new("/").with_home("/home/me");
    let mut wrong = Vec::new();
    for arguments in ARGUMENTS.trim().lines() {
        let line = format!(r"{SETUP}; printf '%s\0' {arguments}");
        let mut bash = Command::new("bash");
        let output = bash.args(["-c", &line]).env("HOME", "/home/me").output();
        let printed = String::from_utf8(output.expect("install bash").stdout).unwrap();
        let wanted: Vec<_> = printed.split_terminator('\0').map(Some).collect();

        let analysis = analyze(&line, &context);
        let args = &analysis.invocations.last().unwrap().args[1..];
        let found: Vec<_> = args.iter().map(|word| word.known()).collect();
        if found != wanted {
            wrong.push(format!(
                "{arguments}\n  bash  {wanted:?}\n  found {found:?}"
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
