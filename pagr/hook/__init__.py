"""The hook client. Agents import it from this folder without importing `pagr`."""
