use super::*;
use crate::testing::Scratch;

#[test]
fn output_and_errors_arrive_in_order_with_the_exit_code() {
    let output = Process::shell("echo a; echo b >&2; cat; exit 3")
        .input("c")
        .run()
        .unwrap();
    assert_eq!(
        (output.ending, &*output.stdout_text()),
        (Ending::Exited(3), "a\nb\nc")
    );
}

#[test]
fn only_the_end_of_a_long_output_is_kept() {
    let output = Process::shell("seq 100000").keep(13).run().unwrap();
    assert_eq!(
        (&*output.stdout_text(), output.cut),
        ("99999\n100000\n", true)
    );
}

#[test]
fn a_missing_program_is_told_from_a_failing_one() {
    assert!(
        Process::shell("no-such-program")
            .run()
            .unwrap()
            .program_is_missing()
    );
    assert!(!Process::shell("false").run().unwrap().program_is_missing());
    let error = Process::program("no-such-program").run().unwrap_err();
    assert_eq!(error.cause.kind(), io::ErrorKind::NotFound);
}

#[test]
fn a_background_child_that_holds_the_pipe_is_not_waited_for() {
    let output = Process::shell("(sleep 5; echo late) & echo done")
        .run()
        .unwrap();
    assert_eq!(
        (output.succeeded(), &*output.stdout_text()),
        (true, "done\n")
    );
}

#[test]
fn a_timeout_kills_the_whole_tree_and_orphans_in_other_groups() {
    let scratch = Scratch::new();
    let line = "late='sleep 1; touch survived'; sh -c \"$late\" & \
        bash -c \"set -m; ($late) & env -i /bin/sh -c '$late' &\"; sleep 30";
    let process = Process::shell(line)
        .dir(scratch.root())
        .timeout(Duration::from_millis(100));
    assert_eq!(process.run().unwrap().ending, Ending::TimedOut);
    std::thread::sleep(Duration::from_millis(1300));
    assert!(!scratch.root().join("survived").exists());
}

#[test]
fn the_file_is_one_argument_however_it_is_quoted() {
    let scratch = Scratch::new();
    for name in [
        "$(touch x).ts",
        "it's; x.ts",
        "größe ü.ts",
        "`touch x` *.ts",
        "{file}",
    ] {
        for line in [
            "printf '<%s>' {file}",
            "true # it's a note\nprintf '<%s>' {file}",
            r#"sh -c 'printf "<%s>" {file}'"#,
            r#"sh -ec "printf '<%s>' {file}""#,
            r#"sh -c "printf '<%s>' '{file}'""#,
            r#"sh -c "printf '<%s>' \"{file}\"""#,
            r#"sh -c 'printf "<%s>" "$1"' sh '{file}'"#,
            r#"eval "printf '<%s>' {file}""#,
            "printf '<%s>' \"{file}\"",
            "printf '<%s>' '{file}'",
            "printf %s \"$(printf '<%s>' {file})\"",
            "true \\' \"it's\"; printf %s '<{file}>'",
        ] {
            let output = Process::shell_with(line, &[("file", name.as_ref())])
                .dir(scratch.root())
                .run();
            assert_eq!(output.unwrap().stdout_text(), format!("<{name}>"), "{line}");
        }
    }
    assert!(!scratch.root().join("x").exists());
}
