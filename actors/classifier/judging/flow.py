"""Following data through the filters and files of one request, to where it may be run."""

import binascii
import posixpath
from contextlib import suppress

from actors.classifier.judging.contents import MAX_FILES
from actors.classifier.judging.invocation import Invocation
from actors.classifier.shell.values import MAX_GIST, UNKNOWN, Stream, merge

_UNPACKERS = ("gunzip", "gzip", "bunzip2", "bzip2", "unxz", "xz", "zstd")
_FILTERS = frozenset(
    "cat tee tac head tail sort uniq grep rg sed awk tr cut envsubst iconv pv dos2unix".split()  # noqa: SIM905
)


def pass_on(call: Invocation, stdin: Stream) -> None:
    """Work out what a program that has been judged prints or saves of what it was given."""
    if call.name in ("curl", "wget"):
        _save_under_remote_name(call)
    if call.name in _UNPACKERS:
        for archive in call.args[:MAX_FILES]:
            unpacked = posixpath.splitext(archive)[0]
            saved = call.shell.saved
            saved.save(unpacked, call.folders, saved.load(archive, call.folders))
    given = merge(stdin, call.files_read)
    if call.files_read.downloaded:
        call.output = call.output._replace(downloaded=True)
    if not given.gist or call.output.text is not None:
        return
    if call.name in _FILTERS:
        call.output = call.output._replace(resembles=given.gist)
    elif call.name == "base64" and not {"-d", "-D", "--decode"}.isdisjoint(call.args):
        with suppress(ValueError):
            decoded = binascii.a2b_base64(given.gist[:MAX_GIST]).decode(errors="replace")
            call.output = call.output._replace(resembles=decoded)


def remember_links(call: Invocation) -> None:
    """A symlink that the request makes is not on the disk yet, but later paths go through it."""
    operands = [arg for arg in call.args if not arg.startswith("-")]
    is_symbolic = any(arg == "--symbolic" or _has_letter(arg, "s") for arg in call.args)
    if is_symbolic and 0 < len(operands) <= 2 and UNKNOWN not in "".join(operands):
        target, name = (*operands, ".")[:2]
        for folder in filter(None, call.folders):
            call.shell.paths.add_link(name, target, folder)


def _save_under_remote_name(call: Invocation) -> None:
    asks = any(arg.startswith("--remote-name") or _has_letter(arg, "O") for arg in call.args)
    if asks == (call.name == "curl"):  # For wget, `-O` gives the name instead.
        for address in (arg for arg in call.args if "/" in arg):
            name = posixpath.basename(address.partition("?")[0])
            call.shell.saved.save(name, call.folders, Stream(downloaded=True))


def _has_letter(arg: str, letter: str) -> bool:
    return arg[:1] == "-" and arg[:2] != "--" and letter in arg
