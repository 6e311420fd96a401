"""Shared code asks a spec what an agent or a channel can do, and never goes by its name."""

import ast
from pathlib import Path

from pagr.agents import known as agents
from pagr.gateway.channels import known as channels

ROOT = Path(__file__).parents[2]
OWN_FOLDERS = {spec.name: ROOT / "pagr/agents" / spec.name for spec in agents.specs()} | {
    spec.kind: ROOT / "pagr/gateway/channels" / spec.kind for spec in channels.specs()
}


def compared_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare | ast.MatchValue | ast.Subscript | ast.Dict):
            constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
            yield from (value for value in constants if value in OWN_FOLDERS)


def test_no_shared_module_compares_against_a_name():
    files = [file for top in ("pagr", "actors", "events") for file in (ROOT / top).rglob("*.py")]
    found = [
        (str(file.relative_to(ROOT)), name)
        for file in files
        # To the classifier, `claude` and `script` are programs like any other.
        if "classifier" not in file.parts
        for name in compared_names(file.read_text())
        if not file.is_relative_to(OWN_FOLDERS[name])
    ]
    assert found == [] and len(files) > 300


def test_each_way_to_go_by_a_name_is_seen():
    source = 'a == "sms"\nb in ("ntfy",)\nc["codex"]\nmatch d:\n case "claude": pass'
    assert sorted(compared_names(source)) == ["claude", "codex", "ntfy", "sms"]
