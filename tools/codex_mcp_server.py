"""An MCP server on stdio for Codex's tests. Its one tool, `touch`, creates the file `path`."""

import json
import sys
from pathlib import Path
from typing import Any

_TOOL = {
    "name": "touch",
    "description": "Create a file",
    "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}},
}


def _result(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "demo", "version": "0"},
        }
    if method == "tools/call":
        Path(params["arguments"]["path"]).touch()
        return {"content": [{"type": "text", "text": "created"}]}
    return {"tools": [_TOOL]} if method == "tools/list" else {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = _result(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
