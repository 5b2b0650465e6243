//! The bounds that keep hostile input from costing unbounded time, memory or stack.
//! `docs/internals/shell.md` states them.

/// Bytes in a line.
pub(crate) const LINE: usize = 8 << 20;
/// Levels of compound commands, substitutions, functions and wrappers, all counted together.
pub(crate) const DEPTH: usize = 64;
/// Words that the braces in one word may expand to.
pub(crate) const BRACE_WORDS: usize = 16_384;
/// Bytes that the braces in one word, or the items of one `xargs`, may expand to.
pub(crate) const BRACE_TEXT: usize = 1 << 20;
/// Items for which a loop's body is read one by one.
pub(crate) const LOOP_ITEMS: usize = 256;
/// Directories that a shell may be in, after which the last one counts as unknown.
pub(crate) const PLACES: usize = 4;
/// Bytes in the name of a working directory, past which it counts as unknown. As on macOS.
pub(crate) const DIR: usize = 1024;
/// Directory entries that one glob may look at.
pub(crate) const GLOB_ENTRIES: usize = 20_000;
/// Symbolic links followed in one path, as on Linux.
pub(crate) const LINK_HOPS: usize = 40;

/// The work for a whole line, roughly in bytes read or produced. The costs below come out of it.
pub(crate) const WORK: usize = 64 << 20;
/// The part of that which one sourced file may take, with the files that it sources.
pub(crate) const SOURCED_WORK: usize = 2 << 20;
/// A byte of script, each time that it is parsed.
pub(crate) const PARSE_COST: usize = 2;
/// A command, besides its words.
pub(crate) const COMMAND_COST: usize = 512;
/// A word, besides its text.
pub(crate) const WORD_COST: usize = 128;
/// A part of a word, besides its text.
pub(crate) const PART_COST: usize = 48;
/// Copying or comparing one variable.
pub(crate) const ENTRY_COST: usize = 16;
/// A look at a path on disk.
pub(crate) const DISK_COST: usize = 2048;
/// Expanding a glob on disk.
pub(crate) const GLOB_COST: usize = 4 << 20;

/// How a gap names [`DEPTH`].
pub(crate) const NESTING: &str = "nesting";
/// How a gap names [`WORK`].
pub(crate) const SIZE: &str = "expanded size";
