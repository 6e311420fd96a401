"""Templates. Every value is escaped, and none is ever marked as safe."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined

from events.moments import to_iso
from events.rule_patterns import in_words
from events.text import one_line, visible
from pagr import __version__
from pagr.gateway.channels.known import panels
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.model import Request
from pagr.gateway.conversation.session_tags import session_tag
from pagr.gateway.web import assets
from pagr.gateway.web.excerpts import excerpt
from pagr.gateway.web.plan_markup import plan_pieces
from pagr.gateway.web.submissions import new_once

# A redirect names one of these, so that no address can put its own words on a page.
NOTICES = {
    "saved": "Saved. Every connected machine has it, and the others get it when they return.",
    "unconfirmed": "Saved, but a connected machine has not taken it. Run `pagr doctor` there.",
    "confirmed": "Confirmed. For five minutes you can change how you sign in.",
    "not-kept": "Confirmed, but your change has not been made. Make it again.",
    "password": "The password is set.",
    "passkey": "The passkey is added.",
    "passkey-removed": "The passkey is removed.",
    "paired": "Paired. The machine connects in a few seconds.",
    "revoked": "Revoked. That machine is cut off, and its requests are withdrawn.",
    "removed": "The project is removed. Its folder is untouched.",
    "removing": "The project will be removed when its machine is back.",
    "unremoved": (
        "The removal is called off. If its machine had heard of it already, the project still"
        " leaves this list when that returns."
    ),
    "rule-removed": "The rule is removed.",
    "tested": "A test message is on its way.",
    "unlinked": "The channel is removed, and its token forgotten.",
}


def marked_preview(request: Request) -> Iterator[tuple[str, bool]]:
    """The whole preview in pieces, each with whether it set the tier."""
    preview = request.prompt.preview
    risky = bytearray(len(preview))
    for start, end in request.prompt.marks:  # From the wire: in any order, and of any range.
        place = slice(max(start, 0), max(end, 0))
        risky[place] = b"\1" * len(risky[place])
    for is_risky, run in groupby(zip(preview, risky, strict=True), key=itemgetter(1)):
        yield visible("".join(character for character, _ in run)), bool(is_risky)


def _with_code(text: str) -> Iterator[tuple[str, bool]]:
    """Pagr's own messages put commands in backticks."""
    return ((piece, index % 2 == 1) for index, piece in enumerate(text.split("`")))


_OF_PANELS = {kind: PackageLoader(panel.package) for kind, panel in panels().items()}
_TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("pagr.gateway.web"), PrefixLoader(_OF_PANELS)]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    line=one_line, visible=visible, iso=to_iso, with_code=_with_code, in_words=in_words
)
_TEMPLATES.globals.update(
    version=__version__,
    assets=assets.PATH,
    once=new_once,
    wording=wording,
    marked_preview=marked_preview,
    excerpt=excerpt,
    plan_pieces=plan_pieces,
    session_tag=session_tag,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
