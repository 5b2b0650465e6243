//! Typed events, answers, a runner and a test kit for Claude Code hooks.
