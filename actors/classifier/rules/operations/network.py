"""Transfers and remote shells."""

import posixpath
import re

from actors.classifier.judging import sensitive
from actors.classifier.judging.arguments import parse_arguments, parse_flags
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CREDENTIALS,
    DEPLOY,
    DROP_DATA,
    NET,
    NETWORK,
    SECRET_USE,
)
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.operations.verbs import SPENDS
from events.patterns import lazily

OPEN_SHELL = Rule("network.open-shell", "C", "lets another machine run commands here", (NET,))

_CURL = """-[sSLfkiIvOgGNJ46#] -[oDc]=write --output=write --output-dir=write --dump-header=write
    --cookie-jar=write --trace=write --trace-ascii=write --stderr=write --libcurl=write
    --etag-save=write --hsts=write --alt-svc=write -[TK]=read --upload-file=read --config=read
    --netrc-file=read --cacert=data -[XHdFuAbemxrE]= -[w]=data --write-out=data"""
_WGET = """-[qcrSN] -[OPoa]=write --output-document=write --directory-prefix=write
    --output-file=write --append-output=write --save-cookies=write --post-file=read
    --body-file=read -[i]=read --input-file=read --ca-certificate=data"""
# A key given with `-i` is used to sign in, and is not shown.
_SSH = "-[AaCfGgKkMNnqsTtvXxYy46] -[BbcDeJLlmOopQRSWw]= -[E]=write -[iIF]=data"
_RSYNC = """-[avzhPrlptgoDunqcixHAXS] -[e]= --rsh= --rsync-path=script --exclude=data --port=
    --include=data --filter=data -[f]=data --exclude-from=read --include-from=read --chmod=
    --files-from=read --log-file=write --backup-dir=write --password-file=read --bwlimit="""
_RSYNC_FLAGS = parse_flags(_RSYNC)

_URL = lazily(r"(?:https?|ftps?)://([^/?#]*)([^?#]*)")
_ATTACHED_FILE = lazily(r"(?:-[dF]|--[\w-]+=)?[\w.\[\]-]*[=:]?=?[@<]([^;]+)")
_PAYMENT_HOST = lazily(
    r"(?:.*@)?(?:api\.stripe\.com|api(?:-m)?\.paypal\.com|connect\.squareup\.com|api\.paddle\.com)"
)
_SERVES_CREDENTIALS = lazily(
    r"/meta-data/iam/security-credentials|/service-accounts/[^/]+/token|/identity/oauth2/token"
)
# Elasticsearch, CouchDB and Qdrant, on their usual ports.
_A_WHOLE_INDEX = lazily(r"(?:\w+://)?[^/]*:(?:9200/|5984/|6333/collections/)[^/]+/?")
_SSH_COMMAND = lazily(r"(?i)(?:-o)?(?:Proxy|Local|Remote|KnownHosts)Command[= ](.*)", re.DOTALL)
_SSH_KEY = lazily(r"(?i)(?:-o)?(?:IdentityFile|IdentityAgent|CertificateFile|ControlPath)=")
_REMOTE = lazily(r"[^/]+:")


def _http(call: Call) -> None:
    saves = _saves_under_the_remote_name(call)
    if _empties_an_index(call.args):
        call.note(DROP_DATA)
    for arg in call.args:
        if url := _URL.match(arg):
            if _PAYMENT_HOST.fullmatch(url[1][:256]):
                call.note(SPENDS)
            if _SERVES_CREDENTIALS.search(url[2][:256]):
                call.note(CREDENTIALS)
            if saves:
                call.touch(posixpath.basename(url[2]) or "index.html", "write")
        elif (attached := _ATTACHED_FILE.match(arg[:1024])) and sensitive.is_secret(attached[1]):
            call.note(SECRET_USE, attached[1], arg)
    call.follow_table()


def _empties_an_index(args: list[str]) -> bool:
    if any(arg.upper().endswith("DELETE") for arg in args):
        return any(_A_WHOLE_INDEX.fullmatch(arg[:256]) for arg in args)
    request = " ".join(args)
    return "delete" in request and ("match_all" in request or "*:*" in request)


def _saves_under_the_remote_name(call: Call) -> bool:
    flags = call.program.words(call.args)[2] if call.program else set()
    if call.name == "curl":
        return not flags.isdisjoint(("-O", "--remote-name", "--remote-name-all"))
    elsewhere = ("--output-document", "--directory-prefix", "--spider", "--version", "--help")
    return call.name == "wget" and not any(
        flag in elsewhere or (flag[:2] != "--" and re.search("[OP]", flag)) for flag in flags
    )


def _ssh(call: Call) -> None:
    for arg in call.args:
        if command := _SSH_COMMAND.match(arg):
            call.treat("script", command[1])
    call.args = ["-oIdentity" if _SSH_KEY.match(arg) else arg for arg in call.args]
    call.follow_table()


def _rsync(call: Call) -> None:
    call.follow_table()
    operands = parse_arguments(call.args, _RSYNC_FLAGS).operands
    emptied = operands[-1:] if any(arg.startswith("--del") for arg in call.args) else []
    if "--remove-source-files" in call.args:
        emptied += operands[:-1]
    for path in emptied:
        if not _REMOTE.match(path):
            call.touch(path, "sweep")


def _socat(call: Call) -> None:
    if any(arg.lower().startswith(("exec:", "system:", "shell:")) for arg in call.args):
        call.note(OPEN_SHELL)
    call.follow_table()


SUBJECT = Subject(
    rows=(
        Row("curl", NETWORK, _CURL),
        Row("wget", NETWORK, _WGET),
        Row("http|https|xh|curlie", NETWORK, "-[o]=write --output=write"),
        Row("aria2c|axel", NETWORK, "-[od]=write --out=write --output=write --dir=write"),
        Row("ping|ping6|dig|nslookup|host|traceroute|mtr|whois|nmap|iperf3", NETWORK),
        Row("nc|ncat|netcat|socat|telnet|ftp|lftp|grpcurl|websocat|wscat", NETWORK),
        Row("nc|ncat|netcat -e|--exec|--sh-exec", OPEN_SHELL),
        Row("tmate|ttyd|gotty|upterm", OPEN_SHELL),
        Row("ngrok|cloudflared|tailscale", NETWORK),
        Row("ngrok ... authtoken|add-authtoken|add-api-key", CREDENTIALS),
        Row("cloudflared ... login|token", CREDENTIALS),
        Row("cloudflared tunnel create|delete|route", DEPLOY),
        Row("tailscale up|down|set|funnel|login|logout", DEPLOY),
        Row("nsupdate", DEPLOY),
        Row("ssh|autossh|mosh", NETWORK, _SSH, "text line", stdin="script"),
        Row("pssh|parallel-ssh|pdsh", NETWORK, "-[hHlptw]=", "line"),
        Row("sshpass", CREDENTIALS, "-[pfd]=data -[e]", "command"),
        Row("sftp", NETWORK, "-[PoJ]= -[iF]=data -[b]=read"),
        Row("scp", NETWORK, "-[rpqvC3O46] -[PoJlc]= -[iF]=data -[S]=run", "from* into"),
        Row("rsync", NETWORK, _RSYNC, "from* into"),
    ),
    handlers={
        "curl|wget|http|https|xh|curlie": _http,
        "ssh|autossh|scp|sftp": _ssh,
        "rsync": _rsync,
        "socat": _socat,
    },
)
