"""Infrastructure as code, and configuration management."""

from actors.classifier.judging.common import CREDENTIALS, DEPLOY, RELEASE, REMOTE_READ, TEAR_DOWN
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.operations.verbs import LOCAL, SPENDS, by_verb, verb_first

_TERRAFORM = "terraform|tofu|terragrunt"
_ANSIBLE = "ansible|ansible-playbook|ansible-pull|ansible-console"

SUBJECT = Subject(
    rows=(
        Row(f"{_TERRAFORM} workspace select|new", LOCAL),
        Row(f"{_TERRAFORM} console|modules|metadata|hclfmt|hcl", LOCAL),
        Row(f"{_TERRAFORM} state pull", CREDENTIALS),  # State holds every secret in the clear.
        Row(f"{_TERRAFORM} output|show -json", CREDENTIALS),  # It prints sensitive values too.
        Row(f"{_TERRAFORM} init -migrate-state|-force-copy", DEPLOY),
        Row("pulumi new|install|plugin|convert|schema|console|package", LOCAL),
        Row("pulumi stack select|unselect", LOCAL),
        Row("pulumi stack export", CREDENTIALS),
        Row("pulumi config ... --secret", CREDENTIALS),
        Row("pulumi package publish", RELEASE),
        Row("pulumi|cdk|cdktf watch", DEPLOY),
        Row("cdk context|acknowledge|notices|metadata", LOCAL),
        Row("sam local", LOCAL),
        Row("serverless|sls create|package|offline|plugin", LOCAL),
        Row("serverless|sls invoke local", LOCAL),
        Row("serverless|sls config credentials", CREDENTIALS),
        Row("sst secret|secrets list", CREDENTIALS),  # With their values.
        Row("sst dev", DEPLOY),
        Row("packer build", SPENDS),
        Row(_ANSIBLE, DEPLOY),
        Row(f"{_ANSIBLE} --list-hosts|--list-tasks|--list-tags|--syntax-check", REMOTE_READ),
        Row(f"{_ANSIBLE} --version|--help", LOCAL),
        Row("ansible-inventory|ansible-doc|ansible-config|ansible-galaxy|vagrant", LOCAL),
        Row("ansible-galaxy ... publish|import|delete", RELEASE),
        Row("vagrant cloud|push", RELEASE),
        Row("vagrant destroy", TEAR_DOWN),
        Row("salt|salt-call|salt-ssh|salt-run * *.*", DEPLOY),
        Row("salt-call|chef-client|chef-solo|pyinfra|nixos-rebuild|darwin-rebuild", DEPLOY),
        Row("puppet apply|agent", DEPLOY),
        Row("cap|mina ... deploy|deploy:*", DEPLOY),
        Row("dnscontrol push", DEPLOY),
        Row("octodns-sync --doit", DEPLOY),
        Row("certbot|acme.sh|lego", CREDENTIALS),
    ),
    handlers={
        **by_verb("terraform tofu", verb_first("state workspace")),
        **by_verb("terragrunt", verb_first("state workspace run run-all")),
        **by_verb("cdk cdktf packer", verb_first()),
        **by_verb("pulumi sam serverless sls sst terramate atmos knife bolt juju"),
    },
)
