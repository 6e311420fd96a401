"""Object stores and backups."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import CREDENTIALS, DROP_DATA, NETWORK, REMOTE_READ, TEAR_DOWN
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.operations import verbs
from actors.classifier.shell.values import UNKNOWN
from events.patterns import lazily

_COPIES = ("cp", "copy", "sync", "rsync")
_DELETES_EXTRAS = ("--delete", "-d", "--delete-unmatched-destination-objects")
_BUCKET = lazily(r"(?:s3|gs|b2|https)://")


def judge_download(call: Call) -> bool:
    """Judges a copy from a bucket to this machine, and returns whether the command is one."""
    words = call.words()
    at = next((at for at, word in enumerate(words[:2]) if word in _COPIES), len(words))
    operands = words[at + 1 :]
    if len(operands) < 2 or not _BUCKET.match(operands[0]):
        return False
    if any(_BUCKET.match(word) or UNKNOWN in word for word in operands[1:]):
        return False
    call.note(REMOTE_READ)
    call.treat("text", _BUCKET.sub("", operands[0]))
    for arg in call.args:
        call.check_production(arg)
    call.treat(
        "sweep" if any(map(call.args.__contains__, _DELETES_EXTRAS)) else "write", operands[1]
    )
    for word in operands[2:]:  # One of these is the folder if a flag's value came before it.
        if word.startswith(("/", "..", "~")):
            call.treat("write", word)
    return True


def _bucket_tool(call: Call) -> None:
    if not judge_download(call):
        verbs.judge(call, verbs.rule_for(call))


SUBJECT = Subject(
    rows=(
        Row("gsutil hash", REMOTE_READ),
        Row("rclone|restic|borg|kopia|duplicity", NETWORK),
        Row("rclone copy|copyto|sync|move|moveto|bisync", NETWORK, "", "from into"),
        Row("rclone delete|deletefile|purge|rmdir|rmdirs|cleanup|dedupe", TEAR_DOWN),
        Row("rclone config|authorize|obscure|reveal", CREDENTIALS),
        Row("rclone config file|paths|providers", REMOTE_READ),
        Row("restic|borg forget|prune|delete", DROP_DATA),
        Row("dvc gc -c|--cloud", TEAR_DOWN),
        Row("mlflow gc", DROP_DATA),
        Row("restic|borg key", CREDENTIALS),
        Row("restic restore", NETWORK, "-[t]=write --target=write"),
        Row("mc|mcli rm|rb", TEAR_DOWN),
        Row("mc|mcli alias|admin|anonymous|share", CREDENTIALS),
    ),
    options={
        "gsutil": "-m -q -r -R -o= -h=",
        "rclone": "--config=data --max-age= --min-age= --include=data --exclude=data --transfers=",
        "restic": "-r= --repo=",
    },
    handlers={"gsutil|s3cmd|s5cmd|azcopy|b2": _bucket_tool},
)
