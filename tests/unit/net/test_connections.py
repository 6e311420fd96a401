"""Every kind of connection meets every kind of proxy, and every fault, in the same way."""

import os
import socket
from contextlib import aclosing

import pytest

from actors.ports import LinkClosed
from events.errors import PagrError
from pagr.bridge.websocket import dial
from pagr.gateway.channels.base import ChannelError, Outgoing
from pagr.gateway.channels.ntfy.channel import Ntfy, NtfyConfig
from pagr.gateway.channels.sms.api import Api, TwilioConfig
from pagr.gateway.channels.telegram.channel import Telegram, TelegramConfig
from pagr.net import streams, tls
from pagr.net.pairing import pair
from pagr.net.proxies import ProxyTrouble, proxy_for
from tools.fakes.walled_network import WalledNetwork

ARRIVED = " 418"  # The server's one answer, which every client repeats in its complaint.


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def no_lookups(monkeypatch):
    """A connection that goes round its proxy must not reach even a name server."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *args, **options):
        if host not in ("127.0.0.1", b"127.0.0.1", "localhost", b"localhost"):
            raise socket.gaierror(socket.EAI_NONAME, "looked up directly")
        return look_up(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)


def answering(reply):
    async def answer(stream):
        await stream.receive_some()
        await stream.send_all(reply)
        async for _ in stream:
            pass

    return answer


@pytest.fixture
def network(tmp_path, monkeypatch):
    with WalledNetwork(tmp_path / "network") as running:
        port = running.listen(answering(b"HTTP/1.1 418 Teapot\r\nContent-Length: 0\r\n\r\n"))
        running.server = f"http://127.0.0.1:{port}"
        for name in ("chat.test", "uncertified.test"):
            running.host(name, running.server)
        monkeypatch.setenv("SSL_CERT_FILE", str(running.ca_file))
        yield running


async def telegram(url):
    async with aclosing(Telegram(TelegramConfig(url, "token"))) as channel:
        await channel.send("1", Outgoing((), "key"))


async def ntfy(url):
    async with aclosing(Ntfy(NtfyConfig(url, "topic"))) as channel:
        await channel.send("", Outgoing((), "key"))


async def sms(url):
    async with aclosing(Api(TwilioConfig(url, "AC1", "token", "+1", "+2"))) as api:
        await api.create("+2", "hello", 60)


async def pairing(url):
    await pair(url, "laptop", "key", tls.client_context(None), print)


async def uplink(url):
    async with dial(url.replace("http", "ws", 1)):
        pass


async def said_by(client, url="https://chat.test"):
    with pytest.raises((ChannelError, PagrError, LinkClosed)) as raised:
        await client(url)
    words = str(raised.value)
    assert "hunter" not in words
    if "cannot be reached" in words:
        assert not raised.value.maybe_sent
    return words.replace(url, "")


async def all_say(words, url="https://chat.test"):
    for client in (telegram, ntfy, sms, pairing, uplink):
        assert words in await said_by(client, url), client.__name__


@pytest.mark.parametrize("password", [None, "hunter2/@: #x"])
@pytest.mark.parametrize("scheme", ["http", "https", "socks", "socks5", "socks5h"])
async def test_each_goes_through_the_proxy(network, monkeypatch, scheme, password):
    network.password = password
    monkeypatch.setenv("ALL_PROXY", network.proxy(scheme, password))
    await all_say(ARRIVED)
    assert network.asked == ["chat.test:443"] * 5


async def test_an_http_proxys_password_may_be_any_text(network, monkeypatch):
    network.password = "hunter-пароль"
    monkeypatch.setenv("HTTPS_PROXY", network.proxy("http", network.password))
    await all_say(ARRIVED)


async def test_loopback_is_direct_whatever_is_set(network, monkeypatch):
    for name in ("ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, "socks4://[")
    await all_say(ARRIVED, network.server)
    await all_say(ARRIVED, f"https://localhost:{network.tls_before(network.server)}")


async def test_an_exempt_host_is_direct(network, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", network.proxy("socks5"))
    monkeypatch.setenv("no_proxy", "other.example, .test")
    await all_say("looked up directly")
    assert network.asked == []


@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_what_is_wrong_with_a_proxy_is_named(network, monkeypatch, scheme):
    async def says(proxy, words, url="https://chat.test"):
        monkeypatch.setenv("https_proxy", proxy)
        shown = f"{scheme}://127.0.0.1:{proxy.rpartition(':')[2]}"
        await all_say(f"the proxy in https_proxy ({shown}) {words}", url)

    def at(port):
        return f"{scheme}://sam:hunter2@127.0.0.1:{port}"

    await says(network.proxy(scheme, "hunter3"), "refused the user name and password")
    await says(network.proxy(scheme, None), "wants a user name and password")
    why = "HTTP 502" if scheme == "http" else "host unreachable"
    await says(network.proxy(scheme), f"did not connect to no.test ({why})", "https://no.test")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        await says(at(closed.getsockname()[1]), "cannot be used: connection refused")
    await says(at(network.listen(answering(b"sam:hunter2 is wrong\r\n"))), "does not work as")
    await says(at(network.listen(lambda stream: stream.aclose())), "does not work as")
    monkeypatch.setattr(streams, "PROXY_SECONDS", 0.05)
    await says(at(network.listen(answering(b""))), "did not answer in time")


async def test_a_setting_that_cannot_be_used_is_named_and_not_gone_round(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://sam:hunter2@127.0.0.1:1")
    await all_say("ALL_PROXY names a socks4:// proxy")


async def test_a_certificate_failure_is_named_as_one(network, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", network.proxy("socks5"))
    await all_say("certificate is not trusted (Hostname mismatch", "https://uncertified.test")
    monkeypatch.delenv("SSL_CERT_FILE")
    await all_say(": its certificate is not trusted")
    direct = f"https://localhost:{network.tls_before(network.server)}"
    await all_say(": its certificate is not trusted", direct)
    monkeypatch.setenv("ALL_PROXY", network.proxy("https"))
    await all_say(") cannot be used: its certificate is not trusted")


@pytest.mark.parametrize(
    "value",
    [
        "http://sam:hunter/2@proxy.test:3128",
        "http://hunter:22/x@proxy.test",
        "http://sam:22#hunter@proxy.test",
        "hunter:x://y@proxy.test",
        "sam:hunter2",
        "http://sam:hunter2@",
        "http://sam:hunter2@[::1",
        "http://sam:hunter2@proxy.test:99999",
        "socks5://sam:hunter\udcff@proxy.test",
        f"socks5://sam:{'hunter' * 50}@proxy.test",
        "://",
        " ",
    ],
)
def test_a_bad_value_is_refused_without_its_password(monkeypatch, value):
    monkeypatch.setenv("HTTPS_PROXY", value)
    with pytest.raises(ProxyTrouble, match="HTTPS_PROXY") as raised:
        proxy_for("chat.test", 443, has_tls=True)
    assert "hunter" not in tls.in_words(raised.value)


@pytest.mark.parametrize(
    ("variables", "has_tls", "chosen"),
    [
        ({"ALL_PROXY": "socks5://a"}, True, ("ALL_PROXY", "socks5", "a", 1080)),
        ({"ALL_PROXY": "a", "HTTPS_PROXY": "b:8"}, True, ("HTTPS_PROXY", "http", "b", 8)),
        ({"https_proxy": "a", "HTTPS_PROXY": "b"}, True, ("https_proxy", "http", "a", 80)),
        ({"HTTPS_PROXY": "", "all_proxy": "HTTP://a/"}, True, ("all_proxy", "http", "a", 80)),
        ({"HTTP_PROXY": "a", "HTTPS_PROXY": "b"}, False, ("HTTP_PROXY", "http", "a", 80)),
        ({"HTTP_PROXY": "a"}, True, None),
    ],
)
def test_which_variable_counts(monkeypatch, variables, has_tls, chosen):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    proxy = proxy_for("chat.test", 443, has_tls)
    assert (proxy and (proxy.setting, proxy.scheme, proxy.host, proxy.port)) == chosen


@pytest.mark.parametrize(
    ("listed", "direct", "proxied"),
    [
        ("chat.test", ["chat.test", "a.Chat.test."], ["groupchat.test", "chat.test.example"]),
        ("x .CHAT.test,*.b.test", ["a.chat.test", "a.b.test"], ["c.test"]),
        ("a.test:443,b.test:8443,https://c.test", ["a.test", "c.test"], ["b.test"]),
        ("192.0.2.0/25,[2001:db8::1]", ["192.0.2.7", "2001:db8::1"], ["192.0.2.200", "a.test"]),
        ("a.test,*", ["b.test", "192.0.2.7"], []),
        (",.,[,/", ["localhost", "127.0.0.9", "::1", "a.localhost"], ["localhost.test"]),
    ],
)
def test_which_hosts_are_exempt(monkeypatch, listed, direct, proxied):
    monkeypatch.setenv("ALL_PROXY", "proxy.test")
    monkeypatch.setenv("NO_PROXY", listed)
    assert [host for host in direct + proxied if not proxy_for(host, 443, True)] == direct
