"""The rules that the classifier cannot know from the file, which go with each request."""

from msgspec.structs import replace

from events.book import Book
from events.messages import Ask


def with_unfiled_rules(ask: Ask, book: Book) -> Ask:
    """If the file could not be read since the bridge began, only the log has what it forbade."""
    if not book.temporary_rules and not book.rules_unreadable:
        return ask
    sessions = (None, ask.asker.session_id)
    rules = [rule for rule in book.temporary_rules.values() if rule.session_id in sessions]
    if book.rules_unreadable:
        rules += (rule for rule in book.rules.values() if rule.effect != "allow")
    return replace(ask, rules=tuple(rules))
