"""Rules for working on code: reading and changing files, git, and each language's tools."""
