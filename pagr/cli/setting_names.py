"""The settings as a person names and types them."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from events.errors import BadUsage
from events.policy import MAX_TIMEOUT_SECONDS, MIN_TIMEOUT_SECONDS, Policy
from pagr.gateway.settings import MAX_TEXT_DELAY_SECONDS, Settings

SANDBOX_CAUTION = "A Codex command approved this way may run outside its sandbox."

_SWITCH_WORDS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


class Setting(NamedTuple):
    field: str
    meaning: str
    seconds: range | None = None  # Without it, the setting is a switch.
    caution: str | None = None  # Said whenever the switch is turned on.

    def read(self, settings: Settings) -> bool | int:
        value: bool | int = getattr(settings.policy if self._is_policy else settings, self.field)
        return value

    def write(self, settings: Settings, value: bool | int) -> Settings:
        if self._is_policy:
            return replace(settings, policy=replace(settings.policy, **{self.field: value}))
        return replace(settings, **{self.field: value})

    def parse(self, name: str, text: str) -> bool | int:
        word = text.strip().lower()
        if self.seconds is None:
            if word not in _SWITCH_WORDS:
                raise BadUsage(f'{name} cannot be "{text}".', "Set it to on or off.")
            return _SWITCH_WORDS[word]
        number = re.fullmatch(r"([0-9]{1,9}) ?s?", word)
        if number is None or int(number[1]) not in self.seconds:
            hint = f"Give a whole number of seconds from {self.seconds[0]} to {self.seconds[-1]}."
            raise BadUsage(f'{name} cannot be "{text}".', hint)
        return int(number[1])

    @property
    def _is_policy(self) -> bool:
        return self.field in Policy.__struct_fields__


SETTINGS = {
    "smart-approvals": Setting(
        "smart_approvals_tier_a",
        "Allow Tier A without asking, even outside Codex's sandbox",
        caution=SANDBOX_CAUTION,
    ),
    "approval-timeout": Setting(
        "approval_timeout_seconds",
        "How long a request waits before it is denied",
        range(MIN_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS + 1),
    ),
    "high-risk-by-text": Setting("high_risk_by_text", "Let a text approve Tier C"),
    "guard-auto-mode": Setting("guard_auto_mode", "Ask about Tier C in Claude Code's auto mode"),
    "text-delay": Setting(
        "text_delay_seconds",
        "How long the terminal's own prompt has before a text is sent",
        range(MAX_TEXT_DELAY_SECONDS + 1),
    ),
}


def find_setting(name: str) -> Setting:
    if name not in SETTINGS:
        raise BadUsage(f'There is no setting "{name}".', f"Use one of: {', '.join(SETTINGS)}.")
    return SETTINGS[name]


def spell(value: bool | int) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else f"{value} s"
