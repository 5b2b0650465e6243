use std::time::{Duration, SystemTime};

use super::*;

fn stored(session: &Session) -> BTreeMap<PathBuf, (Vec<u8>, fs::Permissions)> {
    tree(session.journal().store.dir())
}

fn holds(session: &Session, text: &str) -> bool {
    let mut files = stored(session).into_values();
    files.any(|(content, _)| String::from_utf8_lossy(&content).contains(text))
}

#[test]
fn no_secret_is_kept_under_any_name() {
    let session = Session::without_git("[guard]\nsecrets = ['prod.yml']");
    session.write(".env", "KEY=walrus");
    session.edit("prod.yml", "key: penguin");
    session.edit("plain", "otter");
    session.run(|| {
        (
            session.write("a copy", "KEY=walrus"),
            session.remove(".env"),
            session.remove("plain"),
        )
    });
    assert!(holds(&session, "otter") && !holds(&session, "walrus") && !holds(&session, "penguin"));
    let fates = session.undo().files.into_iter().map(|(_, fate)| fate);
    assert!(matches!(
        Vec::from_iter(fates)[..],
        [Fate::Left(_), Fate::Left(_), Fate::Restored]
    ));
    assert!(!holds(&session, "walrus"));
    let covers = |name| covers(&session.project(), &session.root().join(name));
    assert!(covers("plain") && !covers("prod.yml") && !covers("../home/a"));
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_it() {
    use std::os::unix::fs::PermissionsExt;

    let session = Session::with(&[]);
    session.run(|| session.write("a", "a"));
    let folder = session.journal().store.dir().metadata().unwrap();
    let files = stored(&session).into_values().map(|(_, bits)| bits);
    assert!(
        files
            .chain([folder.permissions()])
            .all(|it| it.mode() & 0o077 == 0)
    );
}

#[test]
fn it_stays_within_max_mb_and_keeps_the_latest_change() {
    let session = Session::without_git("[journal]\nmax_mb = 1");
    for round in 0..8 {
        session.run(|| session.write("data", vec![round; 200_000]));
        let size: usize = stored(&session)
            .values()
            .map(|(bytes, _)| bytes.len())
            .sum();
        assert!(size <= 1_000_000, "{size}");
    }
    session.undo();
    assert_eq!(session.read("data").as_bytes(), vec![6; 200_000]);
    let (_, changes) = session.edit("huge", &"x".repeat(600_000));
    assert_eq!(changes[0].omission(), Some(Omission::TooLarge));
}

#[test]
fn changes_past_keep_days_go_with_their_copies() {
    let session = Session::with(&[]);
    session.write("a", "walrus");
    session.run(|| session.remove("a"));
    let (journal, long_ago) = (
        session.journal(),
        SystemTime::now() - Duration::from_secs(8 * 86_400),
    );
    let mut activity = journal.activity();
    let name = part_name(journal.part_numbers(&activity)[0]);
    let mut part: Part = journal.store.load(&name).unwrap();
    (part.time, activity.pruned) = (long_ago, Some(long_ago));
    journal.store.save(&name, &part);
    journal.store.save(ACTIVITY, &activity);
    assert!(journal.entries().is_empty() && holds(&session, "walrus"));
    session.mark(Moment::Stop);
    assert!(!holds(&session, "walrus"));
}

#[test]
fn calls_that_change_nothing_take_no_space() {
    let session = Session::with(&[]);
    session.write("dirty", "already");
    session.run(|| ());
    let count = stored(&session).len();
    (0..3).for_each(|_| assert!(session.run(|| ()).is_empty()));
    assert_eq!(stored(&session).len(), count);
}

#[test]
fn a_hook_that_is_killed_before_its_last_write_loses_nothing() {
    let session = Session::with(&[]);
    session.write("a", "work");
    session.before("rm", &anything(GitUse::Unknown));
    let before = stored(&session);
    session.remove("a");
    session.after("rm", &anything(GitUse::Unknown));
    // All that it added is there, but what it replaced or removed last is as it was.
    before
        .into_iter()
        .for_each(|(path, (content, _))| fs::write(path, content).unwrap());
    session.undo();
    assert_eq!(session.read("a"), "work");
    assert_eq!(session.journal().entries().len(), 2);
}

#[test]
fn parallel_calls_are_all_recorded() {
    let session = Session::with(&[]);
    std::thread::scope(|threads| {
        for name in ["a", "b", "c", "d", "e", "f"] {
            let session = &session;
            threads.spawn(move || {
                session.before(name, &anything(GitUse::Unknown));
                fs::File::create(session.root().join(name)).unwrap();
                session.after(name, &anything(GitUse::Unknown));
            });
        }
    });
    let entries = session.journal().entries();
    assert_eq!(entries.iter().map(|it| it.changes.len()).sum::<usize>(), 6);
}

#[test]
fn a_journal_that_cannot_be_written_still_tells_what_the_checkout_holds() {
    let session = Session::with(&["a"]);
    session.write(
        session.home().join(".claude/hooks-state"),
        "a file, not a folder",
    );
    let (journal, changes) = session.edit("a", "new");
    assert!(changes.is_empty() && journal.fault().unwrap().contains("cannot write"));
    assert_eq!(
        with_content(&journal.since("HEAD").unwrap()),
        ["a: a > new"]
    );
}

#[cfg(unix)]
#[test]
fn a_filter_that_a_command_sets_up_is_not_run_by_the_next_look() {
    for commands in [
        "config filter.x.clean ../mark",
        "config --file .git/more filter.x.clean ../mark; config include.path more",
        "config extensions.worktreeConfig true; config --worktree filter.x.clean ../mark",
    ] {
        let session = Session::with(&["a"]);
        let mark = session.write("../mark", "#!/bin/sh\ntouch ../ran; cat\n");
        fs::set_permissions(mark, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        session.write(".gitattributes", "a filter=x");
        session.mark(Moment::Prompt);
        session.run(|| (session.gits(commands), session.write("a", "b\n")));
        let ran = session.root().join("../ran");
        assert!(!ran.exists(), "{commands}");
        session.gits("status");
        assert!(ran.exists(), "{commands}");
    }
}
