"""Running Pagr, real agents, browsers and servers as a person would, in a scratch home."""
