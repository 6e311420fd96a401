#!/usr/bin/env bash
# Installs the pinned ntfy server that the channel tests run, into the ignored folder .agents/ntfy.
set -euo pipefail
cd "$(dirname "$0")/.."

version=2.21.0
if compgen -G ".agents/ntfy/conda-meta/ntfy-$version-*.json" >/dev/null; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "micromamba is needed to install ntfy from conda-forge." >&2
  exit 1
fi
micromamba create -q -y -p "$PWD/.agents/ntfy" -c conda-forge "ntfy=$version"
