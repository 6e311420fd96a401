"""The actor that decides, and the only one that writes the log."""
