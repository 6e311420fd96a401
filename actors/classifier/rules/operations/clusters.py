"""Kubernetes and the other schedulers."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import CREDENTIALS, DEPLOY, RELEASE, REMOTE_READ
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.operations import verbs
from actors.classifier.rules.operations.verbs import LOCAL, by_verb, verb_first

_KUBECTL = "kubectl|oc|kubecolor"
_OTHERS = """helmfile argocd argo istioctl linkerd cilium velero kops kubeadm talosctl k0sctl rosa
    clusterctl kn tkn rancher nomad consul etcdctl skaffold tilt garden devspace kapp kpt tk crictl
    calicoctl virtctl vcluster cmctl okteto dapr"""
_KUBECTL_GRAMMAR = verb_first("rollout config auth certificate")


def _kubectl(call: Call) -> None:
    rule = verbs.rule_for(call, _KUBECTL_GRAMMAR)
    words = call.words()
    if words[:1] == ["get"] and any(map(_names_secrets, words[1:])):
        rule = CREDENTIALS
    elif words[:1] == ["get"] and rule is CREDENTIALS:
        rule = REMOTE_READ  # A resource whose name merely holds a word such as `token`.
    elif rule is not CREDENTIALS and "--dry-run=client" in call.args and "--" not in call.args:
        rule = LOCAL
    verbs.judge(call, rule)


def _names_secrets(word: str) -> bool:
    kinds = (kind.partition("/")[0].partition(".")[0] for kind in word.lower().split(","))
    return "/secrets" in word or any(kind in ("secret", "secrets") for kind in kinds)


SUBJECT = Subject(
    rows=(
        Row(f"{_KUBECTL} cluster-info|api-resources|api-versions|options", REMOTE_READ),
        Row(f"{_KUBECTL} port-forward|proxy|kustomize|plugin|convert|project", REMOTE_READ),
        Row(f"{_KUBECTL} auth can-i", REMOTE_READ),
        Row(f"{_KUBECTL} apply view-last-applied", REMOTE_READ),
        Row(f"{_KUBECTL} config use|*-context|*-cluster", LOCAL),
        Row(f"{_KUBECTL} config view --raw|--flatten", CREDENTIALS),
        Row("oc whoami -t|--show-token", CREDENTIALS),
        Row("helm repo|dependency|dep|package|create|pull|fetch|plugin|env|template", LOCAL),
        Row("helm push|cm-push", RELEASE),
        Row("flux export", REMOTE_READ),
        Row("flux export ... --with-credentials", CREDENTIALS),
        Row("argocd app manifests|resources", REMOTE_READ),
        Row("argocd context", LOCAL),
        Row("istioctl proxy-status|proxy-config|pc", REMOTE_READ),
        Row("kubeadm init", DEPLOY),
        Row("skaffold|devspace dev", DEPLOY),
        Row("kustomize|minikube|kind|k3d|kubectx|kubens|k9s|stern", LOCAL),
        Row("kind|k3d ... kubeconfig", CREDENTIALS),
        Row("kubeseal", CREDENTIALS),
    ),
    options={
        f"{_KUBECTL}|helm|flux": """-n= --namespace= --context= --kube-context= --kubeconfig=data
            -o= --output= -l= --selector= --cluster= --user= --as= -s= --server= --token= -A
            --request-timeout= --all-namespaces""",
    },
    handlers={
        _KUBECTL: _kubectl,
        **by_verb("helm flux eksctl", verb_first("registry utils secrets")),
        **by_verb(_OTHERS),
    },
)
