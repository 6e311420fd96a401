#!/usr/bin/env bash
# Installs the pinned checker of .github/workflows, into the ignored folder .agents/actionlint.
exec bash "$(dirname "$0")/install-from-conda.sh" actionlint 1.7.12
