"""Codex, reached through its app-server and its hooks."""
