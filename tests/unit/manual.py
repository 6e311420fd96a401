"""The manual's pages, read as Markdown: their code, links, headings and tables."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
SHELL_LANGUAGES = ("sh", "bash", "shell", "console")

_MARKDOWN = MarkdownIt().enable("table")


class Snippet(NamedTuple):
    text: str
    is_script: bool  # From a shell block, so it is meant to be run as it stands.


@cache
def _tokens(text):
    return [each for token in _MARKDOWN.parse(text) for each in (token, *(token.children or ()))]


def blocks(text, *languages):
    return [
        token.content
        for token in _tokens(text)
        if token.type == "fence" and token.info.strip() in languages
    ]


def snippets(text):
    """Everything that could be a command line."""
    for token in _tokens(text):
        if token.type == "code_inline":
            yield Snippet(token.content, False)
        elif token.type in ("fence", "code_block"):
            language = token.info.strip()
            for line in token.content.replace("\\\n", " ").splitlines():
                is_output = language == "console" and not line.startswith("$ ")
                is_script = language in SHELL_LANGUAGES and not is_output
                yield Snippet(line.removeprefix("$ "), is_script)
                yield from (Snippet(quoted, False) for quoted in re.findall("`(.+?)`", line))


def links(text):
    for token in _tokens(text):
        if token.type in ("link_open", "image"):
            yield token.attrs.get("href") or token.attrs["src"]
        elif token.type in ("html_block", "html_inline"):
            yield from re.findall(r'(?:src|href)="(.*?)"', token.content)


def anchors(text):
    """As GitHub makes them."""
    tokens = _tokens(text)
    headings = (tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open")
    titles = ("".join(child.content for child in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def table_under(text, heading):
    """The rows of the first table after `heading`, without the row of titles."""
    lines = re.search(r"^(\|.*\n)+", text.split(f"# {heading}\n")[1], re.MULTILINE)[0].splitlines()
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines[2:]]
