"""The `pagr` command with the toys registered, as another program would start it."""

import sys
from pathlib import Path

COMMAND = [sys.executable, __file__]

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[2])

    from pagr.agents import known as agents
    from pagr.gateway.channels import known as channels
    from tests.toys import agent, channel

    agents.register(agent.SPEC)
    channels.register(channel.SPEC)

    from pagr.cli.app import run

    run()
