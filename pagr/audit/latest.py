"""The bridge's state as its log last left it. This only reads, so the bridge may be running."""

from pathlib import Path

from events.book import Book
from events.errors import PagrError
from events.lifecycle import IllegalMove
from events.records import BadRecord, NewerFormat, open_record
from pagr.audit.chain import segments


def latest_book(folder: Path) -> Book:
    book = Book()
    for segment in segments(folder)[-1:]:
        with segment.open("rb") as lines:
            try:
                for line in lines:
                    if line.endswith(b"\n"):  # Or it is still being written.
                        book.apply(open_record(line).event)
            except (BadRecord, NewerFormat, IllegalMove) as cause:
                message = f"A record in {segment.name} cannot be read: {cause}."
                raise PagrError(message, "`pagr log verify` says more.") from None
    return book
