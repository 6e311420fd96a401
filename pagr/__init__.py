"""Processes and the outside world: the CLI, the bridge daemon, agents, auditing and the gateway."""

import events  # noqa: F401 (it serves the old import paths)

__version__ = "0.1.0"
