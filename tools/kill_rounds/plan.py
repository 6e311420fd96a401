"""What happens in each round. The seed fixes this much, and the scheduler decides the rest."""

import random
from dataclasses import dataclass
from typing import Literal

from pagr.state.role import Service

TerminalAct = Literal["runs_it", "drops_hook"]
Harm = Literal["freeze", "kill", "down"]

_REQUESTS = 12
_SPREAD_SECONDS = 0.7
_VICTIMS: tuple[tuple[Service, ...], ...] = (("bridge",), ("gateway",), ("bridge", "gateway"))
HARMS: tuple[tuple[Harm, ...], ...] = (
    ("kill",),
    ("freeze",),
    ("freeze", "kill"),
    ("down",),
    ("kill", "down"),
)
_HARM_WEIGHTS = (6, 1, 1, 1, 1)
_FROZEN_SECONDS = (0.1, 0.7, 2.5)  # Either side of how long a hook and its events are waited for.
_REPLIES = (("yes",), ("yes",), ("no",), ("yes", "yes"), ("yes", "no"), ("no", "yes"))


@dataclass(frozen=True)
class Request:
    command: str  # Unique, so that it names the request in the log and in a text.
    starts_after: float
    replies: tuple[str, ...] = ()  # With none it is Tier A, and left to smart approvals.
    replies_after: float = 0
    terminal: TerminalAct | None = None
    terminal_after: float = 0


@dataclass(frozen=True)
class Round:
    requests: tuple[Request, ...]
    victims: tuple[Service, ...]
    kill_after: float
    harms: tuple[Harm, ...] = ("kill",)  # In order. `pagr down` is for both services.
    frozen_for: float = 0


def plan_round(seed: int, number: int) -> Round:
    dice = random.Random(f"{seed}/{number}")
    requests = tuple(_request(dice, f"job-{number}-{index}") for index in range(_REQUESTS))
    victims, kill_after = dice.choice(_VICTIMS), dice.uniform(0.1, _SPREAD_SECONDS + 0.1)
    (harms,) = dice.choices(HARMS, _HARM_WEIGHTS)
    return Round(requests, victims, kill_after, harms, dice.choice(_FROZEN_SECONDS))


def _request(dice: random.Random, name: str) -> Request:
    starts_after = dice.uniform(0, _SPREAD_SECONDS)
    kind = dice.choice(("smart", "texted", "texted", "terminal"))
    if kind == "smart":
        return Request(f"touch {name}", starts_after)
    command = f"{dice.choice(('pnpm add', 'git push --force origin'))} {name}"
    replies, replies_after = dice.choice(_REPLIES), dice.uniform(0, 0.3)
    if kind == "texted":
        return Request(command, starts_after, replies, replies_after)
    acts: tuple[TerminalAct, ...] = ("runs_it", "drops_hook")
    terminal, terminal_after = dice.choice(acts), dice.uniform(0.05, 0.3)
    return Request(command, starts_after, replies, replies_after, terminal, terminal_after)
