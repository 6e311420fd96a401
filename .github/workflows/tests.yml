# The tests that need only Python and git. `.ci/run` has the rest, which needs Linux.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, macos-15-intel]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Some tests build an earlier release from its commit.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          allow-prereleases: true
      - name: Install and start as the README says, with no compiler
        env:
          CC: "false"
          CARGO: "false"
        run: |
          mkdir "$RUNNER_TEMP/home"
          export HOME="$RUNNER_TEMP/home"
          bash -c "$(grep -m1 '^python3 .*pagr up' README.md)"
          "$HOME/.local/bin/pagr" status
          "$HOME/.local/bin/pagr" uninstall --yes --delete-log
      - name: Install the tests
        run: python3 -m venv .venv && .venv/bin/pip install -q --prefer-binary -e ".[test]"
      - name: Run the quick tests
        # macOS has bash 3.2, and this file compares the classifier with a current one.
        env:
          LEFT_OUT: ${{ runner.os == 'macOS' && '--ignore=tests/unit/classifier/test_against_bash.py' || '' }}
        run: .venv/bin/pytest -q -n auto --dist worksteal -m "not long" ${LEFT_OUT:+"$LEFT_OUT"}
      - name: Run the longer tests that use no outside program
        run: >-
          .venv/bin/pytest -q -n auto --dist loadfile
          tests/integration/test_expose.py
          tests/integration/test_leaving.py
          tests/integration/test_runs.py
          tests/integration/test_step_up.py
          tests/integration/test_stopping.py
