#!/usr/bin/env bash
# Installs the pinned axe-core that the accessibility tests run, into the ignored folder .agents/axe.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p .agents/axe
npm install --prefix .agents/axe --no-package-lock --no-audit --no-fund --save-exact axe-core@4.14.1
