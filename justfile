# List the recipes
default:
    @just --list

# Create .venv with Pagr, the test tools and the linters
setup:
    python3 -m venv .venv
    .venv/bin/pip install -q -e ".[test,lint]"

# Install the real agents, and axe-core, that the end-to-end tests run
agents:
    bash tools/install-agents.sh
    bash tools/install-axe.sh

# Run the tests, but for the long ones; arguments go to pytest
test *args:
    .venv/bin/pytest -n 4 --dist worksteal -m "not long" {{ args }}

# Run the long tests: real agents, channels, Chromium, nginx, upgrades, kills and planted bugs
test-long *args:
    .venv/bin/pytest -n 4 --dist worksteal -m long {{ args }}

# Check style, types and the direction of imports
lint:
    .venv/bin/ruff check .
    .venv/bin/ruff format --check .
    .venv/bin/mypy
    .venv/bin/lint-imports

# Format the code
format:
    .venv/bin/ruff check --fix .
    .venv/bin/ruff format .

# Serve a fake Telegram, to try Pagr by hand
fake-telegram:
    .venv/bin/python -m tools.fakes.fake_telegram

# Everything that CI runs
ci:
    bash .ci/run

# Simulate bridge and gateway under faults: --seeds N for many runs, --seed N to follow one
sim *args:
    .venv/bin/python -m tools.sim {{ args }}

# Kill, freeze and stop the real bridge and gateway under load: --rounds N --seed S --jobs J
kill-rounds *args:
    .venv/bin/python -m tools.kill_rounds {{ args }}

# Fuzz the parsers with atheris, on Linux: [NAME...] [--minutes N]
fuzz *args:
    .venv/bin/pip install -q -e ".[fuzz]"
    .venv/bin/python -m tools.fuzz {{ args }}

# Measure Pagr beside its peers: [NAME...] [--commands FILE.jsonl]
bench *args:
    bash tools/install-peers.sh
    .venv/bin/python -m tools.bench {{ args }}

# Revoke an online machine under CPU load: --rounds N --load PROCESSES
revocations *args:
    .venv/bin/python -m tools.revocations {{ args }}

# Install a release in .releases/, or have it write its fixture: install|fixture COMMIT
release *args:
    .venv/bin/python -m tools.release {{ args }}
