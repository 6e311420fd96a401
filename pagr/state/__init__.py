"""The home folder, and each file in it."""
