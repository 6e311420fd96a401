"""What a reply says. Only a message that is wholly approval approves."""

import re
import unicodedata
from typing import Literal, NamedTuple

Intent = Literal["allow", "deny", "number", "status", "help", "away", "back", "unclear"]

_MAX_LENGTH = 500

_ALLOW = (
    "approved?( it| this| that)?|allow(ed)?( it| this| that)?|yes|y|yep|yeah|yea|yup|ok|okay"
    "|sure( thing)?|go ahead|go for it|do it|run it|proceed|confirm(ed)?|accept(ed)?|lgtm|👍|✅"
)
_DENY = (
    "(deny|reject|block|decline|cancel|stop|disallow|abort)( it| this| that)?"
    "|denied|rejected|declined|no way|nope|nah|no|n|👎|❌"
    f"|(do not|dont|never)( (do (that|this)|run( that| this)?|{_ALLOW}))?"
)
_REQUESTS: dict[str, Intent] = {
    "status": "status",
    "pending": "status",
    "help": "help",
    "start": "help",
    "?": "help",  # Twilio answers "help" itself.
    "away": "away",
    "im away": "away",
    "back": "back",
    "im back": "back",
}
_COURTESY = "please|pls|thanks|thank you|thx"

_PHRASES = {
    kind: re.compile(f"(?:{words})(?: |$)")
    for kind, words in (("deny", _DENY), ("allow", _ALLOW), ("courtesy", _COURTESY))
}
_CODE = re.compile(r"(?:#|number )? ?([0-9]{1,6})(?: |$)")
_APOSTROPHES_AND_EMOJI_STYLES = re.compile("['’‘\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")
_SEPARATORS = re.compile(r'[\s.,!:;"“”–—-]+')
_BEFORE_REASON = re.compile(r"[,.:;!\n]|\s[-–—]\s|\s(?=(?:use|try|because)\s)", re.IGNORECASE)
_MERE_ACKNOWLEDGEMENT = re.compile(f"(ok|okay) ({_COURTESY})(?<!please)(?<!pls)")


class Reply(NamedTuple):
    intent: Intent
    code: int | None = None
    reason: str | None = None


def read_reply(text: str) -> Reply:
    text = unicodedata.normalize("NFC", text).strip()
    if len(text) > _MAX_LENGTH:
        return Reply("unclear")
    whole = _read_whole(text)
    # "yes..." trails off, and "✅ Approved." is Pagr's own receipt, sent back.
    if whole.intent == "allow" and (".." in text or text.startswith("✅ Approved")):
        return Reply("unclear")
    return whole if whole.intent != "unclear" else _read_denial_with_reason(text)


def _read_whole(text: str) -> Reply:
    plain = _APOSTROPHES_AND_EMOJI_STYLES.sub("", text.casefold())
    rest = _SEPARATORS.sub(" ", re.sub("([👍✅👎❌#])", r" \1 ", plain)).strip()
    if request := _REQUESTS.get(rest.lstrip("/").removesuffix("?") or rest):
        return Reply(request)
    if _MERE_ACKNOWLEDGEMENT.fullmatch(rest):
        return Reply("unclear")
    kinds, codes = set(), []
    while rest:
        if found := _CODE.match(rest):
            codes.append(int(found[1]))
        else:
            for kind, phrase in _PHRASES.items():
                if found := phrase.match(rest):
                    kinds.add(kind)
                    break
        if not found or len(codes) > 1:
            return Reply("unclear")
        rest = rest[found.end() :]
    code = codes[0] if codes else None
    match sorted(kinds - {"courtesy"}):
        case ["allow"]:
            return Reply("allow", code)
        case ["deny"]:
            return Reply("deny", code)
        case [] if codes:
            return Reply("number", code)
    return Reply("unclear")


def _read_denial_with_reason(text: str) -> Reply:
    """Takes "no, use pnpm instead", but neither "no, go ahead" nor "no 1, yes 2"."""
    opening, *more = _BEFORE_REASON.split(text, maxsplit=1)
    denial, reason = _read_whole(opening), "".join(more).strip()
    if denial.intent != "deny" or not reason:
        return Reply("unclear")
    if _read_whole(_BEFORE_REASON.split(reason)[0]).intent in ("allow", "number"):
        return Reply("unclear")
    return Reply("deny", denial.code, reason)
