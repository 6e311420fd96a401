"""The agents that wait for an answer."""
