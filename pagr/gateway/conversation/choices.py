"""Which of a question's choices a message names, by letter or by label."""

import re
import unicodedata
from string import ascii_lowercase
from typing import Literal

from events.inquiries import Question

# It is worded as a choice, but makes none that the question takes.
Misfit = Literal["ambiguous", "several", "unlisted"]

_MAX_LENGTH = 3000
_BETWEEN = re.compile(r" ?[,;&+] ?(?:and )?| and ")
_LETTER = re.compile(r"(?:option )?\(?([a-z])\)?")
_RECOMMENDED = " (recommended)"  # Agents end a label so, and nobody types it.


def letter(place: int) -> str:
    return ascii_lowercase[place]


def read_choices(text: str, question: Question) -> tuple[int, ...] | Misfit | None:
    """The places that it names. None if it is anything more than letters and labels."""
    text = _plain(text) if len(text) <= _MAX_LENGTH else ""
    if not (text and question.choices):
        return None
    readings = _read(text, question)
    if readings is None:
        return None
    if any(len(places) != 1 for places in readings):
        return "ambiguous" if all(readings) else "unlisted"
    chosen = tuple(sorted({place for places in readings for place in places}))
    return chosen if question.takes_several or len(chosen) == 1 else "several"


def _read(text: str, question: Question) -> list[set[int]] | None:
    """For each thing that is named, the places that it could be. A label may hold a comma."""
    if (whole := _places(text, question)) is not None:
        return [whole]
    readings = []
    for piece in filter(None, _BETWEEN.split(text)):
        places = _places(piece, question)
        for found in [places] if places else (_places(w, question) for w in piece.split()):
            if found is None:
                return None
            readings.append(found)
    return readings or None


def _places(name: str, question: Question) -> set[int] | None:
    """Empty for a letter that is past the last choice."""
    places = set()
    for place, choice in enumerate(question.choices):
        label = _plain(choice.label)
        if name in (label, label.removesuffix(_RECOMMENDED), f"{letter(place)}) {label}"):
            places.add(place)
    if not (lettered := _LETTER.fullmatch(name)):
        return places or None
    place = ascii_lowercase.index(lettered[1])
    if place >= len(question.choices):
        return places
    # A label can be a letter too, as the language C is. "c)" is the letter, whatever they are.
    return {place} if name.endswith(")") else places | {place}


def _plain(text: str) -> str:
    words = unicodedata.normalize("NFC", text).casefold().replace("’", "'").split()
    return " ".join(words).rstrip(".!").strip('"“”')
