//! A person at work on the file while its formatter runs.

use std::thread;
use std::time::Duration;

use super::*;

/// The formatter reads the file, waits until the person has acted on it, and then ends so.
fn race(ending: &str, person: impl FnOnce(&Path) + Send) -> (Scratch, Answer<PostToolUse>) {
    let scratch = Scratch::with_config(&format!(
        "[[format]]\nfiles = ['*.txt']\ntimeout = 2\nrun = '''text=$(cat {{file}}); touch read; \
         until [ -e acted ]; do sleep 0.02; done; {ending}'''"
    ));
    let file = scratch.write("a.txt", "draft");
    let answer = thread::scope(|threads| {
        threads.spawn(|| {
            while !scratch.root().join("read").exists() {
                thread::sleep(Duration::from_millis(5));
            }
            person(&file);
            thread::sleep(Duration::from_millis(400));
            scratch.write("acted", "");
        });
        after_write(scratch.environment(), "s", &file)
    });
    (scratch, answer)
}

const ENDINGS: [&str; 5] = [
    "exit 2",
    "no-such-tool",
    "sleep 30",
    "echo half > {file}; exit 2",
    "echo \"$text, formatted\" > {file}",
];

fn for_each_ending(test: impl Fn(&str) + Sync) {
    thread::scope(|threads| {
        for ending in ENDINGS {
            threads.spawn(|| test(ending));
        }
    });
}

#[test]
fn what_the_person_saves_stays_however_the_formatter_ends() {
    for_each_ending(|ending| {
        let (scratch, answer) = race(ending, |file| fs::write(file, "mine").unwrap());
        let content = fs::read_to_string(scratch.root().join("a.txt")).unwrap();
        assert_eq!(content, "mine", "{ending}");
        assert!(answer.message_text().unwrap().contains("changed while"));
        // Nothing is left of the copy.
        assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 4);
    });
}

#[test]
fn a_renamed_file_is_not_revived() {
    for_each_ending(|ending| {
        let rename = |file: &Path| fs::rename(file, file.with_file_name("b.txt")).unwrap();
        let (scratch, _) = race(ending, rename);
        assert!(!scratch.root().join("a.txt").exists(), "{ending}");
        assert_eq!(fs::read(scratch.root().join("b.txt")).unwrap(), b"draft");
    });
}

#[test]
fn the_steps_of_a_formatter_are_nobodys_edit() {
    let scratch = Scratch::with_config(
        "[[format]]\nfiles = ['*']\nrun = 'printf one > {file}; sleep 0.4; printf two > {file}'",
    );
    assert_eq!(write(&scratch, "a"), (Answer::no_opinion(), "two".into()));
}

#[cfg(unix)]
#[test]
fn a_file_that_is_put_back_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    for run in ["rm {file}; false", "rm {file}; echo half > {file}; false"] {
        let scratch = Scratch::with_config(&format!("[[format]]\nfiles = ['*']\nrun = '{run}'"));
        let file = scratch.write("run.sh", "draft");
        fs::set_permissions(&file, fs::Permissions::from_mode(0o751)).unwrap();
        let _ = after_write(scratch.environment(), "s", &file);
        assert_eq!(fs::read(&file).unwrap(), b"draft");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o751);
    }
}
