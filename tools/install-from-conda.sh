#!/usr/bin/env bash
# Installs one program from conda-forge into the ignored folder .agents/NAME. Arguments: NAME VERSION
set -euo pipefail
cd "$(dirname "$0")/.."

name=$1 version=$2
if compgen -G ".agents/$name/conda-meta/$name-$version-*.json" >/dev/null; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "micromamba is needed to install $name from conda-forge." >&2
  exit 1
fi
micromamba create -q -y -p "$PWD/.agents/$name" -c conda-forge "$name=$version"
