"""Rules for running things: clouds, databases, secret stores, networks and the machine itself."""

from actors.classifier.rules.operations import (
    agents,
    cloud,
    clusters,
    containers,
    databases,
    hosting,
    infrastructure,
    migrations,
    network,
    queues,
    secrets,
    storage,
    stores,
    system,
)

SUBJECTS = (
    agents.SUBJECT,
    cloud.SUBJECT,
    clusters.SUBJECT,
    containers.SUBJECT,
    databases.SUBJECT,
    hosting.SUBJECT,
    infrastructure.SUBJECT,
    migrations.SUBJECT,
    network.SUBJECT,
    queues.SUBJECT,
    secrets.SUBJECT,
    storage.SUBJECT,
    stores.SUBJECT,
    system.SUBJECT,
)
