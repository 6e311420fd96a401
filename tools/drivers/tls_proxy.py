"""Real nginx on loopback, with the manual's own configuration and a throwaway authority."""

import datetime
import re
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from wsproto.frame_protocol import FrameProtocol

from tools.drivers.scratch import wait_until

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")

_MANUAL = Path(__file__).parents[2] / "docs/self-hosting.md"
_FRAME = """\
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
uwsgi_temp_path tmp; scgi_temp_path tmp;
{manual}
}}
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class TlsProxy:
    def __init__(self, folder: Path, upstream_port: int, host: str = "localhost") -> None:
        folder.mkdir()
        self.port = free_port()
        self.url = f"https://{host}:{self.port}"
        self.ca_file = folder / "ca.pem"
        self._folder = folder
        write_certificates(folder, host)
        self.trust = ssl.create_default_context(cafile=self.ca_file)
        (block,) = re.findall(r"```nginx\n(.*?)```", _MANUAL.read_text(), re.DOTALL)
        for printed, ours in {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/letsencrypt/live/pagr.example.com": str(folder),
            "pagr.example.com": host,
            "127.0.0.1:7247": f"127.0.0.1:{upstream_port}",
        }.items():
            if printed not in block:
                raise ValueError(f"the manual no longer says {printed}")
            block = block.replace(printed, ours)
        (folder / "nginx.conf").write_text(_FRAME.format(manual=block))

    def __enter__(self) -> Self:
        options = ["-p", str(self._folder), "-c", "nginx.conf", "-e", "error.log"]
        self._nginx = subprocess.Popen([NGINX or "nginx", *options], env={})
        wait_until(self._is_listening, "nginx to listen")
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._nginx.terminate()
        self._nginx.wait()

    def _is_listening(self) -> bool:
        if self._nginx.poll() is not None:
            raise RuntimeError((self._folder / "error.log").read_text())
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Tap:
    """A relay between proxy and gateway that keeps every byte, to show what a gateway is told."""

    def __init__(self, upstream_port: int) -> None:
        self._upstream = ("127.0.0.1", upstream_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._exchanges: list[tuple[bytearray, bytearray]] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def links(self) -> list[str]:
        """For each WebSocket, the text of its frames in both directions, unmasked."""
        return [
            _frame_text(asked, client=False) + _frame_text(answered, client=True)
            for asked, answered in self._exchanges
            if answered.startswith(b"HTTP/1.1 101")
        ]

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                threading.Thread(target=self._relay, args=[near], daemon=True).start()

    def _relay(self, near: socket.socket) -> None:
        with suppress(OSError), near, socket.create_connection(self._upstream) as far:
            asked, answered = bytearray(), bytearray()
            self._exchanges.append((asked, answered))
            back = threading.Thread(target=_pump, args=[far, near, answered], daemon=True)
            back.start()
            _pump(near, far, asked)
            back.join()


def _pump(source: socket.socket, sink: socket.socket, kept: bytearray) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            kept += data
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _frame_text(stream: bytearray, client: bool) -> str:
    reader = FrameProtocol(client=client, extensions=[])
    reader.receive_bytes(bytes(stream).partition(b"\r\n\r\n")[2])
    return "".join(f.payload for f in reader.received_frames() if isinstance(f.payload, str))


def write_certificates(folder: Path, *hosts: str) -> None:
    """A new authority's ca.pem, and for `hosts` its fullchain.pem and privkey.pem."""
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    now, day, pem = (
        datetime.datetime.now(datetime.UTC),
        datetime.timedelta(1),
        serialization.Encoding.PEM,
    )

    def issue(name: str, holder: ec.EllipticCurvePrivateKey, use: x509.ExtensionType) -> bytes:
        public, is_ca = holder.public_key(), holder is ca_key
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key())
        return (
            x509.CertificateBuilder()
            .subject_name(x509.Name.from_rfc4514_string(f"CN={name}"))
            .issuer_name(x509.Name.from_rfc4514_string("CN=Test authority"))
            .public_key(public)
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - day)
            .not_valid_after(now + day)
            .add_extension(x509.BasicConstraints(is_ca, None), critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
            .add_extension(issuer, critical=False)
            .add_extension(use, critical=is_ca)
            .sign(ca_key, hashes.SHA256())
            .public_bytes(pem)
        )

    signs_certificates = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    (folder / "ca.pem").write_bytes(issue("Test authority", ca_key, signs_certificates))
    names = x509.SubjectAlternativeName([x509.DNSName(host) for host in hosts])
    (folder / "fullchain.pem").write_bytes(issue(hosts[0], key, names))
    (folder / "privkey.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
