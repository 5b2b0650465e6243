//! The readers of zsh and PowerShell, with the real shells as the reference. These lines only print.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use hook_shell::{Context, Dialect, analyze};

/// Stands for `show` in the real shell: one line for each call, with its arguments.
const SHOW: &str = "#!/bin/sh\nfor word; do printf '<%s>' \"$word\"; done; echo\n";

const ZSH_SETUP: &str =
    "a='x  y'; e=; p=/srv/app/b.tar.gz; l=(one 'two 2' '' three); g='*.txt'; set -- p 'q r'";

const ZSH: &str = r#"
show $a "$a" $e "$e" $l "$l" x$l "$l[@]" "${l[@]}" ${l[*]} "${l[*]}" $@ "$@" $* "$*" $2
show $l[1] $l[-1] ${l[2]} $l[1,2] ${l[2,-1]} ${l[0]} "$l[9]" "${l[@]:1:1}"
show $=a ${=a} $g $~g ${~g} $(echo a  b) $(echo '*.txt') ${e:-a b} ${e:-$a} ${a:+"$a"}
show $p:h $p:t $p:r $p:e ${p:h:h} ${p:t:r} "$p:h/x" $p:u $a:x ${p:5:3} ${p##*/} ${l%e}
show ${(s:/:)p} ${(j:-:)@} ${(U)a} ${(@)l} "${(@)l}" ${(f)"$(echo 'a b\nc')"} ${${p:h}:t}
m=(a b); show x${^m}y ./$^m ${^m}${^m} ${(j<|>)m}
x=src/../a.txt; show $x:a ${x:A:h}
l+=four; l+=(five); set -A m a b; show $l $m
show **/deep **/.env src/**/ src/** **/*.txt ***/x **.txt src/**/* {src,nope}
show *.(txt|md) (src|lib)/*.md(N) f<1-99>.txt f<->.txt
show *(.) *(/) **/deep(D) src(/) **/*.txt(N.)
y=(**/*.md); z=*.txt; show $y $z
setopt globdots; show *; setopt sh_word_split; show $a; unsetopt shwordsplit; show $a
noglob show *; nocorrect show a; noglob show $l
repeat 2 show a; repeat 2 { show b }; repeat 1 do show c; done; repeat 1; show d
for f (a b) show $f; for f in a b; show $f; for f (a) { show $f }; for f (a); do show $f; done
foreach f ($l) show $f; end; for f in $a; do show $f; done
if [[ -n a ]] { show a }; if [[ -n a ]] show b; if [[ -z a ]] { : } elif [[ -z b ]] { : } else { show c }
{ show a } always { show b }; {show c}; { show d }; show {e,f} {g}
() { () { () { show $1 } $1 } $1 } a; : &; function { show b }; f() show c; f
case a { a) show a ;| b) : ;; }; case b in (a|b) show b;; esac
; for f in a b; do; show $f; done; ; if true; then; show c; else; fi; ( ); show ${e:-{x}}
case ab; in (a|c)*) show a;; esac; case '' in (|a) show b;; esac; case a in a|) show c;; esac
function f g { show $1 }; f a; g b; h i () { show $1 }; i c; function () { show $1 } d
2>/dev/null { show a }; </dev/null for f (b) show $f
if [[ -z a ]] { : } else show a; fi; if [[ -z a ]] { : } elif true; then show b; fi
echo a | read v; show $v; print -l a b | xargs show; show "$(echo 'a\tb')" "$(print -r 'a\tb')"
echo a >! /dev/null; echo >>! /dev/null; echo &>! /dev/null; echo >>& /dev/null; show b >&! /dev/stdout
zsh -fc 'd=(a b); show $d'; sh -c 'd="a b"; show $d'; eval 'show $l'
"#;

const POWERSHELL: &str = r#"
$t = 'a b'; show "rd /s /q \"$t\""
$t = 'x'; show "a\" b "c\"d "\"$t\" e\"
show 'it''s' "a ""b"" c" "a `"b`" `$c" a`'b 'a\' b\ c
show a"b c"d a'b c' "a"b 'a'b "a""b" 'a'"b"
$d = 'src'; show $d "$d/a" $d/a "${d}x" "$($d)y" '$d' $d\a "$D"
$l = 'a', 'b c'; show $l; foreach ($x in $l) { show $x }
$env:STAGE = 'prod'; show $env:STAGE "$env:STAGE-1"
show a; show b && show c # show d
show (Join-Path a b) $(Write-Output c) -x -y=1 --z HEAD~1
& show a; & 'show' b; $p = 'show'; & $p c
'a', 'b' | ForEach-Object { show $_ }
function f { show a }; f; Invoke-Expression 'show b'
if ($true) { show a }; try { show b } finally { show c }
"#;

