"""Transfers and remote shells."""

from actors.classifier.rules.common import NETWORK
from actors.classifier.table import Row, Subject

_CURL = """-[sSLfkiIvOgGN] -[o]=write --output=write --output-dir=write -[Dc]=write -[T]=read
    --upload-file=read -[K]=read -[XHdFuAbemx]= -[w]=data --write-out=data"""
_WGET = "-[qcr] -[OPoa]=write --output-document=write --directory-prefix=write --post-file=read"
# A key given with `-i` is used to sign in, and is not shown.
_SSH = "-[AaCfNnqTtvXx46] -[bcDEeFJLlmOopRSWw]= -[i]=data"
_RSYNC = "-[e]= --rsh= --exclude=data --include=data --filter=data --exclude-from=read"

SUBJECT = Subject(
    rows=(
        Row("curl", NETWORK, _CURL),
        Row("wget", NETWORK, _WGET),
        Row("http|https|xh|aria2c", NETWORK, "-[o]=write --output=write"),
        Row("ping|dig|nslookup|host|traceroute|whois|nc|ncat|telnet|ftp|sftp|nmap|socat", NETWORK),
        Row("ssh", NETWORK, _SSH, "text line", stdin="script"),
        Row("scp", NETWORK, "-[PoFJ]= -[i]=data", "from* into"),
        Row("rsync", NETWORK, _RSYNC, "from* into"),
    ),
)
