"""Reading the log. Nothing here writes to it."""
