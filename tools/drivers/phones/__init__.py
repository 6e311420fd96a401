"""The person's phone on each channel, behind one interface, for the contract tests."""
