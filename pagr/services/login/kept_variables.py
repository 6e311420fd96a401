"""The settings from the person's shell that the login service needs, and a login lacks.

They can be secrets, so they go in a private file of Pagr's and never in the manager's.
"""

import json
import os
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Annotated

from msgspec import Meta

from pagr.state.home import Home
from pagr.system.files import read_json, replace_file

FILE_NAME = "service-environment.json"

_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_CERTIFICATES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
)
_NETWORK = (*_PROXIES, *map(str.upper, _PROXIES), *_CERTIFICATES)
_HINT = "Run `pagr daemon install`, which writes it afresh."

_Variables = dict[
    Annotated[str, Meta(pattern=r"\A[^=\x00]+\Z")], Annotated[str, Meta(pattern=r"\A[^\x00]*\Z")]
]


def from_this_shell(patterns: Iterable[str]) -> dict[str, str]:
    """The network's variables, and those whose names match `patterns`."""
    wanted = (*_NETWORK, *patterns)
    return {
        name: _from_anywhere(value) if name in _CERTIFICATES else value
        for name, value in sorted(os.environ.items())
        if value and any(fnmatchcase(name, pattern) for pattern in wanted)
    }


def lost_certificates(variables: Mapping[str, str]) -> list[str]:
    """The names of those that lead to no file."""
    paths = {name: variables[name].split(os.pathsep) for name in _CERTIFICATES if name in variables}
    return [name for name in paths if not any(map(os.path.exists, paths[name]))]


class KeptVariables:
    def __init__(self, home: Home) -> None:
        self.path = home.root / FILE_NAME

    def load(self) -> dict[str, str]:
        return read_json(self.path, _Variables, _HINT) or {}

    def save(self, variables: Mapping[str, str]) -> None:
        # Unlike msgspec, `json` can write a value that is not UTF-8.
        replace_file(self.path, json.dumps(variables, indent=2).encode() + b"\n")

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)


def _from_anywhere(paths: str) -> str:
    """The service runs in another folder."""
    return os.pathsep.join(map(os.path.abspath, filter(None, paths.split(os.pathsep))))
