"""Cloud, cluster, hosting and store CLIs. A row decides where there is one, and else the verb."""

import re

from actors.classifier.call import Call
from actors.classifier.findings import Rule
from actors.classifier.rules.common import (
    CREDENTIALS,
    DEPLOY,
    DESTROYS,
    DROP_DATA,
    NET,
    RELEASE,
    REMOTE_READ,
    TEAR_DOWN,
)
from actors.classifier.table import Row, Subject

SPENDS = Rule("money.spend", "C", "can cost money", (NET,))
LOCAL = Rule("cloud.local", "B", "works on local infrastructure files or services")
PRUNE = Rule("container.prune", "C", "deletes container volumes or all images", (DESTROYS,))

_BY_VERB = """aws gcloud gsutil bq az doctl oci hcloud linode-cli eksctl kubectl oc helm helmfile
    argocd flux terraform tofu terragrunt pulumi cdk sam serverless sls sst vercel netlify fly
    flyctl railway heroku wrangler firebase supabase eas doppler nomad consul kamal"""


def _verbs(words: str) -> frozenset[str]:
    return frozenset(words.split())


_READS = _verbs(
    """get list ls describe show view status logs log tail info inspect whoami version help history
    search query scan head cat du top diff plan preview validate lint explain wait watch check
    events lookup filter read exists open docs doctor output outputs graph providers template synth
    download"""
)
_WORKS_LOCALLY = _verbs("init fmt dev build serve link types completion emulators")
_DELETES = _verbs("delete destroy rm remove rb terminate purge drop uninstall down prune drain")
_CHANGES = _verbs(
    """create apply deploy up update upgrade set unset put add patch edit replace install run start
    stop restart scale rollback promote import sync cp mv push publish submit exec execute invoke
    attach detach enable disable reset restore rotate modify taint label annotate use ssh"""
)
_SIGNS_IN = _verbs("login logout signin configure")
_SECRET_NOUN = re.compile(
    r"secret|credential|password|token|(?:^|[-:])(?:env|vars?|variables|keys?|keyvault|kubeconfig)(?:$|[-:])"
    r"|^kms$|^get-parameters?"
)
_LISTS_NAMES_ONLY = _verbs("list ls describe")


def _by_verb(call: Call) -> None:
    call.follow_table(otherwise=_verb_rule(call))


def _verb_rule(call: Call) -> Rule:
    words = [word.lower() for word in call.words()[:6]]
    if call.args[-1:] in (["--help"], ["-h"]) or call.args in (["--version"], ["-v"]):
        return LOCAL
    if not words:
        return DEPLOY if call.name == "vercel" else LOCAL
    at, verb = _first_verb(words)
    if verb in _SIGNS_IN:
        return CREDENTIALS
    # kubectl names the kind of thing after the verb, and the others before it.
    nouns = words[: at + (2 if call.name in ("kubectl", "oc") else 1)]
    if any(map(_SECRET_NOUN.search, nouns)) and (verb not in _LISTS_NAMES_ONLY or "keys" in nouns):
        return CREDENTIALS
    if verb in _READS:
        return REMOTE_READ
    if verb in _WORKS_LOCALLY or (not verb and call.shell.only_text):
        return LOCAL
    return TEAR_DOWN if verb in _DELETES else DEPLOY


def _first_verb(words: list[str]) -> tuple[int, str]:
    """`run` and `logs` also name services, so a verb that follows one of them decides instead."""
    found = len(words), ""
    for at, word in enumerate(words):
        verb = word.rpartition(":")[2].partition("-")[0]
        if any(verb in known for known in (_READS, _DELETES, _CHANGES, _WORKS_LOCALLY, _SIGNS_IN)):
            found = at, verb
            if at or word not in ("run", "logs", "events", "deploy"):
                break
    return found


SUBJECT = Subject(
    rows=(
        Row("stripe", SPENDS),
        Row("aws ec2 run-instances|purchase-*|request-spot-*|allocate-*", SPENDS),
        Row("aws s3 cp|sync s3://* .|./*", REMOTE_READ),
        Row("aws configure list|list-profiles", REMOTE_READ),
        Row("kubectl|oc cluster-info|api-resources|api-versions", REMOTE_READ),
        Row("kubectl|oc port-forward|kustomize", REMOTE_READ),
        Row("kubectl|oc auth can-i", REMOTE_READ),
        Row("kubectl|oc config current-context", REMOTE_READ),
        Row("kubectl|oc config view --raw", CREDENTIALS),
        Row("kubectl|oc run", DEPLOY),
        Row("helm repo|dependency|package|create|pull", LOCAL),
        Row("terraform|tofu|terragrunt workspace select|new", LOCAL),
        Row("vercel|netlify|fly|flyctl|wrangler|firebase|serverless|sls|cdk|sam deploy", DEPLOY),
        Row("vercel pull", CREDENTIALS),
        Row("railway|heroku run", DEPLOY),
        Row("heroku config|config:*", CREDENTIALS),
        Row("supabase start|stop|status|gen|test", LOCAL),
        Row("supabase db push", DEPLOY),
        Row("wrangler d1|kv|r2 --local", LOCAL),
        Row("doppler configs|projects|setup|me", REMOTE_READ),
        Row("doppler configs|projects ... create|delete|update|clone|tokens", CREDENTIALS),
        Row("eas submit|update", RELEASE),
        Row("eas build", SPENDS),
        Row("fastlane deliver|pilot|supply|release|beta|deploy|upload_*", RELEASE),
        Row("fastlane ios|android deliver|release|beta|deploy", RELEASE),
        Row("ansible|ansible-playbook", DEPLOY),
        Row("docker|podman|docker-compose push", RELEASE),
        Row("docker|podman image|compose|manifest push", RELEASE),
        Row("docker|podman ... build --push", RELEASE),
        Row("docker stack|service|swarm deploy|rm|create|update|scale|leave", DEPLOY),
        Row("docker|podman system|volume prune", PRUNE),
        Row("docker|podman volume rm", DROP_DATA),
    ),
    options={
        "kubectl|oc|helm": "-n= --namespace= --context= --kube-context= --kubeconfig=data -o= -l=",
        "aws|gcloud|az": "--profile= --region= --output= --project= --query=data --endpoint-url=",
    },
    handlers=dict.fromkeys(_BY_VERB.split(), _by_verb),
)
