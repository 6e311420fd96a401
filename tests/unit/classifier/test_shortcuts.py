"""The quick ways to read a command agree with the general ones."""

import pytest

from actors.classifier.judging.common import READ
from actors.classifier.judging.rows import Entry, Row
from actors.classifier.shell import parsing
from actors.classifier.shell.budget import Budget


@pytest.mark.parametrize(
    "line",
    [
        "git log -5 --format='%h; %s' a\"b c\"d 2 2>&1 | head -n 2",
        "cd a 2>/dev/null; ls '' || echo done && rg \"a|b\" ~/x*",
    ],
)
def test_a_plain_line_is_read_as_a_scan_reads_it(line):
    assert parsing.parse(line, Budget()).steps == parsing.scan(line, Budget()).steps


@pytest.mark.parametrize(
    ("tier", "rest"),
    [("B", "text\nEOF\n"), ("C", "text\nEOF\ngit push\nEOF"), ("C", "EOF\ngit push")],
)
def test_what_follows_a_heredoc_is_judged(rate, tier, rest):
    assert rate(f"cat > notes.md <<'EOF'\n{rest}").tier == tier


@pytest.mark.parametrize(
    ("pattern", "words", "matched"),
    [
        ("tool db:*|seed", "db:drop now", "db:drop"),
        ("tool *-token*", "a-token.b", "a-token.b"),
        ("tool ab*ba", "aba", None),
        ("tool ... prune", "image prune prune", "image prune"),
        ("tool a ... b c", "a b x b c d", "a b x b c"),
        ("tool a b", "a", None),
    ],
)
def test_a_row_names_the_words_that_it_matched(pattern, words, matched):
    assert Entry(Row(pattern, READ)).match(words.split(), set()) == (matched and matched.split())


def test_stray_ampersands_take_linear_time(rate, cost):
    def work(count):
        rate("&a" * count)

    assert cost(work, 8000) < 8 * cost(work, 1100) + 0.2
