"""ntfy."""
