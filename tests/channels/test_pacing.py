"""A burst stays within the service's rate limit."""

import re

from tools.drivers.scratch import wait_until

BURST = 7


def test_a_burst_is_paced_and_tier_c_goes_first(pagr, open_chat, kind):
    # One a second is the default on the others. test_ntfy.py covers ntfy's own.
    chat = open_chat(kind).link(["--per-second", "1"] if kind == "ntfy" else [])
    phone = chat.phone
    phone.limit_rate(1)
    pagr.set("text-delay", "200")
    pagr.agent.entrypoint = "cli"
    commands = [f"pnpm add package-{number}" for number in range(BURST - 1)]
    for command in commands:
        pagr.agent.ask(command)
    pagr.pending(BURST - 1)
    pagr.agent.ask("vercel --prod")
    pagr.pending(BURST)
    wait_until(lambda: f"{BURST} not" in chat.exchange("status", "texted").text, "all to be known")

    chat.exchange("yes 1", "Nothing was done")  # Its preview has not been sent.
    phone.say("away")

    def prompts():
        found = (re.search("Wants to run: (.*)", message.text) for message in phone.received())
        return [match[1] for match in found if match]

    wait_until(lambda: len(prompts()) >= BURST, "every prompt")
    assert prompts()[0] == "vercel --prod"
    assert sorted(prompts()[1:]) == commands
    assert len(pagr.pending(BURST)) == BURST
    times = [exchange.at for exchange in chat.proxy.exchanges if exchange.traffic == "prompt"]
    assert times[-1] - times[0] > BURST - 2  # A second of slack, for a late first request.
    assert 429 not in {exchange.status for exchange in chat.proxy.exchanges}
