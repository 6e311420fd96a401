"""The agents in `agents.toml`, as specs. They exist only on the machine that has the file."""

from pagr.agents import known
from pagr.agents.acp.agent import Launch
from pagr.agents.acp.run import AcpAgent
from pagr.agents.spec import AgentSpec
from pagr.state.agent_file import read_agents
from pagr.state.home import Home


def added_specs(home: Home) -> list[AgentSpec]:
    """Raises PagrError if the file cannot be read."""
    commands = read_agents(home, [spec.name for spec in known.specs()])
    return [_spec(name, *command) for name, command in commands.items()]


def _spec(name: str, program: str, *arguments: str) -> AgentSpec:
    agent = AcpAgent(title=name, launch=lambda _: Launch(arguments, {}))
    return AgentSpec(name=name, title=name, driver=lambda: agent, program=program)
