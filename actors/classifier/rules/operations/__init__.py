"""Rules for running things: clouds, databases, secret stores, networks and the machine itself."""
