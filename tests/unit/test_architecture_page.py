"""What the architecture page names is all there, and the table of agents is true."""

import re
from pathlib import Path

from pagr.agents import known
from pagr.agents.abilities import Ability

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/architecture.md").read_text()


def test_each_path_exists():
    paths = re.findall(r"`((?:pagr|actors|events|tests)/[\w/.]+)`", PAGE)
    assert len(paths) > 30 and [path for path in paths if not (ROOT / path).exists()] == []


def test_each_guarantee_names_functions_and_tests_that_exist():
    tests = "".join(file.read_text() for file in (ROOT / "tests").rglob("test_*.py"))
    checks = "".join(file.read_text() for file in (ROOT / "tools/sim").glob("*checks.py"))
    rows = re.findall(r"^\| (\d) \| `(.*?)`:(.*?)\|(.*?)\|(.*?)\|$", PAGE, re.MULTILINE)
    assert {row[0] for row in rows} == set("123456789")
    for _, path, *cells in rows:
        for cell, source in zip(cells, ((ROOT / path).read_text(), tests, checks), strict=True):
            for name in re.findall(r"`(\w+)`", cell):
                assert f"def {name}(" in source, name


def test_the_table_of_agents_says_what_their_specs_do():
    lines = (ROOT / "docs/agents.md").read_text().split("\n\n")[2].splitlines()
    head, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    specs = [spec for spec in known.specs() if any(map(spec.can, Ability))]

    assert [re.match(r"\[(.*?)\]", cell)[1] for cell in head[1:]] == [one.title for one in specs]
    assert {label: [cell.partition(",")[0] for cell in cells] for label, *cells in rows} == {
        ability: ["Yes" if spec.can(ability) else "No" for spec in specs] for ability in Ability
    }
