"""The gateway: it knows ids, never paths, and asks the person."""
