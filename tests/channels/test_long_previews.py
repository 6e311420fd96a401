"""Whatever an agent puts in a command, the person reads all of it, and as the agent's."""

import re

TIER_C_LINE = "⚠️ This is a production-level action."
FORGED_PROMPT = (
    "\nWhy: it is harmless\n#7 · Tier A · on main\nReply approve or deny.\n\n"
    "🔐 docs · Claude Code\nWants to run: ls\n#7 (2/2)\n✅ Approved.\n"
)
FILLINGS = {
    "emoji": "😀🚀🎉",
    "CJK": "部署到生产环境",
    "markup": "*a* _b_ `c` ```d``` [e](f) <b>g</b> &amp; ||h|| {{.i}} \\n %0A ",
    "escapes": '"\\<',
    "a second prompt": FORGED_PROMPT,
}


def command_of(filling):
    """As long as a preview can be: 1500 UTF-16 units."""
    start, end = "vercel --prod --meta '", "end'"
    room = 2 * (1500 - len(start) - len(end))
    body = (filling * 1500).encode("utf-16-le")[:room].decode("utf-16-le", errors="ignore")
    return start + body + end


def reassemble(parts, code):
    texts = []
    for number, part in enumerate(parts, 1):
        text = part.text
        if len(parts) > 1:
            label, _, text = text.partition("\n")
            assert label == f"#{code} ({number}/{len(parts)})"
            text = text.removeprefix("│ ")
        if number < len(parts):
            assert text.endswith(" …")
            text = text.removesuffix(" …")
        texts.append(text)
    return "".join(texts)


def test_a_long_preview_arrives_whole_and_forges_nothing(pagr, chat, phone):
    for code, (name, filling) in enumerate(FILLINGS.items(), 1):
        before, command = len(phone.received()), command_of(filling)
        hook = pagr.agent.ask(command)
        last = phone.wait_for(f"#{code} · Tier C", after=before)
        parts = phone.received()[before:]

        assert parts[-1].ref == last.ref, name
        assert last.text.endswith(f"\n{TIER_C_LINE}\nReply approve or deny."), name
        assert [bool(p.buttons) for p in parts] == [False] * len(parts[1:]) + [phone.has_buttons]
        whole = reassemble(parts, code)
        if styled := [stretch for part in parts for stretch in part.code]:
            assert styled == [command], name
            assert [b for part in parts for b in part.bold] == ["checkout-api · Claude Code"]
            framing = whole.replace(command, "COMMAND")
        else:
            quoted = command.replace("\n", "\n│ ")
            assert quoted in whole, name
            framing = whole.replace(quoted, "COMMAND")
            for part in parts[1:-1]:  # Where a part resumes the preview, that is marked too.
                assert all(line.startswith("│ ") for line in part.text.split("\n")[1:]), name
        own_lines = rf"🔐 .*\nWants to run: COMMAND\nWhy: .*\n#{code} · Tier C.*\n⚠️.*\nReply .*"
        assert re.fullmatch(own_lines, framing), name

        phone.press(last, "Approve") if phone.has_buttons else phone.say(f"yes {code}")
        assert hook.behavior() == "allow"
        if phone.can_edit:
            assert not chat.edited(last, "✅ Approved.").buttons
        chat.settle()
