//! hook-shell through its public API. No line here is run, except the harmless ones in `words` and
//! `real_shells`.

#[cfg(unix)]
mod cases;
mod limits;
mod options;
#[cfg(unix)]
mod places;
mod properties;
#[cfg(unix)]
mod real_shells;
mod scripts;
#[cfg(unix)]
mod words;
