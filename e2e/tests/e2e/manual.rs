//! The manual's examples and its JSON Schema, held against the programs and the loader.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use e2e::Sandbox;
use hook_core::event::PreToolUse;
use hook_core::testing::Sample;
use hook_project::config::{Config, Scope};
use serde_json::Value;

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn faults(text: &str) -> String {
    let faults = Config::parse(Scope::Project, "hooks.toml", text).validate();
    faults.iter().map(|fault| format!("{fault}\n")).collect()
}

#[test]
fn the_readme_shows_a_real_denial() {
    let readme = fs::read_to_string(workspace().join("README.md")).unwrap();
    let between = |start, end| {
        readme
            .split_once(start)
            .unwrap()
            .1
            .split_once(end)
            .unwrap()
            .0
    };
    let sandbox = Sandbox::new();
    sandbox.write("src/main.rs", "");
    Sample::<PreToolUse>::bash(between("when the agent runs `", "`"))
        .in_dir(sandbox.project())
        .run_command(&mut sandbox.hook("hook-pretooluse"))
        .assert_denied(between("```text\n", "\n```"));
}

/// Blocks that start as a Cargo manifest does are not `hooks.toml`.
#[test]
fn every_toml_example_loads() {
    let docs = fs::read_dir(workspace().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([workspace().join("README.md")])
        .filter(|page| page.is_file() && page.extension() == Some("md".as_ref()));
    let mut loaded = 0;
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        for rest in text.split("```toml\n").skip(1) {
            let (block, _) = rest.split_once("```").expect("the block's end");
            if !["[dependencies]", "[package]", "[workspace]"]
                .iter()
                .any(|table| block.contains(table))
            {
                assert_eq!(faults(block), "", "in {}:\n{block}", page.display());
                loaded += 1;
            }
        }
    }
    assert!(loaded > 0, "no example was found");
}

#[test]
fn the_schema_describes_what_the_loader_reads() {
    let schema = fs::read_to_string(workspace().join("docs/hooks.schema.json")).unwrap();
    // The top level needs no key, so it never has more than the one being tried.
    compare(&serde_json::from_str(&schema).unwrap(), &|table| {
        let pairs = table
            .strip_prefix('{')
            .and_then(|rest| rest.strip_suffix('}'));
        pairs.expect("the file is a table").to_owned()
    });
}

/// Compares one place in the schema with the loader. `file` puts a TOML value at that place.
fn compare(schema: &Value, file: &dyn Fn(&str) -> String) {
    let says = |value: &str| faults(&file(value));
    // The loader lists the keys or values that it knows when it meets one that is like none of them.
    let listed = |value: &str| -> BTreeSet<String> {
        let fault = says(value);
        fault
            .split('`')
            .skip(3)
            .step_by(2)
            .map(str::to_owned)
            .collect()
    };
    let sample = sample(schema);
    assert_eq!(says(&sample), "", "{}", file(&sample));

    if schema.get("enum").is_some() {
        assert_eq!(
            listed("'0'"),
            texts(&schema["enum"]).map(str::to_owned).collect(),
            "{}",
            file("'0'")
        );
    }
    if let Some(items) = schema.get("items") {
        compare(items, &|item| file(&format!("[{item}]")));
    }
    let Some(properties) = schema["properties"].as_object() else {
        return;
    };
    assert_eq!(
        listed("{0=0}"),
        properties.keys().cloned().collect(),
        "{}",
        file("{0=0}")
    );
    for (key, property) in properties {
        let others = needed(schema, Some(key));
        if texts(&schema["required"]).any(|required| required == key) {
            assert!(
                says(&table(&others)).contains(&format!("missing key `{key}`")),
                "{key} is not required"
            );
        }
        compare(property, &|value| {
            file(&table(
                &[others.as_slice(), &[format!("{key}={value}")]].concat(),
            ))
        });
    }
}

/// The pairs that a table cannot do without, given that it will also have the key `beside`.
fn needed(schema: &Value, beside: Option<&str>) -> Vec<String> {
    let choices = ["anyOf", "oneOf"]
        .into_iter()
        .filter_map(|kind| schema[kind].as_array())
        .flatten();
    let choices: Vec<_> = choices
        .flat_map(|choice| texts(&choice["required"]))
        .collect();
    let choice = choices
        .first()
        .filter(|_| !beside.is_some_and(|key| choices.contains(&key)));
    let keys = texts(&schema["required"])
        .chain(choice.copied())
        .filter(|key| Some(*key) != beside);
    keys.map(|key| format!("{key}={}", sample(&schema["properties"][key])))
        .collect()
}

/// A TOML value that the schema allows.
fn sample(schema: &Value) -> String {
    let given = [
        &schema["enum"][0],
        &schema["examples"][0],
        &schema["default"],
    ];
    if let Some(value) = given.into_iter().find(|value| !value.is_null()) {
        return value.to_string();
    }
    match schema["type"].as_str().expect("a type") {
        "string" => "'a'".into(),
        "integer" => "1".into(),
        "array" => format!("[{}]", sample(&schema["items"])),
        "object" => table(&needed(schema, None)),
        other => panic!("give this {other} a default in the schema"),
    }
}

fn table(pairs: &[String]) -> String {
    format!("{{{}}}", pairs.join(", "))
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}
