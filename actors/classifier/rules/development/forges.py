"""GitHub's and GitLab's command lines."""

import re

from actors.classifier.call import Call
from actors.classifier.findings import Rule
from actors.classifier.rules.common import CREDENTIALS, NET, PROD, RELEASE, TEAR_DOWN
from actors.classifier.table import Row, Subject

FORGE = Rule("forge.use", "B", "reads or writes on the code host", (NET,))
BYPASS = Rule("forge.protection", "C", "bypasses or changes a repository's protection", (NET, PROD))

_OPTIONS = """-[R]= --repo= -[btmq]=data --body=data --title=data --message=data --comment=data
    --description=data --notes=data --subject=data --jq=data --template=data --search=data
    --label=data --add-label=data --json=data --body-file=read"""
_API = "-[XH]= --method= --header= -[fF]= --field= --raw-field= --input=read"
_CHANGING_METHOD = re.compile(r"(?:-X|--method)[ =]?(POST|PUT|PATCH|DELETE|GET)\b", re.IGNORECASE)
_SENDS_FIELDS = ("-f", "-F", "--field", "--raw-field", "--input")
_API_CHANGES = (
    (re.compile(r"/(?:secrets|keys|variables|access_tokens)\b"), CREDENTIALS),
    (re.compile(r"/(?:releases|deployments)\b"), RELEASE),
    (
        re.compile(r"/(?:protection|rulesets|protected_branches|collaborators|transfer|hooks)\b"),
        BYPASS,
    ),
    (re.compile(r"/git/refs/heads/(?:main|master)$"), BYPASS),
)
_REPOSITORY = re.compile(r"/?(?:repos/[^/]+|projects)/[^/]+/?")
_MESSAGE_FIELD = re.compile(r"(?:body|title|message|description|query)=(?!@)")


def _forge(call: Call) -> None:
    if call.args[:1] == ["api"]:
        named = _CHANGING_METHOD.search(" ".join(call.args))
        sends = any(arg.startswith(_SENDS_FIELDS) for arg in call.args)
        method = named[1].upper() if named else "POST" if sends else "GET"
        call.args = ["body=" if _MESSAGE_FIELD.match(arg) else arg for arg in call.args]
        for endpoint in (arg for arg in call.args if method != "GET" and " " not in arg):
            for pattern, rule in _API_CHANGES:
                if pattern.search(endpoint):
                    call.note(rule)
            if _REPOSITORY.fullmatch(endpoint):
                call.note(TEAR_DOWN if method == "DELETE" else BYPASS)
    call.follow_table()


SUBJECT = Subject(
    rows=(
        Row("gh|glab", FORGE, stdin="data"),
        Row("gh|glab api", FORGE, _API, stdin="data"),
        Row("gh|glab issue|pr|mr", FORGE, "-[cSl]=data -[F]=read", stdin="data"),
        Row("gh|glab search", FORGE, "", "data"),
        Row("gh|glab pr|mr merge --admin", BYPASS),
        Row("gh|glab release", RELEASE, stdin="data"),
        Row("gh|glab release list|ls|view|download|verify", FORGE, "-[D]=write --dir=write"),
        Row("gh|glab repo delete|archive|transfer|rename", TEAR_DOWN),
        Row("gh|glab repo edit --visibility|--default-branch", BYPASS),
        Row("gh|glab repo clone", FORGE, "", "text write"),
        Row("gh|glab repo deploy-key add|delete", CREDENTIALS),
        Row("gh|glab run download", FORGE, "-[D]=write --dir=write"),
        Row("gh|glab workflow run *deploy*|*release*|*publish*", RELEASE),
        Row("gh|glab secret|ssh-key|gpg-key|token|auth", CREDENTIALS, stdin="data"),
        Row("gh|glab ssh-key|gpg-key|auth list|status", FORGE),
        Row("gh|glab auth status -t|--show-token", CREDENTIALS),
        Row("gh|glab variable set|delete|update|get|export", CREDENTIALS),
    ),
    options={"gh|glab": _OPTIONS},
    handlers={"gh|glab": _forge},
)
