"""The vocabulary that every part shares, and pure functions over it."""

from events.old_imports import serve_old_imports

serve_old_imports()
