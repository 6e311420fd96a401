"""A message as the person typed it, from the markup that Slack made of it."""

import re
from collections.abc import Iterator
from contextlib import suppress

from pagr.net.decoding import without_controls

_CHARACTERS = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_ENTITY = re.compile("|".join(_CHARACTERS))
_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_EMOJI = re.compile(r":([\w+'-]{1,80}):(?::skin-tone-[2-6]:)?")
_THUMBS = {"+1": "👍", "thumbsup": "👍", "-1": "👎", "thumbsdown": "👎"}


def as_typed(text: str, blocks: object = None) -> str:
    """`blocks` is the same message as rich text, which says what each emoji's name stands for."""
    emoji = dict(_emoji_in(blocks)) if blocks else _THUMBS
    text = _MARKUP.sub(_unlinked, text)
    text = _EMOJI.sub(lambda found: emoji.get(found[1], found[0]), text)
    return without_controls(_ENTITY.sub(lambda found: _CHARACTERS[found[0]], text))


def _unlinked(found: re.Match[str]) -> str:
    target, label = found[1], found[2]
    if target.startswith(("@", "#", "!")):  # A person, a channel, or a group such as @here.
        return ("#" if target[0] == "#" else "@") + (label or target[1:]).removeprefix("@")
    if not label:
        return target
    is_automatic = target in (label, f"http://{label}", f"https://{label}", f"mailto:{label}")
    # A link that the person put behind other words keeps both, so that an agent gets its address.
    return label if is_automatic or target.startswith("tel:") else f"{label} ({target})"


def _emoji_in(node: object) -> Iterator[tuple[str, str]]:
    match node:
        case list():
            for item in node:
                yield from _emoji_in(item)
        case {"type": "emoji", "name": str(name), "unicode": str(points)}:
            with suppress(ValueError, OverflowError):
                character = "".join(chr(int(point, 16)) for point in points.split("-"))
                if character.encode().strip():  # Half of a pair fails here.
                    yield name, character
        case {"type": "emoji", "name": str(name)} if name in _THUMBS:
            yield name, _THUMBS[name]
        case {"elements": elements}:
            yield from _emoji_in(elements)
