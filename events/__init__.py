"""The vocabulary that every part shares, and pure functions over it."""
