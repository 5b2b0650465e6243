use std::fs::File;
use std::time::{Duration, SystemTime};

use serde::Deserialize;

use super::expiry::{DAY, LIFETIME};
use super::*;
use crate::testing::Scratch;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Count<const VERSION: u32 = 1, const EXPIRES: bool = true>(u32);

impl<const VERSION: u32, const EXPIRES: bool> Record for Count<VERSION, EXPIRES> {
    const KIND: &'static str = "count";
    const VERSION: u32 = VERSION;
    const EXPIRES: bool = EXPIRES;
}

#[test]
fn a_damaged_record_or_another_version_reads_as_absent() {
    let scratch = Scratch::new();
    let state = scratch.project().state();
    state.save::<Count>("s", &Count(3)).unwrap();
    assert_eq!(state.load::<Count>("s"), Some(Count(3)));
    assert_eq!(state.load::<Count<2>>("s"), None);
    fs::write(state.path::<Count>("s"), "{\"version\":1,\"rec").unwrap();
    assert_eq!(state.load::<Count>("s"), None);
}

#[test]
fn a_key_is_never_a_path() {
    let state = State::new(Path::new("/claude"), Path::new("/shop"));
    for key in ["../../x", "/etc/passwd", "a\\b", "", "..", &"x".repeat(999)] {
        let path = state.path::<Count>(key);
        assert_eq!(path.parent().unwrap(), state.dir().join("count"));
        assert!(path.file_name().unwrap().len() < 100);
    }
    assert_ne!(file_name("a/b"), file_name("a_b"));
}

#[test]
fn parallel_updates_all_count() {
    let scratch = Scratch::new();
    let state = scratch.project().state();
    std::thread::scope(|threads| {
        for _ in 0..16 {
            threads.spawn(|| state.update("s", |count: &mut Count| count.0 += 1).unwrap());
        }
    });
    assert_eq!(state.load::<Count>("s"), Some(Count(16)));
}

#[test]
fn a_held_lock_is_not_given_out() {
    let scratch = Scratch::new();
    let state = scratch.project().state();
    let _held = state.lock("check").unwrap();
    assert!(
        state
            .lock_within("check", Duration::ZERO)
            .unwrap()
            .is_none()
    );
    assert!(
        state
            .lock_within("other", Duration::ZERO)
            .unwrap()
            .is_some()
    );
}

#[test]
fn old_records_expire_unless_they_are_kept() {
    let scratch = Scratch::new();
    let state = scratch.project().state();
    state.save::<Count>("old", &Count(1)).unwrap();
    state.save::<Count<1, false>>("old", &Count(2)).unwrap();
    let marker = state.dir().with_file_name(".gitignore");
    for path in [
        state.path::<Count>("old"),
        state.path::<Count<1, false>>("old"),
        marker,
    ] {
        let file = File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::now() - LIFETIME - DAY)
            .unwrap();
    }
    state.save::<Count>("new", &Count(3)).unwrap();
    assert_eq!(state.load::<Count>("old"), None);
    assert_eq!(state.load::<Count<1, false>>("old"), Some(Count(2)));
}

#[test]
fn a_file_that_is_being_read_is_replaced() {
    let scratch = Scratch::new();
    let path = scratch.write("record", "old");
    let reader = File::open(&path).unwrap();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(100));
        drop(reader);
    });
    write_atomically(&path, b"new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
}
