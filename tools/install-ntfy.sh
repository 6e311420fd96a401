#!/usr/bin/env bash
# Installs the pinned ntfy server that the channel tests run, into the ignored folder .agents/ntfy.
exec bash "$(dirname "$0")/install-from-conda.sh" ntfy 2.21.0
