import pytest

from events.errors import PagrError, Refused
from events.standing import MAX_RULES, WrittenRule
from pagr.state.home import Home
from pagr.state.rule_file import RuleFile
from pagr.system.files import locked

KEPT = """\
# Mine
[everywhere]
allow = [
  # Tests
  "uv run pytest",  # Often
  "make dev *",
  # Last
]

# Work
[project."~/shop"]
deny = [{ pattern = "terraform", reason = "Use CI" }]
"""
PYTEST, MAKE = WrittenRule("allow", "uv run pytest"), WrittenRule("allow", "make dev")
TERRAFORM = WrittenRule("deny", "terraform", "~/shop", "Use CI")


@pytest.fixture
def home(scratch_home):
    home = Home(scratch_home / ".pagr")
    home.create()
    return home


@pytest.mark.parametrize("saved", [KEPT, "\ufeff" + KEPT, KEPT.replace("\n", "\r\n")])
def test_edits_keep_the_comments(home, saved):
    home.rules.write_bytes(saved.encode())
    file = RuleFile(home)
    assert file.load() == (PYTEST, MAKE, TERRAFORM)
    new = [WrittenRule("ask", "git push", "~/shop"), WrittenRule("allow", "a 'b \"c'", "~/a.b")]
    file.edit(new, [MAKE])
    assert file.load() == (PYTEST, TERRAFORM, *new)
    text = home.rules.read_text()
    assert all(f"# {word}" in text for word in ("Mine", "Tests", "Often", "Last", "Work"))


def test_a_linked_file_stays_a_link(home, scratch_home):
    (scratch_home / "mine.toml").write_text(KEPT)
    home.rules.symlink_to(scratch_home / "mine.toml")
    RuleFile(home).edit([], [PYTEST])
    assert home.rules.is_symlink()
    assert "pytest" not in (scratch_home / "mine.toml").read_text()
    (scratch_home / "mine.toml").unlink()
    with pytest.raises(PagrError, match="links to a file that is missing"):
        RuleFile(home).load()


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ('"make dev *",', '"make dev,', 6),
        ('"make dev *"', '"make dev | sh"', 6),
        ('"make dev *"', '"@local-werk"', 6),
        ("deny =", "denny =", 12),
        ("reason =", "why =", 12),
        ("[everywhere]", "[everywere]", 2),
    ],
)
def test_a_fault_names_its_line_and_nothing_is_overwritten(home, old, new, line):
    home.rules.write_text(KEPT.replace(old, new))
    for use in (RuleFile(home).load, lambda: RuleFile(home).edit([PYTEST], [])):
        with pytest.raises(PagrError, match=f"line {line}\\b"):
            use()
    assert home.rules.read_text() == KEPT.replace(old, new)


def test_rules_past_the_limit_are_refused(home):
    def write(count):
        home.rules.write_text(f"[everywhere]\nallow = {[f'make t{n}' for n in range(count)]}")

    write(MAX_RULES)
    with pytest.raises(Refused, match="10,000"):
        RuleFile(home).edit([PYTEST], [])
    write(MAX_RULES + 1)
    with pytest.raises(PagrError, match="the limit is 10,000"):
        RuleFile(home).load()


@pytest.mark.parametrize(
    "text",
    [
        '# Mine\neverywhere.allow = ["make dev"]  # Why\nproject."~/shop".deny = ["a"]\n',
        '# Mine\neverywhere = { allow = ["make dev"] }  # Why\nproject = { b = { ask = ["a"] } }',
        '# Mine\n[everywhere]\nallow = ["make dev", "a", \'make  dev *\']  # Why',
        '# Mine\n[everywhere]\nallow = [\n  "a",\n  "make dev"\n]\n# Why\n[project]\nb.ask = ["a"]',
        '# Mine\n[everywhere]\nallow = [\n  "make dev"\n  , "a"  # Why\n]\n',
        '# Mine\n[project.b]\nask = ["a"]\n[everywhere]\nallow = ["make dev"]\n# Why\n[project.c]',
        '# Mine\n[[everywhere.allow]]\npattern = "make dev"\n\n'
        '[[everywhere.allow]]  # Why\npattern = "a"',
        '# Mine\n[project.b]\nask = ["a"]\n# Why\n[[everywhere.allow]]\npattern = "make dev"\n',
        '# Mine\n[everywhere]\nallow = [\n  { pattern = "make dev" },\n  # Why\n]\n',
        '# Mine\neverywhere.allow = ["make dev"]\nproject.b.ask = ["a"]\n'
        'everywhere.ask = ["a"] # Why',
    ],
)
def test_a_layout_written_by_hand_can_be_edited(home, text):
    home.rules.write_text(text)
    file = RuleFile(home)
    wanted = set(file.load())
    others = WrittenRule("deny", "b"), WrittenRule("allow", "c", None, 'A "why"')
    for rule in (PYTEST, TERRAFORM, WrittenRule("allow", "d", "b"), *others):
        file.edit([rule], [])
        wanted.add(rule)
        assert set(file.load()) == wanted
    for rule in (MAKE, PYTEST, TERRAFORM, *others):
        file.edit([], [rule])
        wanted.remove(rule)
        assert set(file.load()) == wanted
    assert "# Mine" in home.rules.read_text() and "# Why" in home.rules.read_text()


def test_a_new_reason_leaves_the_rule_in_its_place(home):
    home.rules.write_text(KEPT)
    RuleFile(home).edit([WrittenRule("allow", "uv run pytest", None, "Safe")], [])
    assert '{pattern = "uv run pytest", reason = "Safe"},  # Often' in home.rules.read_text()


def test_a_read_only_or_locked_file_is_left_alone(home):
    home.rules.write_text(KEPT)
    with locked(home.lock("rules")), pytest.raises(PagrError, match="Another Pagr command"):
        RuleFile(home, 0.05).edit([], [MAKE])
    home.rules.chmod(0o444)
    with pytest.raises(PagrError, match="read-only"):
        RuleFile(home).edit([], [MAKE])
    assert home.rules.read_text() == KEPT
