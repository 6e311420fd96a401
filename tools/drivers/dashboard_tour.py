"""Every page of a real dashboard, empty and then busy, for whoever wants to look at each."""

import re
from collections.abc import Iterator

from playwright.sync_api import Page

from events.standing import WrittenRule
from pagr.services import calls
from pagr.state.rule_file import RuleFile
from tools.drivers.hook_runner import bash
from tools.drivers.running_pagr import RunningPagr
from tools.fakes.fake_telegram import FakeTelegram

_TABS = ("", "history", "stats", "rules", "runs", "projects", "devices", "channels", "settings")
_PASSWORD = "a made-up password"
_QUESTION = {
    "question": "Which database should the refunds go in?",
    "header": "Storage",
    "options": [{"label": "Postgres", "description": "Already in use"}, {"label": "SQLite"}],
}
_PLAN = "# Add refunds\n\n1. Add a **refunds** table in `db/schema.sql`.\n2. Test it.\n"


def tour(page: Page, pagr: RunningPagr, telegram: FakeTelegram) -> Iterator[str]:
    """Yields a name each time that `page` shows something new. `claude` must be the stand-in."""
    page.goto(pagr.sign_in_link())
    base = page.url

    def visit(name: str, path: str) -> str:
        page.goto(base + path)
        page.wait_for_selector("body.scripted")
        return name

    for tab in _TABS:
        yield visit(f"empty-{tab or 'pending'}", tab)
    _fill(pagr, telegram)
    for tab in _TABS:
        yield visit(tab or "pending", tab)
    waiting, ended = pagr.pending(6)[0], pagr.scratch.json_lines("replay")[0]
    yield visit("request-open", f"requests/{waiting['approvalId']}")
    yield visit("request-ended", f"requests/{ended['approvalId']}")
    yield visit("run", f"runs/{pagr.events('run.ended')[0]['sessionId']}")
    yield visit("confirm", "confirm")
    page.get_by_label("Password").fill("not the password")
    page.get_by_role("button", name="Confirm").click()
    page.wait_for_selector(".refusal")
    yield "refused"
    yield visit("not-found", "nowhere")

    page.context.clear_cookies()
    yield visit("sign-in", "sign-in")
    telegram.say("approve 3")
    link = re.findall(r"approve/\S+", telegram.wait_for("signed link")["text"])[0]
    yield visit("step-up-confirm", link)
    page.get_by_label("Password").fill(_PASSWORD)
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("button", name="Allow").wait_for()
    yield visit("step-up-allow", link)


def _fill(pagr: RunningPagr, telegram: FakeTelegram) -> None:
    pagr.link(telegram)
    pagr.scratch.pagr("password", "--stdin", stdin=_PASSWORD)
    pagr.set("high-risk-by-text", "off")
    pagr.set("send-questions", "on")
    pagr.scratch.pagr("project", "add", pagr.scratch.repository("storefront"), "--alias", "shop")
    rules = [WrittenRule("allow", "uv run pytest"), WrittenRule("deny", "npm publish")]
    RuleFile(pagr.home).edit(rules, [])
    calls.RULES_IN_FORCE(pagr.home)
    for command, reply in (("npm run db:migrate", "yes"), ("npm install left-pad", "no")):
        hook = pagr.agent.ask(command)
        telegram.say(reply, reply_to=telegram.wait_for(command)["message_id"])
        hook.output()
    pagr.agent.event("PostToolUse", **bash("npm run db:migrate")).output()
    for command in ("pnpm build && vercel --prod", "pnpm add zod"):
        pagr.agent.ask(command)
        telegram.wait_for(command)
    pagr.agent.ask("pnpm test")
    for tool, given in (
        ("AskUserQuestion", {"questions": [_QUESTION]}),
        ("ExitPlanMode", {"plan": _PLAN}),
    ):
        pagr.agent.event("PermissionRequest", tool_name=tool, tool_input=given)
    telegram.say("start claude on storefront: say The refund test passes. Shall I open a PR?")
    telegram.wait_for("finished")
    telegram.say("start claude on checkout-api: ask npm install stripe")
    telegram.wait_for("Wants to run: npm install stripe")
