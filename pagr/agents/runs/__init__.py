"""Agents that Pagr itself starts: their processes, and the streams that it follows them by."""
