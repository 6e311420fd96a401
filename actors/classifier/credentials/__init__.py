"""Finding a command's secrets from its words. `positions.py` is the table of programs."""
