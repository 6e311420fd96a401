"""Creating, moving, deleting and unpacking files."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import CREATE, DESTROYS, DISK, DROP_DATA, READ
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.shell.origins import within
from actors.classifier.shell.values import Stream

REMOVE = Rule("file.remove", "B", "deletes files", (DESTROYS,))
MOVE = Rule("file.move", "B", "moves files")
COPY = Rule("file.copy", "B", "copies or links files")
PERMISSIONS = Rule("file.permissions", "B", "changes permissions or owners")
OVERWRITE = Rule("file.overwrite", "B", "writes to files")
ARCHIVE = Rule("file.archive", "B", "packs or unpacks an archive")

_INTO = "-- -[t]=into --target-directory=into -[S]="


def _dd(call: Call) -> None:
    call.note(DISK if any(arg.startswith("of=") for arg in call.args) else COPY)
    for arg in call.args:
        if arg.startswith(("if=", "of=")):
            call.touch(within(arg, arg[3:]), "read" if arg[0] == "i" else "write")


def _chmod(call: Call) -> None:
    # A mode such as `-x` looks like a flag.
    call.args = [
        f"a{arg}" if arg[:1] == "-" and arg[1:2] in tuple("rwx") else arg for arg in call.args
    ]
    call.follow_table()


def _tar(call: Call) -> None:
    for name, _, command in (arg.partition("=") for arg in call.args):
        if name in ("--to-command", "--use-compress-program", "--checkpoint-action"):
            call.treat("script", command.removeprefix("exec="))
    if call.args and not call.args[0].startswith("-"):
        call.args = [f"-{call.args[0]}", *call.args[1:]]
    call.follow_table()


def _mktemp(call: Call) -> None:
    call.note(OVERWRITE)
    templates = [arg for arg in call.args if "XXX" in arg and "-t" not in call.args]
    call.output = Stream(templates[0] if templates else "/tmp/tmp.XXXXXX")
    for template in templates:
        call.touch(template, "write")


SUBJECT = Subject(
    rows=(
        Row("mkdir", CREATE, "-- -[pv] --parents --verbose -[m]=none", "create"),
        Row("touch", CREATE, "-- -[acm] -[dtr]=none", "create"),
        Row("rm", REMOVE, "-- -[dfiIv] -[rR]:sweep --recursive:sweep --force", "delete"),
        Row("Remove-Item", REMOVE, "-Recurse:sweep -r:sweep -Force -Path -LiteralPath", "delete"),
        Row("rmdir|unlink|shred|srm", REMOVE, "-- -[ns]=", "delete"),
        Row("rimraf|trash|trash-put|del-cli", REMOVE, "--", "sweep"),
        Row("mv", MOVE, _INTO, "moved* into"),
        Row("cp|ditto", COPY, _INTO, "read* into"),
        Row("ln|link", COPY, _INTO, "read* into"),
        Row("install", COPY, f"{_INTO} -[mog]= -[d]:write", "read* into"),
        Row("chmod|chown|chgrp|chflags", PERMISSIONS, "--", "data write"),
        Row("chmod|chown|chgrp|chflags -R|--recursive", PERMISSIONS, "--", "data sweep"),
        Row("tee|sponge", OVERWRITE, "--", "write"),
        Row("patch", OVERWRITE, "-[p]= -[i]=read -[o]=write -[d]=write", "write read"),
        Row("truncate|TRUNCATE", DROP_DATA),
        Row("truncate -s|--size", REMOVE, "-[s]= --size=", "delete"),
        Row("tar", ARCHIVE, "-[f]=read", "text"),
        Row("tar -r|-u|--append|--update|--delete", ARCHIVE, "-[f]=write --file=write", "read"),
        Row("tar --remove-files", ARCHIVE, "-[f]=write --file=write", "sweep"),
        Row("tar -x|--extract", ARCHIVE, "-[f]=read -[C]=write --directory=write", "text"),
        Row("tar -c|--create", ARCHIVE, "-[f]=write --file=write -[C]=list --exclude=data", "read"),
        Row("zip", ARCHIVE, "-[x]=data", "write read"),
        Row("unzip", ARCHIVE, "-[d]=write", "read text"),
        Row("unzip -l", READ, "", "read none"),
        Row("7z|7za|7zz a|u|d", ARCHIVE, "", "write read"),
        Row("7z|7za|7zz x|e", ARCHIVE, "-[o]=write", "read text"),
        Row("split|csplit", OVERWRITE, "-[ablnC]= -[f]=write --filter=script", "read write"),
        Row("iconv|shuf|pandoc", OVERWRITE, "-[ftn]= -[o]=write --output=write", "read"),
        Row("dos2unix|unix2dos|mkfifo|fallocate", OVERWRITE, "-[lm]=", "write"),
        Row("sd|rename", OVERWRITE, "", "data data write"),
        Row("ed|ex|vi|vim|nvim|nano|emacs", OVERWRITE, "-[cu]=", "write"),
        Row("gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd", ARCHIVE, "-[clt]:read", "write"),
    ),
    handlers={"dd": _dd, "chmod": _chmod, "tar": _tar, "mktemp": _mktemp},
)
