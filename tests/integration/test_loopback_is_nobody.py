"""Behind a proxy every peer is on loopback, so where a request seems to come from earns nothing."""

import itertools
import re
from pathlib import Path
from urllib.parse import urlsplit

import httpx

import pagr.gateway as gateway_package
from tools.drivers.dashboard_client import Dashboard

PUBLIC = "laptop.tail1234.ts.net"
PASSWORD = "correct horse"
SOURCES = [path.read_text() for path in Path(gateway_package.__file__).parent.rglob("*.py")]


def claims(peer):
    return {
        "X-Forwarded-For": peer,
        "X-Real-IP": peer,
        "X-Forwarded-Host": "localhost",
        "X-Forwarded-Proto": "https",
        "Forwarded": f"for={peer};host=localhost",
        "Tailscale-User-Login": "owner@example.com",
        "Sec-Fetch-Site": "same-origin",
    }


def test_the_gateway_reads_neither_the_peer_nor_what_a_proxy_says_of_it():
    reads = re.compile(
        r"""(request|socket)\.client\b|(scope\[|scope\.get\()"client"|getpeername|ProxyFix"""
        r"""|x-forwarded|x-real-ip|"forwarded"|tailscale-user""",
        re.IGNORECASE,
    )
    assert [found[0] for source in SOURCES for found in reads.finditer(source)] == []


def test_no_host_or_header_opens_a_page_or_earns_more_guesses(pagr):
    pagr.set("public-url", f"https://{PUBLIC}")
    pagr.scratch.pagr("password", "--stdin", stdin=PASSWORD)
    hook, origin = pagr.agent.ask("pnpm add zod"), pagr.sign_in_link().partition("/sign-in")[0]
    answer = {"approval": pagr.pending()[0]["approvalId"], "decision": "allow"}
    hosts = [PUBLIC, *(f"{h}:{urlsplit(origin).port}" for h in ("localhost", "127.0.0.1", "[::1]"))]
    listed = re.findall(r'pages\.(get|post)\("([^"]+)"(.*)', "\n".join(SOURCES))
    private = {(method, path) for method, path, rest in listed if "public=True" not in rest}
    assert {("get", "/"), ("post", "/answer"), ("get", "/settings/localhost")} <= private

    stranger = Dashboard(f"{origin}/sign-in")
    ((cookie, browser),) = stranger.http.cookies.items()
    form = {"csrf": stranger.csrf}
    stranger.http.close()
    with httpx.Client(base_url=origin, trust_env=False, timeout=60) as http:

        def send(method, path, host, peer="127.0.0.1", **body):
            cookies = f"{cookie}={browser}; __Host-{cookie}={browser}"
            headers = claims(peer) | {"Host": host, "Cookie": cookies}
            return http.request(method, path, headers=headers, **body)

        for (method, path), host in itertools.product(private, hosts):
            response = send(method, path, host, data=form | answer)
            assert response.headers.get("location") == "/sign-in", (method, path, host)
        assert send("get", "/sign-in", "elsewhere.example").status_code == 421

        # Each guess claims another peer and host. Under load the minute's limit may lapse.
        guesses = (
            send("post", "/sign-in", hosts[n % 4], f"100.64.0.{n}", data=form | {"password": "no"})
            for n in range(21)
        )
        assert 429 in (response.status_code for response in guesses)
        for host in hosts:
            local = send("post", "/sign-in", host, data=form | {"password": PASSWORD})
            assert local.status_code == 429
    assert hook.is_waiting
