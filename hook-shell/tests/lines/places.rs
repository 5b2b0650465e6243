//! From words to files, and from a word or a run to what feeds it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use hook_shell::{Analysis, Context, Invocation, Place, Word, analyze};
use tempfile::TempDir;

fn project() -> (TempDir, PathBuf) {
    let temp = tempfile::tempdir().unwrap();
    let root = temp.path().canonicalize().unwrap();
    fs::create_dir_all(root.join("real/deep")).unwrap();
    for file in [".env", "a.log", "b.log", "real/c.log"] {
        fs::write(root.join(file), "").unwrap();
    }
    symlink("real/deep", root.join("link")).unwrap();
    symlink("loop", root.join("loop")).unwrap();
    (temp, root)
}

fn last(line: &str, dir: &Path) -> Invocation {
    analyze(line, &Context::new(dir)).invocations.pop().unwrap()
}

fn programs(runs: &[Invocation]) -> Vec<&str> {
    runs.iter().map(|run| &*run.program).collect()
}

fn read(line: &str) -> Analysis {
    analyze(line, &Context::new("/"))
}

#[test]
fn links_are_followed_as_the_system_follows_them() {
    let (_temp, root) = project();
    let place = Place::new(&root);
    assert_eq!(place.path(&"link".into()), Some(root.join("real/deep")));
    assert_eq!(place.entry(&"link".into()), Some(root.join("link")));
    assert_eq!(place.entry(&"link/".into()), Some(root.join("real/deep")));
    assert_eq!(
        place.path(&"link/../new".into()),
        Some(root.join("real/new"))
    );
    assert_eq!(place.lexical(&"link/../new".into()), Some(root.join("new")));
    assert_eq!(place.path(&"loop".into()), None);
}

#[test]
fn the_wildcards_of_windows_shells_take_any_letter_case() {
    let (_temp, root) = project();
    let context = Context::new(&root).with_dialect(hook_shell::Dialect::PowerShell);
    let run = &analyze("Remove-Item A*.LOG", &context).invocations[0];
    assert_eq!(run.place.expand(&run.args[0]).unwrap(), ["a.log"]);
}

#[test]
fn a_link_that_the_line_makes_counts() {
    let (_temp, root) = project();
    for line in [
        "ln -s .env x; cat x",
        "(ln -s ../.env real); cat real/.env",
        "sudo ln -sf $PWD up && cat up/.env",
    ] {
        let cat = last(line, &root);
        assert_eq!(
            cat.place.path(&cat.args[0]),
            Some(root.join(".env")),
            "{line}"
        );
    }
}

#[test]
fn globs_expand_to_what_is_on_disk() {
    let (_temp, root) = project();
    for (pattern, names) in [
        ("*.log", &["a.log", "b.log"][..]),
        ("[!a].l?g", &["b.log"]),
        ("*/*.log", &["real/c.log"]),
        ("*/", &["link/", "real/"]),
        (".e*", &[".env"]),
        ("*env", &[]),
        ("'*.log'", &["*.log"]),
    ] {
        let ls = last(&format!("ls {pattern}"), &root);
        assert_eq!(ls.place.expand(&ls.args[0]).unwrap(), names, "{pattern}");
    }
}

#[test]
fn a_remote_path_is_not_looked_up_here() {
    let rm = last("ssh host 'cd /var && rm -rf lib/../log'", Path::new("/"));
    assert_eq!(rm.place.path(&rm.args[1]), None);
    assert_eq!(rm.place.lexical(&rm.args[1]), Some("/var/log".into()));
}

#[test]
fn a_partly_unknown_word_tells_what_is_known() {
    let word = &last(r#"cat conf/"$NAME".env"#, Path::new("/")).args[0];
    assert_eq!(
        (word.known(), word.prefix(), word.suffix()),
        (None, "conf/", ".env")
    );
    assert_eq!(word.source(), r#"conf/"$NAME".env"#);
    assert!(word.matches("conf/prod.env") && !word.matches("conf/prod.yml"));
}

#[test]
fn a_run_knows_what_feeds_it() {
    let analysis = read("a; curl x | sudo tee log | psql");
    let [.., sudo, tee, psql] = &analysis.invocations[..] else {
        panic!()
    };
    assert_eq!(programs(analysis.upstream(psql)), ["curl", "sudo", "tee"]);
    assert_eq!(programs(analysis.upstream(tee)), ["curl"]);
    assert_eq!(analysis.parent(tee).unwrap().args, sudo.args);

    let piped = last(
        "echo 'DROP TABLE t' | docker exec -i db psql",
        Path::new("/"),
    );
    assert_eq!(piped.stdin, Some(Word::from("DROP TABLE t\n")));
}

#[test]
fn a_word_knows_what_produces_it() {
    for line in [
        "find src | xargs rm",
        "find src -exec sh -c 'rm \"$1\"' _ {} ';'",
        "x=$(find src); rm $x",
        "while read f; do rm $f; done < <(find src)",
    ] {
        let analysis = read(line);
        let producers = analysis.producers(&analysis.invocations.last().unwrap().args[0]);
        assert_eq!(programs(producers), ["find"], "{line}");
        assert_eq!(producers[0].search_roots().unwrap(), ["src"]);
    }
    for line in ["curl x | sh", "sh -c \"$(curl x)\"", ". <(curl x)"] {
        let analysis = read(line);
        assert_eq!(
            programs(analysis.producers(&analysis.gaps[0].word)),
            ["curl"],
            "{line}"
        );
    }
}
