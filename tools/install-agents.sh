#!/usr/bin/env bash
# Installs the pinned agents that the end-to-end tests run, into the ignored folder .agents/.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p .agents
npm install --prefix .agents --no-package-lock --no-audit --no-fund --save-exact \
  @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3
