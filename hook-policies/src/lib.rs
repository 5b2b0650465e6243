//! Stock policies for Claude Code hooks: guard, format, verify, context, learning and skills.
