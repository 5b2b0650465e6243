//! The manual's table of events says what the types do.

use hook_core::event::EventKind;

#[test]
fn the_table_of_events_is_current() {
    let page = include_str!("../../../docs/reference/events.md");
    for &kind in EventKind::ALL {
        let row = page
            .lines()
            .find(|row| row.starts_with(&format!("| `{kind}` |")));
        let cells: Vec<_> = row
            .unwrap_or_else(|| panic!("{kind} has no row"))
            .split('|')
            .map(str::trim)
            .collect();
        assert_eq!(!cells[3].is_empty(), kind.can_veto(), "{kind}");
        assert_eq!(cells[4] == "yes", kind.takes_context(), "{kind}");
        assert_eq!(
            cells[6].trim_matches('`'),
            kind.matched_field().unwrap_or_default(),
            "{kind}"
        );
    }
}
