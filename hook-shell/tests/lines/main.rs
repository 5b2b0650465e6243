//! hook-shell through its public API. No line here is run, except the harmless ones in `words`.

#[cfg(unix)]
mod cases;
mod limits;
mod options;
#[cfg(unix)]
mod places;
mod properties;
#[cfg(unix)]
mod words;
