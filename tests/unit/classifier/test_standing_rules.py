"""The person's rules, matched to requests. The commands are text, and are never run."""

import pytest
from msgspec.structs import replace

from actors.classifier.standing.assessment import classify_and_assess
from actors.classifier.standing.index import RuleIndex, Rules
from events.actions import AccessFiles, Fetch, FileAccess, RunCommand, UseTool
from events.rule_patterns import usual_form
from events.standing import new_rule
from pagr.system.filesystem import LocalFilesystem

MESSAGE = "\"$(cat <<'EOF'\nMend it; twice\n\nMore words\nEOF\n)\""


@pytest.fixture
def assess(place):
    def assess(action, place=place, **patterns):
        rules = [new_rule(effect, pattern, None) for effect, pattern in patterns.items()]
        action = RunCommand(action) if isinstance(action, str) else action
        held = Rules([RuleIndex(rules)], "proj", "ses")
        found = classify_and_assess(action, place, LocalFilesystem(), held)
        assert not found.ruling or found.ruling.rule_ids, "a fault"
        return found

    return assess


@pytest.fixture
def effect(assess):
    return lambda *args, **rules: (ruling := assess(*args, **rules).ruling) and ruling.effect


def edit(*paths, op="edit"):
    return AccessFiles(tuple(FileAccess(path, op) for path in paths))


@pytest.mark.parametrize(
    ("pattern", "action"),
    [
        ("uv run pytest", "uv run pytest -x tests/"),
        ("uv run pytest", "cd src && uv  run 'pytest' 2>&1 | tail -5"),
        ("pytest", "pytest -q"),
        ("ruff format", "ruff format src/a.py src/b.py"),
        ("git push origin", "git push origin topic"),
        ("./scripts/seed.sh", "scripts/seed.sh --small"),
        ("make dev", "make dev"),
        ("pnpm add", "pnpm add zod"),
        ("pnpm add zod", "pnpm add zod -D"),
        ("git checkout", "git checkout topic"),
        ("docs/**", edit("docs/a/b.md")),
        ("*.md", edit("README.md", "src/notes.md")),
        ("docs.rs", Fetch("https://docs.rs/serde?x=1")),
        ("*.python.org", Fetch("https://docs.python.org")),
        ("@web-search", Fetch("trio cancel scopes")),
        ("mcp__github", UseTool("mcp__github__get_issue", "{}")),
        ("mcp__github__get_*", UseTool("mcp__github__get_issue", "{}")),
    ],
)
def test_an_allow_covers(effect, pattern, action):
    assert effect(action, allow=pattern) == "allow"


@pytest.mark.parametrize(
    ("pattern", "action"),
    [
        ("uv run pytest", "uv run pytest > out.txt"),
        ("uv run pytest", "uv run pytest --basetemp=src"),
        ("uv run pytest", "uv run pytest -p plugin"),
        ("uv run pytest", "DEBUG=1 uv run pytest"),
        ("uv run pytest", "cd .. && uv run pytest"),
        ("uv run pytest", "uv run pytest $(cat list)"),
        ("uv run pytest", "uv run pytest $ARGS"),
        ("uv run pytest", "uv run pytest; rm a"),
        ("uv run pytest", "uv run pytest &"),
        ("uv run pytest", "uv run pytestx"),
        ("uv run pytest", "./uv run pytest"),
        ("uv run pytest", "UV run pytest"),
        ("uv run pytest", "bash -c 'uv run pytest'"),
        ("uv run pytest", "uv run pytest 'unclosed"),
        ("uv run pytest", "git status"),
        ("uv run pytest", RunCommand("uv run pytest", leaves_sandbox=True)),
        ("uv run", "uv run anything"),
        ("pytest --pdb", "pytest --pdb -p plugin"),
        ("ruff format", "ruff format src > out.txt"),
        ("make dev", "make dev other"),
        ("git push", "git push --force origin topic"),
        ("git push origin main", "git push origin main"),
        ("git checkout", "git checkout -- ."),
        ("git checkout", "git checkout src"),
        ("git reset", "git reset --ha"),
        ("git rebase", "git rebase --exe other"),
        ("git clone", "git clone -u other a"),
        ("git clone", "git clone -c core.sshCommand=other a:b"),
        ("npm run dev", "npm run dev --script-shell=other"),
        ("pnpm add zod", "pnpm add zod other"),
        ("pnpm add zod", "pnpm add zod -g"),
        ("pip install requests", "pip install requests --break-system-packages"),
        ("pnpm add zod", "pnpm add zod --registry=https://example.test"),
        ("./run.sh", "cd src && ./run.sh"),
        ("docs/**", edit("docs/a.md", "src/a.py")),
        ("docs/**", edit("docs/a.md", op="delete")),
        ("docs/**", edit("docs/../src/a.py")),
        ("docs/**", edit("docs/.env")),
        ("**", edit(".git/HEAD")),
        ("docs.rs", Fetch("https://docs.rs.example.test/")),
        ("docs.rs", Fetch("https://example.test\\@docs.rs/")),
        ("docs.rs", "curl https://docs.rs"),
        ("mcp__git", UseTool("mcp__github__get_issue", "{}")),
        ("mcp__db__execute_sql", UseTool("mcp__db__execute_sql", '{"sql": "DROP TABLE a"}')),
        ("mcp__sh__run", UseTool("mcp__sh__run", '{"command": "rm a"}')),
    ],
)
def test_an_allow_does_not_cover(effect, pattern, action):
    assert effect(action, allow=pattern) is None


