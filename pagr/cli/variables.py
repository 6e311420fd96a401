"""The environment variables that the services must be given, and those that they must not."""

import os

from pagr.agents import known as agents
from pagr.gateway.channels import known as channels


def folder_variables() -> list[str]:
    """Those that move an agent's settings. The login service must find them where a shell does."""
    return [agent.folder_variable for agent in agents.installations().values()]


def service_variables(with_agents: bool) -> dict[str, str]:
    """What this shell has that the login service needs, to reach channels and models."""
    from pagr.services.login.kept_variables import from_this_shell

    return from_this_shell(agents.provider_variables() if with_agents else ())


def forget_private_variables() -> None:
    """Channels' tokens, and the marks of an agent's session. A started agent would inherit them."""
    tokens = (name for spec in channels.specs() for name in spec.token_variables)
    marks = (name for spec in agents.specs() for name in spec.session_variables)
    for name in (*tokens, *marks):
        os.environ.pop(name, None)
