"""A command behind its wrappers, as in `uv run pytest -x`."""

from actors.classifier.judging.trace import Run


def words_before(outer: Run, inner: Run) -> list[str] | None:
    """None unless the inner command is simply the end of the outer one, as it was written."""
    length = len(outer.argv) - len(inner.argv)
    return outer.argv[:length] if length > 0 and outer.argv[length:] == inner.argv else None
