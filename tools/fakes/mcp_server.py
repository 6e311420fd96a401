"""An MCP server on stdio, run as a script. It works in its current folder.

`touch` creates the file `path`. `execute_sql` runs nothing, and adds `sql` to `received.sql`.
"""

import json
import sys
from pathlib import Path
from typing import Any


def _touch(path: str) -> None:
    Path(path).touch()


def _execute_sql(sql: str) -> None:
    with Path("received.sql").open("a") as received:
        print(sql, file=received)


_TOOLS = {"touch": (_touch, "path"), "execute_sql": (_execute_sql, "sql")}


def _listed(name: str, argument: str) -> dict[str, Any]:
    schema = {"type": "object", "properties": {argument: {"type": "string"}}}
    return {"name": name, "description": name.replace("_", " "), "inputSchema": schema}


def _result(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "demo", "version": "0"},
        }
    if method == "tools/call":
        tool, argument = _TOOLS[params["name"]]
        tool(params["arguments"][argument])
        return {"content": [{"type": "text", "text": "done"}]}
    if method == "tools/list":
        return {"tools": [_listed(name, argument) for name, (_, argument) in _TOOLS.items()]}
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = _result(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
