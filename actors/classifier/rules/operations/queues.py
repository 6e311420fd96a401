"""Message brokers and job queues."""

from actors.classifier.judging.common import CREDENTIALS, DEPLOY, DROP_DATA, NET
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.operations.verbs import LOCAL, by_verb

CLIENT = Rule("queue.client", "B", "talks to a message broker", (NET,))

_TOOLS = ("topics", "configs", "acls", "consumer-groups", "reassign-partitions", "delete-records")
_KAFKA = "|".join(f"kafka-{tool}{suffix}" for tool in _TOOLS for suffix in ("", ".sh"))

SUBJECT = Subject(
    rows=(
        Row(f"{_KAFKA}|kcat|kafkacat|mosquitto_pub|mosquitto_sub", CLIENT),
        Row(f"{_KAFKA} --create|--alter|--add|--remove|--execute", DEPLOY),
        Row(f"{_KAFKA} --delete|--delete-offsets|--offset-json-file", DROP_DATA),
        Row("rabbitmqctl cluster_status|report|environment", CLIENT),
        Row("nats sub|subscribe|context|rtt", CLIENT),
        Row("temporal server start-dev", LOCAL),
        Row("rpk topic consume", CLIENT),
        Row("celery ... purge", DROP_DATA),
        Row("rq empty", DROP_DATA),
        Row("mosquitto_passwd", CREDENTIALS),
    ),
    handlers=by_verb("rabbitmqctl rabbitmqadmin nats rpk confluent pulsar-admin temporal kafkactl"),
)
