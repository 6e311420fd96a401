"""Templates. Every value is escaped, and none is ever marked as safe."""

import re
from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined

from events.moments import to_iso
from events.text import one_line, visible
from pagr import __version__
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.model import Request

# A redirect names one of these, so that no address can put its own words on a page.
NOTICES = {
    "saved": "Saved. Every connected machine has it, and the others get it when they return.",
    "unconfirmed": "Saved, but a connected machine has not taken it. Run `pagr doctor` there.",
    "confirmed": "Confirmed. For five minutes you can change how you sign in.",
    "password": "The password is set.",
    "passkey": "The passkey is added.",
    "passkey-removed": "The passkey is removed.",
    "paired": "Paired. The machine connects in a few seconds.",
    "revoked": "Revoked. That machine is cut off, and its requests are withdrawn.",
    "removed": "The project is removed. Its folder is untouched.",
    "removing": "The project will be removed when its machine is back.",
    "tested": "A test message is on its way.",
    "unlinked": "The channel is removed, and its token forgotten.",
}


def marked_preview(request: Request) -> Iterator[tuple[str, bool]]:
    """The whole preview in pieces, each with whether it set the tier."""
    asked = request.prompt
    risky = {r.part.removesuffix("…") for r in asked.reasons if r.tier == asked.tier != "A"} - {""}
    pattern = "|".join(map(re.escape, sorted(risky, key=len, reverse=True))) or "(?!)"
    for index, piece in enumerate(re.split(f"({pattern})", wording.preview(request))):
        if piece:
            yield piece, index % 2 == 1


def _with_code(text: str) -> Iterator[tuple[str, bool]]:
    """Pagr's own messages put commands in backticks."""
    return ((piece, index % 2 == 1) for index, piece in enumerate(text.split("`")))


_TEMPLATES = Environment(
    loader=PackageLoader("pagr.gateway.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(line=one_line, visible=visible, iso=to_iso, with_code=_with_code)
_TEMPLATES.globals.update(version=__version__, wording=wording, marked_preview=marked_preview)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)
