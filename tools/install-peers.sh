#!/usr/bin/env bash
# Installs the tools that `just bench` compares with, apart from Pagr, into the ignored .agents/peers.
set -euo pipefail
cd "$(dirname "$0")/.."

python3 -m venv .agents/peers/py
.agents/peers/py/bin/pip install -q nah==0.11.0 eventsourcing==9.5.6
npm install --prefix .agents/peers --no-package-lock --no-audit --no-fund --ignore-scripts \
  --save-exact cc-safety-net@2.4.5
