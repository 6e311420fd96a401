"""Processes and the outside world: the CLI, the bridge daemon, agents, auditing and the gateway."""

__version__ = "0.1.0"
