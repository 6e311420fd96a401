"""Rules for running things: clouds, databases, secret stores, networks and the machine itself."""

from actors.classifier.rules.operations import cloud, databases, network, secrets, system

SUBJECTS = (
    cloud.SUBJECT,
    databases.SUBJECT,
    network.SUBJECT,
    secrets.SUBJECT,
    system.SUBJECT,
)
