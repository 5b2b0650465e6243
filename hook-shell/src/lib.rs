//! Tells which programs a shell command line would run, without running it.
