"""The figures in words, the same in a terminal and on the dashboard."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pagr.audit.describe import counted
from pagr.audit.figures import Day, Figures, Texts, Waiting
from pagr.audit.times import duration, local_time

_DECIDERS = {
    "you": "by you",
    "rule": "by your rules",
    "smart": "by smart approvals",
    "fault": "by a fault",
}


class Line(NamedTuple):
    label: str
    value: str
    detail: str = ""  # It may name a project, so the caller escapes it.


def outcome_lines(figures: Figures) -> Iterator[Line]:
    kinds = ", ".join(counted(count, kind) for kind, count in sorted(figures.kinds.items()))
    yield Line("Requests", f"{figures.requests:,}", kinds * (set(figures.kinds) != {"approval"}))
    for outcome in ("allowed", "denied"):
        deciders = {words: figures.deciders[outcome][by] for by, words in _DECIDERS.items()}
        yield Line(outcome.capitalize(), f"{figures.outcomes[outcome]:,}", _parts(deciders))
    yield Line("Timed out", f"{figures.outcomes['timed_out']:,}")
    if count := figures.outcomes["canceled"]:
        yield Line("Canceled", f"{count:,}", "ended with no answer that Pagr saw")
    if count := figures.outcomes["pending"]:
        yield Line(
            "Open", f"{count:,}", "still waiting, as far as is recorded, so not in the total wait"
        )


def text_lines(texts: Texts) -> Iterator[Line]:
    asked = f"{counted(texts.put_to_you, 'request')} could have been texted"
    if texts.is_known:
        fates = {
            "texted": texts.texted,
            "ended in the terminal first": texts.terminal_first,
            "not texted": texts.not_texted,
            "with no sure record here": texts.unknown,
        }
        detail = f"{asked}: {_parts(fates)}" if texts.put_to_you else ""
        yield Line("Texts sent", f"{'at least ' * bool(texts.unknown)}{texts.sent:,}", detail)
    else:
        yield Line("Texts sent", "unknown", f"{asked}, and there is no record here of which were")
    yield Line("Texts saved", f"{texts.saved:,}", "Tier B and C requests that your rules answered")


def wait_lines(waiting: Waiting) -> Iterator[Line]:
    parts = [f"over {counted(waiting.count, 'request')}"]
    if waiting.timed_out_ms:
        parts.append(f"{duration(waiting.timed_out_ms)} of it on timeouts")
    if duration(waiting.elapsed_ms) != duration(waiting.total_ms):
        parts.append(f"{duration(waiting.elapsed_ms)} with overlaps counted once")
    if waiting.unknown:
        parts.append(f"without {counted(waiting.unknown, 'wait')} of unknown length")
    yield Line("Total wait", duration(waiting.total_ms), ", ".join(parts))
    if entry := waiting.longest:
        timed_out = ", and it timed out" * (entry.outcome == "timed_out")
        detail = f"in {entry.project}, from {local_time(entry.asked_ms)[:16]}{timed_out}"
        yield Line("Longest wait", duration(waiting.longest_ms), detail)


def day_in_words(day: Day) -> str:
    parts = {
        "answered by you": day.answered,
        "automatic": day.automatic,
        "timed out": day.timed_out,
        "canceled, failed or open": day.other,
    }
    waited = f". Waited {duration(day.waited_ms)}" if day.waited_ms else ""
    return f"{counted(day.requests, 'request')}: {_parts(parts)}{waited}"


def _parts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
