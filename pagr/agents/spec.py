"""All that the rest of Pagr knows about one agent.

Every command reads the specs, so a spec holds loaders: functions that import the code when called.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from pagr.agents.abilities import NEEDS, Ability

if TYPE_CHECKING:
    from pathlib import Path

    import trio

    from actors.transport.port import AgentPort, Answer, Turn, TurnEnd
    from events.actions import Action
    from events.policy import Policy
    from pagr.agents.hook_call import HookCall
    from pagr.agents.installation import Installation
    from pagr.services.diagnosis import Diagnoses
    from pagr.services.machine import Machine

Check = Callable[["Machine"], "Diagnoses"]
# Given the program's path, the turn and the input key. `Agents.work` says what it must do.
Driver = Callable[[str, "Turn", bytes], Awaitable["TurnEnd"]]
Adapter = Callable[["HookCall"], Awaitable[None]]


class AdapterContext(NamedTuple):
    port: AgentPort
    input_key: bytes  # For `inputs.input_hash`.
    folder: Path  # Where its `home_files` go.
    nursery: trio.Nursery  # For tasks that last as long as the bridge.


@dataclass(frozen=True, kw_only=True)
class AgentSpec:
    name: str  # In commands, frames, the log and the hook's call.
    title: str
    spoken: tuple[str, ...] = ()  # What a person may call it, in lower case.
    installation: Callable[[], Installation] | None = None  # Where its hooks go.
    adapter: Callable[[AdapterContext], Adapter] | None = None  # What serves its hooks.
    spell_answer: Callable[[Answer], bytes] | None = None  # If not as `permission_output` does.
    # If it also runs other agents' hooks: whether it sent this input to one. That call is ignored.
    is_own_input: Callable[[bytes], bool] = lambda _: False
    # What a call of one of its tools stands for, by name and input. For `pagr classify`.
    tool_action: Callable[[str, dict[str, Any]], Action] | None = None
    driver: Callable[[], Driver] | None = None  # With one, it can be started.
    program: str | None = None  # What is started, if that is not called `name`.
    resume_command: str | None = None  # Opens a conversation at the desk. `{}` is its own id.
    checks: Callable[[], Mapping[str, Check]] = dict  # For `pagr doctor`, by name.
    home_files: tuple[str, ...] = ()  # The names of its own files in the Pagr home.
    # These describe a session that `pagr up` was typed in, so no started agent may inherit them.
    session_variables: tuple[str, ...] = ()
    # How a started agent reaches its model: names, or patterns with `*`. A login must keep them.
    provider_variables: Callable[[], Iterable[str]] = tuple
    after_up: Callable[[Policy], str | None] = lambda _: None  # Said once its hooks are in place.
    cannot: Mapping[Ability, str] = field(default_factory=dict, hash=False)  # Each with its cause.

    def can(self, ability: Ability) -> bool:
        needed = NEEDS.get(ability, ability)
        has_part = self.installation if needed is Ability.TERMINAL else self.driver
        return has_part is not None and not self.cannot.keys() & {ability, needed}
