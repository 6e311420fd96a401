"""The command lines of GitHub, GitLab and Gitea."""

import re

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import CREDENTIALS, INSTALL, NET, PROD, RELEASE, TEAR_DOWN
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from events.patterns import lazily

FORGE = Rule("forge.use", "B", "reads or writes on the code host", (NET,))
BYPASS = Rule("forge.protection", "C", "bypasses or changes a repository's protection", (NET, PROD))
RENTS = Rule("forge.codespace", "C", "starts a machine that is billed", (NET,))

_OPTIONS = """-[R]= --repo= -[btmq]=data --body=data --title=data --message=data --comment=data
    --description=data --notes=data --subject=data --jq=data --template=data --search=data
    --label=data --add-label=data --json=data --body-file=read"""
_API = "-[XH]= --method= --header= -[fF]= --field= --raw-field= --input=read"
_CHANGING_METHOD = lazily(r"(?:-X|--method)[ =]?(POST|PUT|PATCH|DELETE|GET)\b", re.IGNORECASE)
_SENDS_FIELDS = ("-f", "-F", "--field", "--raw-field", "--input")
_API_CHANGES = (
    (lazily(r"/(?:secrets|keys|variables|access_tokens)\b"), CREDENTIALS),
    (lazily(r"/(?:releases|deployments|pending_deployments|pages)\b"), RELEASE),
    (
        lazily(r"/(?:protection|rulesets|protected_\w+|collaborators|transfer|hooks)\b"),
        BYPASS,
    ),
    (lazily(r"/git/refs/heads/(?:main|master)$"), BYPASS),
    (lazily(r"/(?:environments|memberships|members|actions/permissions)\b"), BYPASS),
    (lazily(r"/git/refs/tags/|/workflows/[^/]*(?:deploy|release|publish)"), RELEASE),
)
_GRAPHQL_CHANGES = lazily(
    r"\b(?:(?:create|update|delete)(?:BranchProtectionRule|RepositoryRuleset)"
    r"|(?:archive|delete|transfer)Repository) *\("
)
_HUB_COMMANDS = "api browse ci-status compare create delete fork gist issue pr pull-request release"
_REPOSITORY = lazily(r"/?(?:repos/[^/]+|projects|orgs|groups)/[^/]+/?")
_MESSAGE_FIELD = lazily(r"(?:body|title|message|description|query)=(?!@)")


def _forge(call: Call) -> None:
    if call.args[:1] == ["api"]:
        named = _CHANGING_METHOD.search(" ".join(call.args))
        sends = any(arg.startswith(_SENDS_FIELDS) for arg in call.args)
        method = named[1].upper() if named else "POST" if sends else "GET"
        if "graphql" in call.args and any(map(_GRAPHQL_CHANGES.search, call.args)):
            call.note(BYPASS)
        if call.name == "glab" and any("/variables" in arg for arg in call.args):
            call.note(CREDENTIALS)  # GitLab returns their values.
        call.args = ["body=" if _MESSAGE_FIELD.match(arg) else arg for arg in call.args]
        for endpoint in (arg for arg in call.args if method != "GET" and " " not in arg):
            for pattern, rule in _API_CHANGES:
                if pattern.search(endpoint):
                    call.note(rule)
            if _REPOSITORY.fullmatch(endpoint):
                call.note(TEAR_DOWN if method == "DELETE" else BYPASS)
    call.follow_table()


def _hub(call: Call) -> None:
    """hub hands every command but its own to git."""
    if call.args and call.args[0] in _HUB_COMMANDS.split():
        _forge(call)
    else:
        call.run(["git", *call.args])


SUBJECT = Subject(
    rows=(
        Row("gh|glab|hub|tea", FORGE, stdin="data"),
        Row("gh|glab|hub api", FORGE, _API, stdin="data"),
        Row("gh|glab issue|pr|mr", FORGE, "-[cSl]=data -[F]=read", stdin="data"),
        Row("gh|glab search", FORGE, "", "data"),
        Row("gh|glab pr|mr merge --admin", BYPASS),
        Row("gh|glab release", RELEASE, stdin="data"),
        Row("gh|glab release list|ls|view|download|verify*", FORGE, "-[D]=write --dir=write"),
        Row("gh|glab repo delete|archive|transfer|rename", TEAR_DOWN),
        Row("gh|glab repo edit --visibility|--default-branch", BYPASS),
        Row("gh|glab repo clone", FORGE, "", "text write"),
        Row("gh|glab repo deploy-key add|delete", CREDENTIALS),
        Row("gh|glab run download", FORGE, "-[D]=write --dir=write"),
        Row("gh|glab workflow run *deploy*|*release*|*publish*", RELEASE),
        Row("gh|glab secret|ssh-key|gpg-key|token|auth", CREDENTIALS, stdin="data"),
        Row("gh|glab ssh-key|gpg-key|auth list|status", FORGE),
        Row("gh|glab auth status -t|--show-token", CREDENTIALS),
        Row("gh|glab config get|set *token*", CREDENTIALS),
        Row("glab deploy-key|securefile add|create|delete|remove|download|get", CREDENTIALS),
        Row("glab project delete|archive|transfer", TEAR_DOWN),
        Row("gh repo sync --force", BYPASS),
        Row("gh workflow disable", BYPASS),
        Row("gh codespace|cs create|rebuild", RENTS),
        Row("gh codespace|cs delete", TEAR_DOWN),
        Row("gh extension|extensions|ext install|upgrade|remove", INSTALL),
        Row("hub release create|edit|delete", RELEASE),
        Row("hub delete", TEAR_DOWN),
        Row("tea release|releases|r create|c|edit|e|delete|rm", RELEASE),
        Row("tea repo|repos|org|orgs|organization|organizations delete|rm", TEAR_DOWN),
        Row("tea login|logins|logout", CREDENTIALS),
        Row("gh|glab variable set|delete|remove|update|get|export", CREDENTIALS),
    ),
    options={"gh|glab|hub|tea": _OPTIONS},
    handlers={"gh|glab": _forge, "hub": _hub},
)
