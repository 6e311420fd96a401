"""An agent that Pagr has never heard of, with its own input, answers, variable and run protocol.

Its hook takes `{"chat": ..., "run": COMMAND}`, and perhaps `"options"`. It prints "yes" or the
option that allowed it, or "no" and the reason.
A started run repeats its instruction. Told "ask COMMAND", it asks and says what it was answered.
"""

import json
import subprocess
import sys

from actors.transport.port import TurnEnd
from events.actions import RunCommand
from events.base import Value
from events.messages import Ask, Asker
from events.options import YES_OR_NO, Options
from pagr.agents import inputs
from pagr.agents.installation import PERMISSION_TIMEOUT_SECONDS, Installation
from pagr.agents.runs.driving import drive
from pagr.agents.spec import AgentSpec
from pagr.services.diagnosis import ok

_PROGRAM = """
told = input()
if told.startswith("ask "):
    print(told, flush=True)
    told = input()
print("said", told, flush=True)
"""

INSTALLATION = Installation(
    name="toy",
    title="Toy Agent",
    folder_variable="TOY_HOME",
    usual_folder="~/.toy",
    file_name="hooks.json",
    timeouts={"MayI": PERMISSION_TIMEOUT_SECONDS},
    asking_event="MayI",
    variables=("TOY_PROJECT",),
)


class _Input(Value, frozen=True):
    chat: str
    run: str
    options: Options = YES_OR_NO


def _spell(answer):
    words = (answer.option or "yes") if answer.decision == "allow" else f"no: {answer.message}"
    return words.encode()


def _adapter(context):
    waiters = context.port.waiters

    async def serve(hook):
        asked = inputs.decode(hook.payload, _Input)
        if hook.gave_up or context.port.is_started_run("toy", asked.chat):
            await hook.finish()
            return
        digest = inputs.input_hash(context.input_key, asked)
        session_id = inputs.session_id("toy", asked.chat)
        asker = Asker("toy", session_id, hook.nonce, digest, "none", options=asked.options)
        folder = hook.env.get("TOY_PROJECT", "")
        waiter = await waiters.ask(
            Ask(asker, RunCommand(asked.run), folder, folder), hook.returning
        )
        await hook.relay(
            waiters, waiter, lambda: waiters.seen_in_terminal(waiter, "unknown", "hook_dropped")
        )

    return serve


async def _work(program, turn, input_key):
    async def follow(process, requests):
        await turn.on_opened(turn, turn.conversation or turn.session_id)
        await process.send(turn.unsent.popleft().encode())
        while True:
            verb, _, words = (await process.receive()).decode().partition(" ")
            if verb == "said":
                return TurnEnd("completed", words)
            digest = inputs.input_hash(input_key, words)
            await requests.take(
                words, None, RunCommand(words), "", digest, lambda said: process.send(_spell(said))
            )

    return await drive(turn, SPEC.title, [program, "-I", "-S", "-c", _PROGRAM], {}, follow)


SPEC = AgentSpec(
    name="toy",
    title="Toy Agent",
    spoken=("toy", "toy agent"),
    installation=lambda: INSTALLATION,
    adapter=_adapter,
    spell_answer=_spell,
    driver=lambda: _work,
    program=sys.executable,
    checks=lambda: {"toy-springs": lambda machine: iter([ok("The toy is wound up.")])},
)


def ask(home, folder, command, **fields):
    """Start the command that `pagr hook install toy` writes. `answer` waits for what it prints."""
    hook = subprocess.Popen(
        ["/bin/sh", "-c", f"exec {INSTALLATION.entries(home)['MayI']['command']}"],
        cwd="/",  # So that only the toy's own variable can name the project.
        env={"TOY_PROJECT": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    with hook.stdin as stdin:
        json.dump({"chat": "chat-1", "run": command, **fields}, stdin)
    hook.stdin = None  # Or `communicate` would flush it.
    return hook


def answer(hook, patience=30):
    try:
        return hook.communicate(timeout=patience)[0]
    finally:
        hook.kill()
