//! Runs the programs inside the real Claude Code against a scripted model.
