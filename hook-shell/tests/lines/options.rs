use hook_shell::{Arguments, Options, Word};

fn read(options: Options, line: &str) -> Arguments {
    options.read(&line.split(' ').map(Word::from).collect::<Vec<_>>())
}

const PUSH: Options = Options::new("f,force force-with-lease? o,push-option= n,dry-run");

#[test]
fn flags_count_in_any_order_bundled_long_or_cut_short() {
    for line in ["-f a", "a -f", "-vf a", "a --force", "--forc a"] {
        let push = read(PUSH, line);
        assert!(
            push.has("f") && push.has("force") && !push.has("force-with-lease"),
            "{line}"
        );
        assert_eq!(push.operands, ["a"]);
    }
    assert!(!read(PUSH, "--force-w").has("force"));
    assert!(!read(PUSH.no_abbreviations(), "--forc").has("force"));
    assert_eq!(read(PUSH, "-ff --force").count("f"), 3);
}

#[test]
fn a_value_is_never_a_flag() {
    for line in ["-o -f", "-o-f", "-vo-f", "--push-option -f", "--push=-f"] {
        let push = read(PUSH, line);
        assert!(!push.has("f") && push.operands.is_empty(), "{line}");
        assert_eq!(push.value("o").unwrap(), "-f");
    }
}

#[test]
fn options_end_at_two_dashes_or_if_asked_at_an_operand() {
    let push = read(PUSH, "a -- -f");
    assert_eq!((push.has("f"), push.double_dash), (false, Some(1)));
    assert_eq!(
        read(PUSH.stop_at_operand(), "-n a -f").operands,
        ["a", "-f"]
    );
}

#[test]
fn single_dash_options_ignore_case_and_take_false_for_absent() {
    let remove = read(
        Options::new("recurse force path=").single_dash(),
        "-R -Force:false -PATH:x",
    );
    assert!(remove.has("recurse") && !remove.has("force"));
    assert_eq!(remove.value("path").unwrap(), "x");
}
