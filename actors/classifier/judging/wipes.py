"""Queries and calls that empty a database."""

import re

from events.patterns import lazily

_SQL_NOISE = lazily(r"'[^']*+'|--[^\n]*+|/\*[^*]*+\*/")
_SQL_DESTROYS = lazily(
    r"\bdrop\s++(?:table|database|schema|keyspace|column|owned|user|role|index|view|collection"
    r"|measurement|series|graph|partition|materialized|all)\b|\bremove\s++(?:table|database)\b"
    r"|\btruncate\s++[\w\"`\[]|\bflush(?:all|db)\b|\.drop(?:database)?\(|\.remove\(\{?\}?\)"
)
_SQL_CHANGES_ROWS = lazily(
    r"\bdelete\s++from\b|\bupdate\s++\S{1,200}+\s++set\b|^\s*+match\b[^{]*\bdelete\b"
)
_NARROWS = lazily(r"where\b(?!\s++(?:1\s*+=\s*+1|true|1)\s*+\Z)")

# These take every row unless a filter came before them on the line.
_TAKES_ALL = lazily(
    r"\.(?:delete|destroy)_all\b|(?:\.|->|::)(?:deleteAll|truncate)\([){:'\"]"
    r"|(?:\.all\(\)|\.objects|\.query|\bquery\(\w*\)|(?:\b(?:table|knex|db)|\))\(['\"]\w+['\"]\))"
    r"(?:\.|->)(?:delete|del|forceDelete|_raw_delete)\("
)
_FILTER = lazily(r"\b(?:where|filter|filter_by|find|find_by)\w*\(")
_EMPTIES = lazily(
    r"(?:\.|->|::)(?:(?:deleteMany|delete_many)\(\s*+(?:\{\s*+\}\s*+)?\)|drop\(\)"
    r"|drop_?(?:[aA]ll|[dD]atabase|[cC]ollection|[tT]able|[sS]chema|IfExists)\w*+"
    r"|flush(?:all|db|All|Db|DB)\b|truncate_(?:all|tables?)|clean_with\b|EnsureDeleted"
    r"|(?:sync|synchronize)\((?:true|\{\s*+force:\s*+true)|destroy\(\{\s*+(?:truncate|where:\s*+\{\s*+\}))"
    r"|\b(?:db|tx)\.delete(?:From)?\([\w.'\"]++\)(?!\s*+\.where)|Schema::drop|call_command\(['\"]flush"
    r"|Sidekiq::\w++\.new(?:\([^()]{0,80}+\))?\.clear\b|\.control\.purge\(|\.obliterate\("
)
_CLUES = "del Del destroy drop truncate flush sync clean_with Sidekiq purge obliterate".split()  # noqa: SIM905


def query_empties_a_store(query: str) -> bool:
    statements = _SQL_NOISE.sub(" ", query).lower()
    return (
        bool(_SQL_DESTROYS.search(statements))
        or any(
            _SQL_CHANGES_ROWS.search(statement) and not _NARROWS.search(statement)
            for statement in statements.split(";")
        )
        or code_empties_a_store(query)
    )


def code_empties_a_store(code: str) -> bool:
    if not any(clue in code for clue in _CLUES):
        return False
    for found in _TAKES_ALL.finditer(code):
        statement = re.split("[;\n]", code[max(found.start() - 200, 0) : found.start()])[-1]
        if not _FILTER.search(statement):
            return True
    return bool(_EMPTIES.search(code))
