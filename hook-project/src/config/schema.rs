//! `docs/hooks.schema.json` is made from the types that the loader reads. Only tests build this.

use std::path::Path;
use std::{env, fs};

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::file::File;

/// Drops what describes Rust and not TOML, which has no null and one kind of integer.
fn tidy(schema: &mut Schema) {
    schema.remove("format");
    if let Some(Value::Array(types)) = schema.get("type") {
        schema.insert("type".into(), types[0].clone());
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace('\n', " ");
    }
}

fn schema() -> Schema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let generator = settings
        .with_transform(RecursiveTransform(tidy))
        .into_generator();
    generator.into_root_schema_for::<File>()
}

#[test]
fn the_schema_is_current() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/hooks.schema.json");
    let mut schema = schema().to_value();
    // Another crate in the build may have switched `serde_json` to keep the order of keys.
    schema.sort_all_objects();
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, format!("{schema:#}\n")).unwrap();
    }
    assert!(
        fs::read_to_string(&file).unwrap() == format!("{schema:#}\n"),
        "docs/hooks.schema.json is out of date. Run `UPDATE_DOCS=1 cargo test -p hook-project schema`."
    );
}

#[test]
fn every_key_is_described_for_an_editor() {
    let (schema, mut keys) = (schema().to_value(), 0);
    let mut waiting = vec![&schema];
    while let Some(place) = waiting.pop() {
        waiting.extend(place.get("items"));
        for (key, value) in place["properties"].as_object().into_iter().flatten() {
            let text = value["description"].as_str().unwrap_or_default();
            assert!(!text.is_empty() && !text.contains("[`"), "{key}: {text}");
            waiting.push(value);
            keys += 1;
        }
    }
    assert!(keys > 50);
}
