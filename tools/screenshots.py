"""Photograph every page of a real dashboard: `python -m tools.screenshots FOLDER`."""

import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser

from tools.browser import DESKTOP, PHONE, chromium, new_page
from tools.fake_telegram import FakeTelegram
from tools.hook_runner import bash
from tools.running_pagr import RunningPagr
from tools.scratch import Scratch

_PAGES = ("", "history", "runs", "projects", "devices", "channels", "settings")
_PASSWORD = "a made-up password"


def main(folder: Path) -> None:
    with (
        tempfile.TemporaryDirectory() as home,
        RunningPagr(Scratch(Path(home).resolve())) as pagr,
        FakeTelegram() as telegram,
        chromium() as browser,
    ):
        _photograph(browser, pagr, folder, "empty")
        _fill(pagr, telegram)
        _photograph(browser, pagr, folder, "busy")
        telegram.say("approve 3")
        link = telegram.wait_for("signed link")["text"].split("soon): ")[1].split()[0]
        page = new_page(browser)
        page.goto(link)
        page.screenshot(path=folder / "step-up-confirm.png")
        page.get_by_label("Password").fill(_PASSWORD)
        page.get_by_role("button", name="Confirm").click()
        page.get_by_role("button", name="Allow").wait_for()
        page.screenshot(path=folder / "step-up-allow.png")
        for name, path in (("sign-in", "/sign-in"), ("dead-link", "/approve/0")):
            page.goto(link.partition("/approve")[0] + path)
            page.screenshot(path=folder / f"{name}.png")


def _fill(pagr: RunningPagr, telegram: FakeTelegram) -> None:
    pagr.link(telegram)
    pagr.scratch.pagr("password", "--stdin", stdin=_PASSWORD)
    pagr.set("high-risk-by-text", "off")
    pagr.scratch.pagr("project", "add", pagr.scratch.repository("storefront"), "--alias", "shop")
    for command, reply in (("npm run db:migrate", "yes"), ("npm install left-pad", "no")):
        hook = pagr.agent.ask(command)
        telegram.wait_for(command)
        telegram.say(reply)
        hook.output()
    pagr.agent.event("PostToolUse", **bash("npm run db:migrate")).output()
    waiting = ("pnpm build && vercel --prod", "pnpm add zod", "pnpm test")
    for count, command in enumerate(waiting, 1):
        pagr.agent.ask(command)
        pagr.pending(count)
    telegram.wait_for("pnpm add zod")
    time.sleep(8)  # Until the two that have ended leave the list.


def _photograph(browser: Browser, pagr: RunningPagr, folder: Path, state: str) -> None:
    for look, size, dark in (
        ("phone", PHONE, False),
        ("dark", PHONE, True),
        ("wide", DESKTOP, False),
    ):
        page = new_page(browser, size, dark)
        page.goto(pagr.sign_in_link())
        base = page.url
        for name in _PAGES:
            page.goto(base + name)
            page.wait_for_timeout(900)
            page.screenshot(path=folder / f"{state}-{look}-{name or 'pending'}.png")
        page.context.close()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
