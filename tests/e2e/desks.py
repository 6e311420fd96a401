"""Each real agent behind one interface, so that one suite can state what all must do."""

from tools.drivers import claude_driver, codex_driver
from tools.drivers.copilot_driver import CopilotDriver
from tools.drivers.gemini_driver import GeminiDriver
from tools.drivers.opencode_driver import OpenCodeDriver
from tools.fakes import scripted_openai
from tools.fakes.scripted_chat import call

PATIENCE = 120  # An agent can take most of a minute to start on a busy machine.
QUESTION, CHOICES = "Which database?", ("SQLite", "Postgres")
PLAN = "1. Add a cache"

_OPTIONS = [{"label": label, "description": "One way"} for label in CHOICES]
_ASKED = [{"question": QUESTION, "header": "Pick", "options": _OPTIONS}]


class Desk:
    """`tasks` maps a prompt to the commands that the model then runs, one after another."""

    LAST_STEPS = ()  # For a model that does not end by saying DONE of itself.

    def __init__(self, scratch, repo, tasks):
        script = {
            prompt: [*([self.shell(one)] for one in commands), *self.LAST_STEPS]
            for prompt, commands in tasks.items()
        }
        self.driver = self.make_driver(scratch, repo, script | self.inquiries())

    def inquiries(self):
        """The script for "ask me" and "plan it"."""
        return {}

    def get_ready(self):
        """What a person does once `pagr up` has added the hooks."""

    def open(self, prompt):
        """A terminal in which the agent asks before it runs a command."""
        return self.driver.start_terminal(prompt)

    def open_unasking(self, prompt):
        raise NotImplementedError

    def open_planning(self, prompt):
        return self.open(prompt)

    def wait_for_dialog(self, terminal):
        terminal.wait_for_dialog()

    def told(self):
        """All that the model has been shown by its tools and its user."""
        return str(self.driver.heard("tool") + self.driver.heard("user"))


class Claude(Desk):
    LAST_STEPS = (["DONE"],)
    make_driver = claude_driver.ClaudeDriver
    unavailable_reason = staticmethod(claude_driver.unavailable_reason)

    def shell(self, command):
        return {"name": "Bash", "input": {"command": command}}

    def inquiries(self):
        def step(name, **given):
            return [{"name": name, "input": given}]

        questions = [one | {"multiSelect": False} for one in _ASKED]
        return {
            "ask me": [
                step("ToolSearch", query="select:AskUserQuestion"),
                step("AskUserQuestion", questions=questions),
            ],
            "plan it": [
                step("ToolSearch", query="select:ExitPlanMode"),
                step("Write", file_path="PLAN_FILE", content=PLAN),
                step("ExitPlanMode"),
            ],
        }

    def open_unasking(self, prompt):
        return self.driver.start_terminal(prompt, "auto")

    def open_planning(self, prompt):
        return self.driver.start_terminal(prompt, "plan")

    def wait_for_dialog(self, terminal):
        terminal.wait_for("Do you want to", PATIENCE)

    def told(self):
        return str([self.driver.tool_results(), self.driver.user_texts()])


class Codex(Desk):
    unavailable_reason = staticmethod(codex_driver.unavailable_reason)
    shell = staticmethod(scripted_openai.shell)

    def make_driver(self, scratch, repo, script):
        return codex_driver.CodexDriver(scratch, [repo], script, 'model_reasoning_effort = "high"')

    def inquiries(self):
        question = scripted_openai.question("db", QUESTION, *CHOICES)
        return {
            "ask me": [[scripted_openai.ask(question)]],
            "plan it": [[scripted_openai.plan(PLAN)]],
        }

    def get_ready(self):
        self.driver.trust_hooks()
        self.driver.start_server()

    def open_planning(self, prompt):
        terminal = self.open("")
        terminal.wait_for("GPT-5.5 high", PATIENCE)
        terminal.type_line("/plan")
        terminal.wait_for("for Plan mode")
        terminal.type_line(prompt)
        return terminal

    def wait_for_dialog(self, terminal):
        terminal.wait_for(codex_driver.DIALOG, PATIENCE)

    def told(self):
        return str([request["input"] for request in self.driver.received()[-1:]])


class OpenCode(Desk):
    make_driver = OpenCodeDriver
    unavailable_reason = OpenCodeDriver.unavailable_reason
    shell = staticmethod(OpenCodeDriver.shell)

    def inquiries(self):
        return {"ask me": [[call("question", questions=_ASKED)]]}

    def open(self, prompt):
        self.driver.ask_always()
        return self.driver.start_terminal(prompt)

    def open_unasking(self, prompt):
        return self.driver.start_terminal(prompt)


class Copilot(Desk):
    make_driver = CopilotDriver
    unavailable_reason = CopilotDriver.unavailable_reason
    shell = staticmethod(CopilotDriver.shell)

    def open_unasking(self, prompt):
        return self.driver.start_terminal(prompt, "--allow-all")


class Gemini(Desk):
    make_driver = GeminiDriver
    unavailable_reason = GeminiDriver.unavailable_reason
    shell = staticmethod(GeminiDriver.shell)


DESKS = {
    "claude": Claude,
    "codex": Codex,
    "opencode": OpenCode,
    "copilot": Copilot,
    "gemini": Gemini,
}
