"""What macOS does differently, played by stand-ins. None of this has run on a Mac."""

import errno
import fcntl
import os
import runpy
import select
import socket
import ssl
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import astuple

from events.errors import PagrError
from pagr.hook import pagr_hook
from pagr.net import proxies, tls
from pagr.state.home import Home
from pagr.system import clock, files


def failing(code):
    def call(*arguments):
        raise OSError(code, os.strerror(code))

    return call


@pytest.fixture
def plain_syncs(monkeypatch):
    synced = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(os, "fsync", synced.append)
    return synced


def test_a_full_sync_that_works_is_enough(plain_syncs, monkeypatch):
    full_syncs = []
    monkeypatch.setattr(fcntl, "fcntl", lambda *arguments: full_syncs.append(arguments))
    files.sync(7)
    assert (full_syncs, plain_syncs) == ([(7, 51)], [])


@pytest.mark.parametrize("code", [errno.ENOTSUP, errno.ENOTTY, errno.EINVAL])
def test_fsync_stands_in_for_an_unsupported_full_sync(plain_syncs, monkeypatch, code):
    monkeypatch.setattr(fcntl, "fcntl", failing(code))
    files.sync(7)
    assert plain_syncs == [7]

    monkeypatch.setattr(os, "fsync", failing(code))
    with pytest.raises(OSError):
        files.sync(7)


@pytest.mark.parametrize("code", [errno.EIO, errno.ENOSPC, errno.EDQUOT, errno.ESTALE])
def test_a_failed_full_sync_is_not_tried_again(plain_syncs, monkeypatch, code):
    monkeypatch.setattr(fcntl, "fcntl", failing(code))
    with pytest.raises(OSError) as raised:
        files.sync(7)
    assert (raised.value.errno, plain_syncs) == (code, [])


def test_a_folder_may_have_no_sync_but_not_a_failed_one(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.EINVAL))
    files.sync_folder(tmp_path)

    monkeypatch.setattr(os, "fsync", failing(errno.EIO))
    with pytest.raises(OSError):
        files.sync_folder(tmp_path)


def test_the_hook_sleeps_and_is_answered_with_an_output_that_cannot_be_polled(
    tmp_path, monkeypatch
):
    real_poll, polls, printed = select.poll, [], []

    class MacPoll:
        """It reports POLLNVAL at once for the output, as macOS does for /dev/null."""

        def __init__(self):
            self._watched = {}
            self.register, self.unregister = self._watched.__setitem__, self._watched.pop

        def poll(self, milliseconds):
            polls.append(milliseconds)
            real = real_poll()
            for fd in self._watched.keys() - {1}:
                real.register(fd, self._watched[fd])
            if 1 in self._watched:
                return [(1, select.POLLNVAL), *real.poll(0)]
            return real.poll(milliseconds)

    monkeypatch.setattr(select, "poll", MacPoll)
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as listening, ThreadPoolExecutor() as pool:
        listening.bind("bridge.sock")
        listening.listen()
        asking = pool.submit(pagr_hook.exchange, "bridge.sock", "script", b"{}", printed.append)
        with listening.accept()[0] as bridge:
            bridge.sendall(b"held 30\n")
            with pytest.raises(TimeoutError):
                asking.result(0.3)
            bridge.sendall(b"done 3\nyes")
            asking.result(30)

    assert printed == [b"yes"]
    assert len(polls) < 30


@pytest.fixture
def mac_clock(monkeypatch, tmp_path):
    """Makes the clock as a Mac would import it, with a `sysctl` that runs the given script."""
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.delattr(time, "CLOCK_BOOTTIME", raising=False)
    make, sysctl = runpy.run_path(clock.__file__)["SystemClock"], tmp_path / "sysctl"
    make.now.__globals__["_SYSCTL"] = str(sysctl)

    def with_sysctl(script):
        sysctl.write_text(f"#!/bin/sh\n{script}\n")
        sysctl.chmod(0o755)
        return make()

    return with_sysctl


def test_the_clock_takes_its_boot_from_sysctl_and_counts_sleep(mac_clock, monkeypatch):
    ticking = mac_clock('[ "$*" = "-n kern.bootsessionuuid" ] && echo 5D1C-77')
    monkeypatch.setattr(time, "clock_gettime_ns", {time.CLOCK_MONOTONIC: 9_000_000}.__getitem__)
    _, uptime_ms, boot = astuple(ticking.now())
    assert (uptime_ms, boot) == (9, "5D1C-77")


@pytest.mark.parametrize("script", ["echo 'Operation not permitted' >&2; exit 1", "echo"])
def test_a_sysctl_that_gives_no_boot_is_a_plain_error(mac_clock, script):
    with pytest.raises(PagrError, match="gave no answer"):
        mac_clock(script)


def test_the_hook_loads_without_linuxs_clock(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.delattr(time, "CLOCK_BOOTTIME", raising=False)
    assert runpy.run_path(pagr_hook.__file__)["_UPTIME"] == time.CLOCK_MONOTONIC


def test_a_socket_path_fits_a_macs_field():
    for length in range(70, 110):
        assert len(os.fsencode(Home(Path("/", "é" + "x" * length)).socket("gateway"))) < 104


def test_a_python_with_no_authorities_of_its_own_still_has_some(monkeypatch):
    monkeypatch.setattr(
        ssl, "create_default_context", lambda: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    )
    assert len(tls.client_context(None).get_ca_certs()) > 50


def test_the_systems_proxy_and_its_exceptions_are_followed(monkeypatch):
    monkeypatch.setattr(proxies, "getproxies", lambda: {"https": "http://proxy.test:3128"})
    monkeypatch.setattr(proxies, "proxy_bypass", lambda host: host.endswith(".local"))
    assert "proxy.test" in repr(proxies.proxy_for("chat.test", 443, True))
    assert proxies.proxy_for("printer.local", 443, True) is None
