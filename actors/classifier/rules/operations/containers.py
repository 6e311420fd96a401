"""Container commands that reach a registry or a swarm, or that lose data."""

from actors.classifier.judging.common import (
    CREDENTIALS,
    DEPLOY,
    DESTROYS,
    DROP_DATA,
    RELEASE,
    REMOTE_READ,
    TEAR_DOWN,
)
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.operations.verbs import LOCAL

PRUNE = Rule("container.prune", "C", "deletes container volumes or all images", (DESTROYS,))

_ENGINE = "docker|podman|nerdctl"
_REGISTRY = "crane|gcrane|skopeo|oras|regctl|cosign|notation|buildah|ko"

SUBJECT = Subject(
    rows=(
        Row(f"{_ENGINE}|docker-compose push", RELEASE),
        Row(f"{_ENGINE} image|compose|manifest|plugin push|publish", RELEASE),
        Row(f"{_ENGINE} ... build|bake --push", RELEASE),
        Row("docker buildx imagetools create", RELEASE),
        Row("docker trust sign|revoke|key|signer", CREDENTIALS),
        Row("docker stack|service deploy|up|create|update|scale|rollback", DEPLOY),
        Row("docker stack|service|node|config rm|remove|down", TEAR_DOWN),
        Row("docker node promote|demote|update", DEPLOY),
        Row("docker swarm init|join|update|leave", DEPLOY),
        Row("docker swarm join-token|unlock|unlock-key", CREDENTIALS),
        Row("docker swarm ca --rotate", CREDENTIALS),
        Row(f"{_ENGINE} login|secret", CREDENTIALS),
        Row(f"{_ENGINE} secret ls|list", REMOTE_READ),
        Row(f"{_ENGINE} system|volume prune|reset", PRUNE),
        Row(f"{_ENGINE} volume rm|remove", DROP_DATA),
        Row(f"{_ENGINE} compose ... down -v|--volumes", DROP_DATA),
        Row("docker-compose|podman-compose ... down -v|--volumes", DROP_DATA),
        Row(f"{_ENGINE}|docker-compose rm -v|--volumes", DROP_DATA),
        Row(f"{_ENGINE} container|compose rm -v|--volumes", DROP_DATA),
        Row(f"{_ENGINE} compose up -V|--renew-anon-volumes", DROP_DATA),
        Row("docker|podman cp", LOCAL, "", "from into"),
        Row("docker|podman save|export", LOCAL, "-[o]=write --output=write"),
        Row(_REGISTRY, REMOTE_READ),
        Row(f"{_REGISTRY} push|copy|cp|sync|mutate|append|attach|rebase|sign|attest", RELEASE),
        Row("crane|gcrane|oras tag", RELEASE),
        Row("regctl * copy|put|mod|import", RELEASE),
        Row("ko build|publish|apply|create|resolve", RELEASE),
        Row("crane|gcrane|skopeo|oras|regctl|ko ... delete|rm", TEAR_DOWN),
        Row(f"{_REGISTRY} ... login|auth|generate-key-pair", CREDENTIALS),
    ),
)
