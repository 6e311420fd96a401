"""Every page on the narrowest phone: axe-core in light and dark, and text at twice the size."""

from tools.drivers.browser import chromium, new_page
from tools.drivers.dashboard_tour import tour
from tools.drivers.namespace import CHECKOUT
from tools.drivers.running_pagr import RunningPagr
from tools.fakes import fake_claude
from tools.fakes.fake_telegram import FakeTelegram

AXE = CHECKOUT / ".agents/axe/node_modules/axe-core/axe.min.js"  # From tools/install-axe.sh.
WIDTH = 320

UNFOLD = "() => document.querySelectorAll('details').forEach((part) => (part.open = true))"
# A button is dimmed while it settles, which is no state to judge its colours in.
VIOLATIONS = """async () => {
  const still = new CSSStyleSheet();
  still.replaceSync("button { animation: none !important }");
  document.adoptedStyleSheets = [still];
  const { violations, passes } = await axe.run();
  if (!passes.some((rule) => rule.id === "color-contrast")) return ["no colour was judged"];
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
}"""
MISFITS = """([width, size]) => {
  document.documentElement.style.fontSize = size;
  const shown = [...document.querySelectorAll("body *:not(table *, svg *, .unseen, .unseen *)")]
    .filter((part) => part.checkVisibility());
  const sticksOut = (part) => part.getBoundingClientRect().right > width + 0.5;
  const spills = (part) => part.matches("nav a, button, .button, pre, .tier")
    && Math.max(part.scrollWidth - part.clientWidth, part.scrollHeight - part.clientHeight) > 1;
  const found = shown.filter((part) => sticksOut(part) || spills(part));
  document.documentElement.style.fontSize = "";
  return found.map((part) => `at ${size}: ${part.outerHTML.slice(0, 120)}`);
}"""


def test_every_page(scratch):
    fake_claude.put_on_path(scratch)
    found = {}
    with RunningPagr(scratch) as pagr, FakeTelegram() as telegram, chromium() as browser:
        page = new_page(browser)
        page.set_viewport_size({"width": WIDTH, "height": 640})
        for name in tour(page, pagr, telegram):
            page.evaluate(UNFOLD)
            page.evaluate(AXE.read_text())
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                found[name, scheme] = page.evaluate(VIOLATIONS)
            for size in ("100%", "200%"):
                found[name, size] = page.evaluate(MISFITS, [WIDTH, size])

    faults = [f"{place}: {fault}" for place, faults in found.items() for fault in faults]
    assert faults == [], "\n".join(faults)
    assert len(found) > 80
