"""Claude Code, reached through its hooks."""
