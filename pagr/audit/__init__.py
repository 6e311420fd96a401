"""Reading and checking the log. Only `prune` changes anything."""
