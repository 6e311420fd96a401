"""Phone numbers, from how people write them to E.164."""

import re
import unicodedata

from events.errors import BadUsage
from events.text import one_line

_E164 = re.compile(r"\+(1[2-9][0-9]{9}|[2-9][0-9]{6,14})")
_NORTH_AMERICAN = re.compile(r"1?([2-9][0-9]{9})")
_DIALLED_ABROAD = re.compile(r"^(00|011)")


def read_numbers(sender: str, phone: str) -> tuple[str, str]:
    """Only North America's numbers may lack a country code, and only beside one that has +1."""
    ours, theirs = _bare(sender), _bare(phone)
    is_north_american = ours.startswith("+1") or theirs.startswith("+1")
    ours = _e164("--from", sender, ours, is_north_american)
    theirs = _e164("--to", phone, theirs, is_north_american)
    if ours == theirs:
        hint = "Give --from your Twilio number, and --to your own phone's."
        raise BadUsage("--from and --to are the same number.", hint)
    return ours, theirs


def _bare(typed: str) -> str:
    # "+44 (0)20…" shows a zero that is dialled only at home. Address books add invisible marks.
    text = unicodedata.normalize("NFKC", typed).strip().removeprefix("tel:").replace("(0)", "")
    kept = (
        c for c in text if c not in "()./" and unicodedata.category(c) not in ("Zs", "Pd", "Cf")
    )
    return _DIALLED_ABROAD.sub("+", "".join(kept))


def _e164(option: str, typed: str, number: str, is_north_american: bool) -> str:
    if is_north_american and (national := _NORTH_AMERICAN.fullmatch(number)):
        return f"+1{national[1]}"
    if _E164.fullmatch(number):
        return number
    fault = "has no country code" if number.isdigit() else "is not a phone number"
    raise BadUsage(
        f'{option} "{one_line(typed, 24)}" {fault}.',
        "Write all of it, with + and the country code, as in +1 415 555 0123 or +44 7700 900123.",
    )
