"""The cloud providers' CLIs."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import CREDENTIALS, DEPLOY, REMOTE_READ
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.operations import storage, verbs
from actors.classifier.rules.operations.verbs import LOCAL, SPENDS, by_verb

_OTHERS = """doctl hcloud linode-cli linode vultr-cli scw civo exo ibmcloud aliyun openstack yc
    ovhai upctl azd bq cbt databricks snow runpodctl vastai cli53 flarectl m365"""
_RELEASE_TRACKS = ("alpha", "beta", "preview")


def _aws(call: Call) -> None:
    if call.args[-1:] == ["help"] and verbs.command_words(call) == call.args[:3] == call.args:
        call.note(LOCAL)
    elif not storage.judge_download(call):
        verbs.judge(call, verbs.rule_for(call, lambda words: min(1, len(words) - 1)))


def _gcloud_verb(words: list[str]) -> int:
    """The first word names a product, and products such as `run` and `deploy` look like verbs."""
    start = 2 if words[0] in _RELEASE_TRACKS else 1
    if len(words) <= start or words[0] == "help":
        return 0
    return start + verbs.verb_anywhere(words[start:])


def _gcloud(call: Call) -> None:
    if not storage.judge_download(call):
        verbs.judge(call, verbs.rule_for(call, _gcloud_verb))


def _az(call: Call) -> None:
    only_a_group = len(call.args) == 1 and call.args[0] not in ("login", "logout", "upgrade")
    verbs.judge(call, LOCAL if only_a_group else verbs.rule_for(call, verbs.verb_last))


SUBJECT = Subject(
    rows=(
        Row("aws ec2 run-instances|purchase-*|request-spot-*|allocate-*", SPENDS),
        Row("aws route53domains register-domain|renew-domain|transfer-domain", SPENDS),
        Row("aws configure list|list-profiles", REMOTE_READ),
        Row("aws configure", CREDENTIALS),
        Row("aws logs start-live-tail|start-query|stop-query", REMOTE_READ),
        Row("aws s3api select-object-content", REMOTE_READ),
        Row("aws * verify-*", DEPLOY),
        Row("aws iam list-*", REMOTE_READ),
        Row("aws kms list-*|describe-*", REMOTE_READ),
        Row("gcloud config set|unset|configurations", LOCAL),
        Row("gcloud topic|cheat-sheet|feedback|emulators|components", LOCAL),
        Row("gcloud auth", CREDENTIALS),
        Row("gcloud auth list", REMOTE_READ),
        Row("gcloud config config-helper", CREDENTIALS),
        Row("gcloud run deploy", DEPLOY),
        Row("az account set", LOCAL),
        Row("az config|bicep|extension|find", LOCAL),
        Row("az bicep publish", DEPLOY),
        Row("az keyvault show", REMOTE_READ),
        Row("az acr build", DEPLOY),
        Row("az ad sp create-for-rbac", CREDENTIALS),
        Row("az rest", REMOTE_READ),
        Row("az rest -m|--method", DEPLOY),
        Row("doctl auth init|remove|token", CREDENTIALS),
        Row("doctl auth switch", LOCAL),
        Row("doctl * options|o", REMOTE_READ),
        Row("doctl databases|db|d connection|conn|user|u", CREDENTIALS),
        Row("bq query", REMOTE_READ, "", "sql", stdin="sql"),
        Row("snow sql", REMOTE_READ, "-[q]=sql --query=sql", stdin="sql"),
    ),
    options={
        "aws|gcloud|az|oci": """--profile= --region= --output= --project= --query=data
            --endpoint-url= --filter=data --format=data --account= --subscription= --color=
            --configuration= --verbosity= --quiet --debug --no-cli-pager --no-paginate""",
        "doctl": "--context= -t= --access-token= -o= --output=",
    },
    handlers={
        "aws": _aws,
        "gcloud": _gcloud,
        "az": _az,
        **by_verb("oci", verbs.verb_last),
        **by_verb(_OTHERS),
    },
)