@pytest.mark.parametrize(
    ("pattern", "action"),
    [
        ("npm install", "cd src && time npm install left-pad"),
        ("npm install", "bash -c 'FOO=1 /usr/bin/NPM --silent install'"),
        ("npm install", "echo $(npm install)"),
        ("npm install", "some-wrapper npm install"),
        ("npm install", UseTool("mcp__sh__run", '{"command": "npm install"}')),
        ("pip install", "python -m pip install a"),
        ("git push", "git -C src push origin topic"),
        ("git commit --no-verify", "git commit -m a --no-verify"),
        ("rm -rf", "rm -f -r build"),
        ("cat notes.txt", "cat ./notes.txt"),
        ("db/migrations/", edit("DB/Migrations/1.sql")),
        ("db/migrations/**", "sed -i s/a/b/ db/migrations/1.sql"),
        ("db/migrations/**", "rm -r db"),
        ("~/notes/**", "echo a >> ~/notes/a.md"),
        ("example.test", Fetch("https://user@EXAMPLE.test.:8443/a")),
        ("example.test", "curl -s example.test/a"),
    ],
)
def test_deny_and_ask_see_through(effect, pattern, action):
    assert effect(action, deny=pattern) == "deny"
    assert effect(action, ask=pattern) == "ask"


@pytest.mark.parametrize(
    ("pattern", "action"),
    [
        ("npm install", "git commit -m 'npm install'"),
        ("npm install", "echo npm install"),
        ("npm install", "npm test"),
        ("docker", edit("docker/Dockerfile")),
        ("./deploy.sh", edit("deploy.sh")),
        ("db/**", "cat db/a.sql"),
    ],
)
def test_a_deny_leaves_alone(effect, pattern, action):
    assert effect(action, deny=pattern) is None


def test_deny_beats_ask_which_beats_allow(effect):
    assert effect("make dev", allow="make dev", ask="make", deny="make dev") == "deny"
    assert effect("make dev", allow="make dev", ask="make") == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "uv run pytest -k 'a or b'",
        ".venv/bin/ruff check src",
        "python -m mypy src",
        "./gradlew test",
        "pnpm exec tsc --noEmit",
        "grep -E 'a|b' src",
        "git add -A && git commit -m 'Mend it'",
        f"git commit -m {MESSAGE}",
        "git checkout -b topic origin/main",
        "git fetch origin main",
        "gh pr view 12 --json title -q '.a | .b'",
        "gh api repos/a/b/pulls --paginate",
    ],
)
def test_the_preset_covers(effect, command):
    assert effect(command, allow="@local-work") == "allow"


@pytest.mark.parametrize(
    "command",
    [
        "uv run --with other pytest",
        "uv run python x.py",
        "uvx ruff check",
        "npx tsc",
        "python -m cat",
        "../other/.venv/bin/pytest",
        ".venv/bin/other",
        ".venv/bin/python x.py",
        "./gradlew run",
        "bash -c 'ls; ls'",
        "awk '{a; b}' c",
        "git commit --no-verify -m a",
        'git commit -m "$(cat notes.txt)"',
        'git commit -m "$(cat <<EOF\n$(rm a)\nEOF\n)"',
        "git commit -m a $(cat <flags)",
        "git commit -m a $(cat)",
        ".venv/bin/git commit -m a",
        "yarn exec echo 'a; rm b'",
        "hatch run echo '$(rm b)'",
        "rtk test rm a",
        "go tool cat a",
        "gh pr view -cw",
        "gh pr view --web=true",
        "gh pr view --json title -q env",
        "gh api user -q '$ENV.GH_TOKEN'",
        "glab variable list",
        "git checkout -B main",
        "git checkout main",
        "git reset --hard",
        "git restore src",
        "git fetch origin +main:main",
        "git fetch https://example.test/a.git",
        "git -c core.editor=x commit",
        "gh pr merge 12",
        "gh api repos/a/b/issues -f title=a",
        "gh api graphql -f query='mutation { a }'",
    ],
)
def test_the_preset_leaves_out(effect, command):
    assert effect(command, allow="@local-work") is None


