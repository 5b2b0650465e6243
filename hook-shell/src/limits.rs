//! The bounds that keep hostile input from costing unbounded time, memory or stack.
//! `docs/shell.md` states each of them.

/// Bytes in a line.
pub(crate) const LINE: usize = 8 << 20;
/// Levels of compound commands, substitutions, functions and wrappers, all counted together.
pub(crate) const DEPTH: usize = 64;
/// Words that the braces in one word may expand to.
pub(crate) const BRACE_WORDS: usize = 4096;
/// Items for which a loop's body is read one by one.
pub(crate) const LOOP_ITEMS: usize = 256;
/// Directory entries that one glob may look at.
pub(crate) const GLOB_ENTRIES: usize = 20_000;
/// Symbolic links followed in one path, as on Linux.
pub(crate) const LINK_HOPS: usize = 40;
/// The work for a whole line, roughly in bytes read or produced.
pub(crate) const WORK: usize = 64 << 20;
/// What a command costs out of [`WORK`], besides its words.
pub(crate) const COMMAND_COST: usize = 512;
/// What a word costs out of [`WORK`], besides its text.
pub(crate) const WORD_COST: usize = 128;
/// What a byte of script costs out of [`WORK`] each time that it is parsed.
pub(crate) const PARSE_COST: usize = 4;
/// What copying or comparing one variable costs out of [`WORK`].
pub(crate) const ENTRY_COST: usize = 4;
/// What a look at the disk costs out of [`WORK`].
pub(crate) const DISK_COST: usize = 2048;
/// Bytes that the braces in one word, or the items of one `xargs`, may expand to.
pub(crate) const BRACE_TEXT: usize = 1 << 20;
/// Directories that a shell may be in, after which the last one counts as unknown.
pub(crate) const PLACES: usize = 4;
