//! What `hookctl new` refuses. The `shipped` tests build and run what it writes.

use e2e::Sandbox;

#[test]
fn a_crate_that_could_not_build_is_not_written() {
    let sandbox = Sandbox::new();
    sandbox.write("taken/notes.txt", "mine");
    for (args, cause) in [
        (&["my gate"][..], "cannot name a crate"),
        (&["1st"], "cannot name a crate"),
        (&["hook-core"], "another name"),
        (&["taken"], "already exists"),
        (&["gate", "--path", "taken"], "does not hold"),
        (&["gate", "--git", "../hooks"], "file://"),
    ] {
        let new = sandbox.hookctl(&[&["new"], args].concat());
        assert!(new.code == 1 && new.says(cause), "{new}");
    }
    let files = sandbox.git(&["status", "--porcelain", "-uall"]);
    assert_eq!(files, "?? taken/notes.txt\n");
}
