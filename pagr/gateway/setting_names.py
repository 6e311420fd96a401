"""The settings as a person names and types them, in the CLI and in the dashboard."""

import re
from typing import Literal, NamedTuple, get_args

from msgspec.structs import replace

from events.errors import BadUsage
from events.policy import MAX_TIMEOUT_SECONDS, MIN_TIMEOUT_SECONDS, Policy
from pagr.gateway.settings import MAX_TEXT_DELAY_SECONDS, Change, Notifications, Settings
from pagr.net.addresses import as_origin

SANDBOX_CAUTION = "A Codex command approved this way may run outside its sandbox."
QUESTIONS_CAUTION = (
    "Questions and plans are an agent's own words, and may quote your code."
    " They go, masked, to the gateway and your chat service."
)
LOOPBACK_LINKS = (
    "Step-up links point at loopback, so a phone cannot open them."
    " On the gateway's machine run `pagr expose`, or set public-url to a TLS proxy's address."
)

_SWITCH_WORDS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}

Chosen = bool | int | str | None


class Setting(NamedTuple):
    field: str
    title: str
    meaning: str
    kind: Literal["switch", "seconds", "address", "choice"] = "switch"
    seconds: range = range(0)
    caution: str | None = None  # Said whenever the switch is turned on.
    choices: tuple[str, ...] = ()

    def read(self, settings: Settings) -> Chosen:
        value: Chosen = getattr(settings.policy if self._is_policy else settings, self.field)
        return value

    def write(self, settings: Settings, value: Chosen) -> Settings:
        if self._is_policy:
            return replace(settings, policy=replace(settings.policy, **{self.field: value}))
        return replace(settings, **{self.field: value})

    def to(self, value: Chosen) -> Change:
        return lambda settings: self.write(settings, value)

    def parse(self, name: str, text: str) -> Chosen:
        word = text.strip().lower()
        if self.kind == "address":
            return None if word in ("", "off", "none") else as_origin(text)
        if self.kind == "choice":
            if word not in self.choices:
                raise BadUsage(f'{name} cannot be "{text}".', f"Use {', '.join(self.choices)}.")
            return word
        if self.kind == "switch":
            if word not in _SWITCH_WORDS:
                raise BadUsage(f'{name} cannot be "{text}".', "Set it to on or off.")
            return _SWITCH_WORDS[word]
        number = re.fullmatch(r"([0-9]{1,9}) ?([smh]?)", word)
        seconds = int(number[1]) * _UNIT_SECONDS[number[2]] if number else -1
        if seconds not in self.seconds:
            hint = f"Give a whole number of seconds from {self.seconds[0]} to {self.seconds[-1]}."
            raise BadUsage(f'{name} cannot be "{text}".', hint)
        return seconds

    @property
    def _is_policy(self) -> bool:
        return self.field in Policy.__struct_fields__


SETTINGS = {
    "smart-approvals": Setting(
        "smart_approvals_tier_a",
        "Smart approvals",
        "Allow Tier A without asking, even outside Codex's sandbox",
        caution=SANDBOX_CAUTION,
    ),
    "approval-timeout": Setting(
        "approval_timeout_seconds",
        "Approval timeout",
        "How long a request waits before it is denied, up to 12 hours",
        "seconds",
        range(MIN_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS + 1),
    ),
    "high-risk-by-text": Setting(
        "high_risk_by_text",
        "Approve high-risk actions by text",
        "Let a text or a tap approve Tier C, with no password or passkey",
    ),
    "guard-auto-mode": Setting(
        "guard_auto_mode",
        "Guard auto mode",
        "Ask about Tier C in Claude Code's auto mode, and in OpenCode",
    ),
    "guard-every-mode": Setting(
        "guard_every_mode",
        "Guard every mode",
        "Ask about Tier C, and apply deny and ask rules, in acceptEdits and bypassPermissions too",
    ),
    "text-delay": Setting(
        "text_delay_seconds",
        "Text delay",
        "How long the terminal's own prompt has before a text is sent",
        "seconds",
        range(MAX_TEXT_DELAY_SECONDS + 1),
    ),
    "away": Setting("away", "Away", "Text every request at once, and send questions and plans"),
    "send-questions": Setting(
        "send_questions",
        "Send questions and plans",
        "Send agents' own words, masked, to the gateway and your chat even when you are not away",
        caution=QUESTIONS_CAUTION,
    ),
    "keep-awake": Setting(
        "keep_awake",
        "Keep awake",
        "Hold off sleep while an agent works or waits, and on mains power while you are away",
    ),
    "notifications": Setting(
        "notifications",
        "Notifications",
        "Text only approvals, or runs' results too, or their progress as well",
        "choice",
        choices=get_args(Notifications),
    ),
    "sms-starts-agents": Setting(
        "sms_starts_agents",
        "Start agents by SMS",
        "Let an SMS, whose sender can be forged, start or instruct an agent",
        caution="Whoever can forge your number can now start agents in your projects.",
    ),
    "public-url": Setting(
        "public_url", "Public address", "Where your phone reaches this gateway", "address"
    ),
}


def find_setting(name: str) -> Setting:
    if name not in SETTINGS:
        raise BadUsage(f'There is no setting "{name}".', f"Use one of: {', '.join(SETTINGS)}.")
    return SETTINGS[name]


def spell(value: Chosen) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value} s" if isinstance(value, int) else value or "not set"
