"""What to say and what a reply means, with no I/O."""
