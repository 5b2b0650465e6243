//! The `scripts` of a `package.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Kind, Line, Tasks};

#[derive(Default, Deserialize)]
struct Package<'a> {
    /// A raw value is a slice of the text, which tells its line.
    #[serde(default, borrow)]
    scripts: BTreeMap<String, &'a RawValue>,
}

pub(super) fn read(text: &str) -> Tasks {
    let package: Package = serde_json::from_str(text).unwrap_or_default();
    let offset = |value: &RawValue| value.get().as_ptr().addr() - text.as_ptr().addr();
    let mut scripts: Vec<_> = package.scripts.iter().collect();
    scripts.sort_by_key(|(_, value)| offset(value));

    let mut tasks = Tasks::new(Kind::Package);
    let (mut at, mut number) = (0, 1);
    for (name, value) in scripts {
        number += text[at..offset(value)].matches('\n').count();
        at = offset(value);
        let Ok(text) = serde_json::from_str(value.get()) else {
            continue;
        };
        let companion = |prefix: &str| {
            Some(format!("{prefix}{name}")).filter(|other| package.scripts.contains_key(other))
        };
        let place = tasks.place_of(name, number);
        let task = &mut tasks.list[place];
        task.prerequisites.extend(companion("pre"));
        task.afterwards.extend(companion("post"));
        task.recipe.push(Line::new(number, text));
    }
    tasks
}
