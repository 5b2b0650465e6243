use super::*;

/// Each command of a task as `line: text`.
fn commands(tasks: &Tasks, name: &str, given: &[(&str, &str)]) -> Vec<String> {
    let given = given
        .iter()
        .map(|&(name, value)| (name.into(), value.into()));
    let lines = tasks.commands(tasks.get(name).unwrap(), &given.collect::<Vec<_>>());
    let shown = |line: &Line| format!("{}: {}", line.number, line.text);
    lines.iter().map(shown).collect()
}

/// The text as it is, and as an editor on Windows saves it.
fn saved(text: &str) -> [String; 2] {
    [
        text.to_owned(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ]
}

#[test]
fn a_package_has_scripts_with_their_pre_and_post() {
    let text = r#"{
  "dependencies": { "test": "1" },
  "scripts": {
    "pretest": "npm run \"test\"",
    "//": ["a comment"],
    "test" : "vitest",
    "posttest": "rm -r coverage"
  }
}"#;
    for text in saved(text) {
        let tasks = Tasks::of_package(&text);
        let test = tasks.get("test").unwrap();
        assert_eq!(commands(&tasks, "test", &[]), ["6: vitest"]);
        assert_eq!(test.prerequisites, ["pretest"]);
        assert_eq!(test.afterwards, ["posttest"]);
        assert_eq!(tasks.all().len(), 3);
    }
    assert!(Tasks::of_package("{").all().is_empty());
}

#[test]
fn a_makefile_has_rules_whose_variables_are_filled_in() {
    let text = "\
OUT ?= dist # built files
ALL := $(OUT) \\
  cache
ALL += logs
include more.mk
ifdef CI
WHERE = a
else
WHERE = b
endif
.PHONY: all clean
all: $(OUT)/app | dirs ; @echo $@
%.o: %.c
\tcc -c a=b: $<
clean distclean: stop
\t-@$(RM) -r $(ALL) $(MORE)

# A comment does not end a recipe.
\tcd $(OUT) && \\
\t  rm $$x $(WHERE) $(HOME) $(shell pwd) $(dir a/b)
";
    for text in saved(text) {
        let tasks = Tasks::of_makefile(&text, |name| {
            assert_eq!(name, "more.mk");
            Some("MORE = tmp\nstop:\n\t$(MAKE) -C a".to_owned())
        });
        let names: Vec<_> = tasks.all().iter().map(|task| &task.name).collect();
        assert_eq!(names, ["stop", "all", "clean", "distclean"]);
        assert_eq!(
            tasks.default_task().unwrap().file.as_deref(),
            Some("more.mk")
        );
        assert_eq!(
            tasks.get("all").unwrap().prerequisites,
            ["dist/app", "dirs"]
        );
        assert_eq!(commands(&tasks, "all", &[]), ["12: echo all"]);
        assert_eq!(commands(&tasks, "stop", &[]), ["3: make -C a"]);
        assert_eq!(
            commands(&tasks, "distclean", &[("MORE", "given")]),
            [
                "16: rm -f -r dist cache logs given".to_owned(),
                format!("19: cd dist && rm $x {UNKNOWN} ${{HOME}} $(pwd) {UNKNOWN}"),
            ]
        );
    }
}

#[test]
fn a_file_that_refers_to_itself_comes_to_an_end() {
    let text = "A = $(A) $(A) $(A) $(A)\ninclude Makefile\nall:\n\trm $(A)";
    let tasks = Tasks::of_makefile(text, |_| Some(text.to_owned()));
    assert!(commands(&tasks, "all", &[])[0].len() < 1 << 20);
    let text = "import 'justfile'\na := 'xx'\na := a + a + a\nall:\n  rm {{a}}";
    let tasks = Tasks::of_justfile(text, |_| Some(text.to_owned()));
    assert!(commands(&tasks, "all", &[])[0].len() < 1 << 20);
}

#[test]
fn a_justfile_has_recipes_with_parameters() {
    let text = r#"set shell := ["bash", "-c"]
out := "target" / 'site'
export NOW := `date`
alias c := clean

# Tidy up.
[no-cd]
@clean dir=out *more: stop (build "a b") && report
    -@rm -r {{dir}} {{ more }} {{NOW}} {{{{x}}

[working-directory: 'web']
build name:
    #!/bin/sh
    make {{name}}
"#;
    for text in saved(text) {
        let tasks = Tasks::of_justfile(&text, |_| None);
        let (clean, build) = (tasks.default_task().unwrap(), tasks.get("build").unwrap());
        assert_eq!(clean.prerequisites, ["stop", "build"]);
        assert_eq!(clean.afterwards, ["report"]);
        assert_eq!((&clean.folder, clean.is_script), (&Folder::Typed, false));
        assert_eq!(
            (&build.folder, build.is_script),
            (&Folder::Named("web".into()), true)
        );
        assert_eq!(
            commands(&tasks, "c", &[]),
            [format!("9: rm -r target/site  {UNKNOWN} {{{{x}}}}")]
        );
        assert_eq!(commands(&tasks, "build", &[("name", "a")])[1], "14: make a");
    }
}
