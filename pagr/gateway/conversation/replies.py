"""What a reply says. Only a message that is wholly approval approves."""

import re
import unicodedata
from typing import Literal, NamedTuple

from events.options import ALWAYS, NEVER, SESSION

Intent = Literal["allow", "deny", "number", "status", "help", "away", "back", "unclear"]

_MAX_LENGTH = 500  # Of what is read word by word. Only a deny's reason may go on beyond it.

_ALLOW = (
    "(i )?approved?( it| this| that)?|allow(ed)?( it| this| that)?|yes+|y|yep|yeah|yea|yup"
    "|ok(ay)?( go(?! ahead| for))?|sure( thing)?|go ahead|go for it|do (it|that)|run it"
    "|please do$|proceed|confirm(ed)?|accept(ed)?|lgtm|👍|✅"
)
_DENY = (
    "(deny|reject|block|decline|cancel|stop|disallow|abort)( it| this| that)?"
    "|denied|rejected|declined|no way|(hell |oh )?no+|nope|nah|n|👎|❌|🚫|🛑|⛔"
    "|(absolutely|definitely) not|not (approved|allowed)"
    f"|(do not|dont)( (do (that|this)|run( that| this)?|{_ALLOW}))?"
)
# These add a rule as well.
_ALWAYS = "always|from now on"
_NO_MORE_ASKING = (
    "(and )?((do not|dont) ask( me)?( about)?( it| this| that)? (again|any ?more)"
    "|stop asking( me)?( about)?( it| this| that)?)"
)
_SESSION = "((just|only) )?((for|in) )?(the rest of )?((this|the) )?session( only)?"
_NEVER = (
    f"never( ever)?( (do (that|this)|run( that| this)?|{_ALLOW}))?( again)?"
    "|always (deny|reject|block)( it| this| that)?|(deny|reject|block)( it| this| that)? always"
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
_COURTESY = "please|pls|🙏|thanks|thank you|thx"

_PHRASES = {
    kind: re.compile(f"(?:{words})(?: |$)")
    for kind, words in (  # The first that matches counts.
        ("never", _NEVER),
        ("no more asking", _NO_MORE_ASKING),
        ("always", _ALWAYS),
        ("session", _SESSION),
        ("deny", _DENY),
        ("allow", _ALLOW),
        ("courtesy", _COURTESY),
    )
}
_CODE = re.compile(r"(?:(?:to|for) )?(?:#|number )? ?([0-9]{1,6})(?: |$)")
_MARK = "['’‘\u200b\u200e\u200f\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]"
_APOSTROPHES_AND_EMOJI_STYLES = re.compile(_MARK)
_SPLIT_NUMBER = re.compile(f"[0-9]{_MARK}++[0-9]")  # Joined up, it would name another request.
_SEPARATORS = re.compile(r'[\s.,!:;"“”–—-]+')
_BEFORE_REASON = re.compile(r"[,.:;!\n]|\s[-–—]\s|\s(?=(?:use|try|because)\s)", re.IGNORECASE)
_CHANGE_OF_MIND = re.compile(r"\b(yes|yeah|(?<!n.t )(?<!nt )(?<!not )go ahead)\W*$", re.IGNORECASE)
_NEGATED = re.compile(r"(dont|not|never) (stop asking|always|never)")
_THANKS = re.compile(r"thank|thx")
_UNMISTAKABLE = re.compile(r"\b(yes+|approved?|allow(ed)?|go|do|run|proceed)\b|[0-9]|^always")
# Each would otherwise read as an approval.
_NOT_QUITE = re.compile(
    r"""\.\s?\.                 # "yes..." trails off
    | ^✅\ Approved             # Pagr's own receipt, sent back
    | ^(?i:y\s+(?!please|pls|to\b)[a-z])  # "y do it" asks why
    | ^(?i:yeah\W+yeah|sure\W+sure)  # A brush-off
    | (?i:(?:n['’]?t|not|stop)\s*[^\w\s]\W*ask)  # "don't, ask again" refuses
    | (?i:please\W+confirm|confirm\W+please)
    | (?<!\w)-\s?[0-9]          # "-1" is a vote, and no request's number
    """,
    re.VERBOSE,
)
# "no wrong branch" and "don't push" refuse. "no problem" and "don't know" do not.
_REFUSAL_RUNS_ON = re.compile(
    r"(?:(?:no|nope|nah) (?!problem|prob|worr|idea|clue|rush|doubt|issue|objection|need|one)"
    r"|(?=(?:do not|don['’]?t) (?!know|care|mind|worry|think|see|wait|ask|forget)))(\D.*)",
    re.IGNORECASE | re.DOTALL,
)


class Reply(NamedTuple):
    intent: Intent
    code: int | None = None
    reason: str | None = None
    option: str | None = None  # The id of the option that also adds a rule.


def read_reply(text: str) -> Reply:
    text = text.strip()
    if len(text) > _MAX_LENGTH:
        return _read_denial_with_reason(text)
    text = unicodedata.normalize("NFC", text)
    whole = _read_whole(text)
    if whole.intent in ("allow", "number") and _NOT_QUITE.search(text):
        return Reply("unclear")
    return whole if whole.intent != "unclear" else _read_denial_with_reason(text)


def _read_whole(text: str) -> Reply:
    if len(text) > _MAX_LENGTH or _SPLIT_NUMBER.search(text):
        return Reply("unclear")
    plain = _APOSTROPHES_AND_EMOJI_STYLES.sub("", text.casefold())
    rest = _SEPARATORS.sub(" ", re.sub("([👍✅👎❌🚫🛑⛔🙏#]|(?<=[a-z])(?=[0-9]))", r" \1 ", plain))
    rest = rest.strip().removeprefix("/")
    if request := _REQUESTS.get(rest.removesuffix("?") or rest):
        return Reply(request)
    if _NEGATED.search(rest):
        return Reply("unclear")
    is_mere_thanks = _THANKS.search(rest) and not _UNMISTAKABLE.search(rest)  # As for a receipt.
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
    reply = _verdict(kinds - {"courtesy"}, code)
    return Reply("unclear") if is_mere_thanks and reply.intent == "allow" else reply


def _verdict(kinds: set[str], code: int | None) -> Reply:
    if not kinds:
        return Reply("unclear" if code is None else "number", code)
    if kinds == {"allow"}:
        return Reply("allow", code)
    if kinds == {"deny"}:
        return Reply("deny", code)
    if not kinds & {"deny", "never"}:  # "always, this session" gets the narrower of the two.
        return Reply("allow", code, option=SESSION.id if "session" in kinds else ALWAYS.id)
    if kinds <= {"deny", "never", "no more asking"}:
        return Reply("deny", code, option=NEVER.id)
    return Reply("unclear")


def _read_denial_with_reason(text: str) -> Reply:
    """Takes "no, use pnpm instead", but neither "no, go ahead" nor "no 1, yes 2"."""
    opening, *more = _BEFORE_REASON.split(text, maxsplit=1)
    denial, reason = _read_whole(opening), "".join(more).strip()
    if denial.intent != "deny" and (runs_on := _REFUSAL_RUNS_ON.fullmatch(text)):
        denial, reason = Reply("deny"), runs_on[1].strip()
    if denial.intent != "deny" or not reason or "?" in opening:
        return Reply("unclear")
    if len(text) <= _MAX_LENGTH and _takes_it_back(reason):  # A long one is no slip of the thumb.
        return Reply("unclear")
    return Reply("deny", denial.code, reason, denial.option)


def _takes_it_back(reason: str) -> bool:
    first = _read_whole(_BEFORE_REASON.split(reason)[0])
    return first.intent in ("allow", "number") or bool(_CHANGE_OF_MIND.search(reason))