#[test]
fn lines_run_as_in_zsh() {
    let zsh = program("zsh", "zsh");
    compare(
        Dialect::Zsh,
        ZSH.trim()
            .lines()
            .map(|line| format!("{ZSH_SETUP}; {line}")),
        |lines| {
            let mut shell = Command::new(&zsh);
            let each = lines.iter().map(|line| format!("( {line}\n)\necho ---\n"));
            shell.args(["-f", "-c", &each.collect::<String>()]);
            shell
        },
    );
}

#[test]
fn lines_run_as_in_powershell() {
    let pwsh = program("pwsh", "powershell");
    compare(
        Dialect::PowerShell,
        POWERSHELL.trim().lines().map(str::to_owned),
        |lines| {
            let mut shell = Command::new(&pwsh);
            let each = lines.iter().map(|line| format!("{line}\n'---'\n"));
            shell.args([
                "-NoProfile",
                "-NonInteractive",
                "-Command",
                &each.collect::<String>(),
            ]);
            shell
                .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
                .env("POWERSHELL_UPDATECHECK", "Off");
            shell.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
            shell.env("DOTNET_ROOT", pwsh.with_file_name("../lib/dotnet"));
            shell
        },
    );
}

/// Runs all the lines in one shell, which prints `---` after each.
fn compare(
    dialect: Dialect,
    lines: impl Iterator<Item = String>,
    shell: impl Fn(&[String]) -> Command,
) {
    let temp = tempfile::tempdir().unwrap();
    let root = temp.path().canonicalize().unwrap();
    let (bin, dir) = (root.join("bin"), root.join("app"));
    for file in
        ".env .h/deep/y a.txt b.md f1.txt f22.txt src/.env src/c.md src/a/b.txt src/a/deep/x"
            .split(' ')
    {
        fs::create_dir_all(dir.join(file).parent().unwrap()).unwrap();
        fs::write(dir.join(file), "").unwrap();
    }
    fs::create_dir(&bin).unwrap();
    fs::write(bin.join("show"), SHOW).unwrap();
    assert!(
        Command::new("chmod")
            .arg("+x")
            .arg(bin.join("show"))
            .status()
            .unwrap()
            .success()
    );

    let lines: Vec<_> = lines.collect();
    let mut shell = shell(&lines);
    let beside = Path::new(shell.get_program()).with_file_name("");
    let path = std::env::join_paths([bin, beside, "/usr/bin".into(), "/bin".into()]).unwrap();
    let output = shell
        .current_dir(&dir)
        .env("HOME", &root)
        .env("PATH", path)
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let printed: Vec<_> = printed.split_terminator("---\n").collect();
    assert_eq!(
        printed.len(),
        lines.len(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );

    let mut wrong = Vec::new();
    for (line, real) in lines.iter().zip(printed) {
        let analysis = analyze(line, &Context::new(&dir).with_dialect(dialect));
        let mut found = String::new();
        for run in analysis
            .invocations
            .iter()
            .filter(|run| run.program == "show")
        {
            for word in &run.args {
                let words = run.place.expand(word).filter(|words| !words.is_empty());
                let words = words.unwrap_or_else(|| vec![word.clone()]);
                found.extend(words.iter().map(|word| format!("<{word}>")));
            }
            found.push('\n');
        }
        // A group in a glob gives its matches choice by choice, so the order is left out.
        let sorted = |text: &str| {
            let mut words: Vec<_> = text.split_inclusive('>').map(str::to_owned).collect();
            if line.contains("|md)") {
                words.retain(|word| !word.contains('*'));
                words.sort();
            }
            words
        };
        if sorted(&found) != sorted(real) || !analysis.gaps.is_empty() {
            wrong.push(format!(
                "{line}\n  real  {real:?}\n  found {found:?} {:?}",
                analysis.gaps
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// A program on `PATH`, or else from its package on conda-forge, which is installed on first use.
fn program(name: &str, package: &str) -> PathBuf {
    let prefix = std::env::temp_dir().join(format!("hook-shell-{package}"));
    let lock = File::create(prefix.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let installed = prefix.join("bin").join(name);
    let mut places = std::env::split_paths(&path)
        .map(|dir| dir.join(name))
        .chain([installed.clone()]);
    places.find(|file| file.is_file()).unwrap_or_else(|| {
        let mut micromamba = Command::new("micromamba");
        micromamba
            .args(["create", "-y", "-q", "-c", "conda-forge", package, "-p"])
            .arg(&prefix);
        let made = micromamba.output();
        assert!(
            installed.is_file(),
            "install {name}, or micromamba so that this test can: {made:?}"
        );
        installed
    })
}
