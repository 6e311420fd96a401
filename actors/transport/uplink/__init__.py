"""The link to the gateway: signing in, its commands, and reports to it."""
