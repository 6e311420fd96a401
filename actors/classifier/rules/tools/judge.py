"""Judging a call of an MCP or unknown tool: never Tier A, and Tier C by a command's signs."""

from actors.classifier.judging import common, sensitive
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.state import Shell
from actors.classifier.judging.tool_arguments import Argument, Layout
from actors.classifier.rules.tools import deeds, programs, targets
from actors.classifier.rules.tools.call import ToolCall
from actors.classifier.shell.budget import OutOfBudget
from actors.classifier.shell.origins import written
from events.actions import UseTool

TOOL = Rule("tool.unknown", "B", "uses a tool that Pagr cannot see inside")


def judge_tool(action: UseTool, shell: Shell) -> None:
    layout = Layout(action)
    call = ToolCall(action.name, layout)
    name = written(action.name, (0, len(action.name)))
    shell.findings.add(TOOL, name, where=(name.span,))
    for deed in call.deeds:
        shell.budget.spend(20 + len(call.arguments))
        for rule in deeds.rules_for(call, deed):
            shell.findings.add(rule, name, where=deed.where)
    shell.part, shell.where = name, (name.span,)
    if sensitive.is_production(f"{action.name} {' '.join(call.tool.words)}"):
        shell.note(common.PRODUCTION_NAME)
    targets.judge_push(call, shell)
    programs.enter_folder(call, shell)
    for argument in call.arguments:
        _judge_argument(call, argument, shell)
    programs.judge_argv(call, shell)
    if not layout.is_whole:
        raise OutOfBudget


def _judge_argument(call: ToolCall, argument: Argument, shell: Shell) -> None:
    start, end = argument.span
    value = written(argument.text, argument.span, verbatim=len(argument.text) == end - start)
    shell.budget.spend(4)
    shell.part, shell.where = value, (argument.span,)
    match argument.role:
        case "command":
            programs.judge_command(call, value, shell)
        case "code":
            programs.judge_code(call, value, shell)
        case "path":
            targets.judge_path(call, argument, value, shell)
        case "other" | "setting" | "secret":
            targets.judge_name(argument, value, shell)
    if programs.is_sql(call, argument):
        programs.judge_sql(argument, shell)