def test_npx_is_covered_once_it_has_nothing_to_fetch(effect, root):
    (root / "node_modules/.bin").mkdir(parents=True)
    (root / "node_modules/.bin/tsc").touch()
    assert effect("cd src && npx tsc --noEmit", allow="@local-work") == "allow"
    assert effect("npx tsc@next --noEmit", allow="@local-work") is None


def test_a_virtual_environments_python_may_be_a_link(effect, root):
    (root / ".venv/bin").mkdir(parents=True)
    (root / ".venv/bin/python").symlink_to("/usr/bin/python3")
    for pattern in ("@local-work", ".venv/bin/python -m pytest"):
        assert effect(".venv/bin/python -m pytest", allow=pattern) == "allow"


@pytest.mark.parametrize(
    ("action", "offers"),
    [
        ("uv run pytest tests -x | tail", ["uv run pytest"]),
        ("git add src && git commit -m 'Mend it'", ["git add", "git commit"]),
        ("npm run dev -- --port 80", ["npm run dev"]),
        ("gh pr create --fill", ["gh pr create"]),
        ("git push -u origin topic", ["git push -u origin"]),
        ("pnpm add zod", ["pnpm add zod"]),
        ("python scripts/seed.py --small", ["python scripts/seed.py"]),
        ("cargo run", ["cargo run"]),
        ("some-wrapper exec -- ls", ["some-wrapper exec -- ls"]),
        ("mise run fmt", ["mise run fmt"]),
        ("pytest -p xdist tests", ["pytest -p xdist"]),
        (Fetch("https://docs.rs/a"), ["docs.rs"]),
        (UseTool("mcp__github__get_issue", "{}"), ["mcp__github__get_issue"]),
    ],
)
def test_what_is_offered_lets_the_request_through_next_time(assess, place, action, offers):
    assert list(assess(action).offers.allow) == offers == list(map(usual_form, offers))
    rules = Rules([RuleIndex(new_rule("allow", one, None) for one in offers)], "proj", None)
    action = RunCommand(action) if isinstance(action, str) else action
    assert classify_and_assess(action, place, LocalFilesystem(), rules).ruling.effect == "allow"


@pytest.mark.parametrize(
    "command",
    [
        "python -c 'print(1)'",
        "python",
        "sh -c ls",
        "sh",
        "npx",
        "uv run python",
        "uv run",
        "curl example.test",
        "rm a",
        "git",
        "make",
        "make -j",
        "npm run",
        "npm install",
        "go run",
        "deno task",
        "deno repl",
        "irb",
        "python -i a.py",
        "python -m timeit 1",
        "some-wrapper",
        "some-wrapper run",
        "tmux send-keys ls",
        "rclone copy a b:c",
        "ls | xargs wc",
        "docker run -it alpine",
        "gh api repos/a/b -f a=b",
        "uv run pytest > out.txt",
        "git push origin main",
        "npm install --token=fakefakefake1234",
    ],
)
def test_nothing_is_offered_for(assess, command):
    assert assess(command).offers.allow == ()


@pytest.mark.parametrize(
    ("action", "pattern"),
    [
        ("cd src && npm install left-pad && npm test", "npm install left-pad"),
        ("git add . && git push --force origin main", "git push --force origin main"),
        ("bash -c 'rm -r build'", "rm -r build"),
        ("mysql -u me -pFakeFake1 shop", "mysql -u me"),
        ("echo a >> ~/.zshrc", "~/.zshrc"),
        (edit(".github/workflows/ci.yml"), ".github/workflows/ci.yml"),
    ],
)
def test_never_denies_the_request_next_time(assess, effect, action, pattern):
    assert assess(action).offers.deny == (pattern,)
    assert effect(action, deny=pattern) == "deny"


@pytest.mark.parametrize(
    "action",
    [edit("dots/rules.toml"), "mv dots old", "pagr rules add allow ls", "pagr rules remove a"],
)
def test_changing_the_rules_is_tier_c_even_among_dotfiles(assess, place, root, action):
    place = replace(place, rules_file=str(root / "dots/rules.toml"))
    assert assess(action, place).verdict.tier == "C"
    assert assess(edit("dots/other.toml"), place).verdict.tier == "A"
