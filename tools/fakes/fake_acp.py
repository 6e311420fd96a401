"""A stand-in ACP agent. Its arguments are its faults, and a prompt in JSON is a list of steps.

A step is an `update` to send, or a request (`method`, `params`) to make and wait for.
Its closing words are the replies that it got. Any other prompt is repeated.
"""

import json
import sys
from pathlib import Path
from typing import Any

from tools.drivers.namespace import CHECKOUT

Json = dict[str, Any]

_NOTES = "fake-acp.jsonl"
_KINDS = ("allow_always", "allow_once", "reject_always", "reject_once")


def entry(name: str, *faults: str) -> str:
    """For `agents.toml`."""
    code = f"import sys;sys.path.insert(0,{str(CHECKOUT)!r});import {__name__} as f;f.main()"
    return f"[{name}]\ncommand = {json.dumps([sys.executable, '-I', '-c', code, *faults])}\n"


def ask(kinds: tuple[str, ...] = _KINDS, **call: object) -> Json:
    options = [{"optionId": kind, "kind": kind, "name": kind} for kind in kinds]
    params = {"sessionId": "s", "toolCall": {"toolCallId": "c", **call}, "options": options}
    return {"method": "session/request_permission", "params": params}


def update(kind: str, /, **call: object) -> Json:
    return {"update": {"sessionUpdate": kind, "toolCallId": "c", **call}}


def heard(home: Path) -> list[Json]:
    return [json.loads(line) for line in (home / _NOTES).read_text().splitlines()]


def _send(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def _receive() -> Json:
    for line in filter(str.strip, sys.stdin):
        with (Path.home() / _NOTES).open("a") as notes:
            notes.write(line)
        return dict(json.loads(line))
    sys.exit()


def _say(text: str) -> None:
    chunk = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}
    _send(method="session/update", params={"sessionId": "s", "update": chunk})


def _work(prompt: str) -> str:
    if not prompt.startswith("["):
        return prompt
    replies = []
    for number, step in enumerate(json.loads(prompt)):
        if "update" in step:
            _send(method="session/update", params={"sessionId": "s", **step})
            continue
        _send(id=number, **step)
        while (reply := _receive()).get("id") != number:
            pass
        outcome = reply.get("result", {}).get("outcome", {})
        replies.append(outcome.get("optionId") or outcome.get("outcome") or reply["error"]["code"])
    return " ".join(map(str, replies))


def main() -> None:
    faults = sys.argv[1:]
    if "banner" in faults:
        print("Welcome!\n[1, 2]\n{", flush=True)
    if "untrusted" in faults:
        sys.exit("This folder is not trusted.")
    while True:
        message = _receive()
        result: Json = {}
        match message.get("method"):
            case "initialize" if "mute" not in faults:
                can = {"loadSession": "forgetful" not in faults}
                result = {"protocolVersion": 1 + ("newer" in faults), "agentCapabilities": can}
            case "session/new" if "signed-out" in faults:
                _send(id=message["id"], error={"code": -32000, "message": "Sign in first"})
                continue
            case "session/new":
                result = {"sessionId": "s"}
            case "session/load":
                _say("Words from an earlier turn.")
            case "session/prompt":
                _say(_work(message["params"]["prompt"][0]["text"]))
                result = {"stopReason": "max_tokens" if "spent" in faults else "end_turn"}
            case _:
                continue
        _send(id=message["id"], result=result)
