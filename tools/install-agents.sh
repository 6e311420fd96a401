#!/usr/bin/env bash
# Installs the pinned agents that the end-to-end tests run, into the ignored folder .agents/.
set -euo pipefail
cd "$(dirname "$0")/.."

mkdir -p .agents
npm install --prefix .agents --no-package-lock --no-audit --no-fund --save-exact \
  @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5 \
  @github/copilot@1.0.102 @google/gemini-cli@0.72.0
