"""Rules for working on code: reading and changing files, git, and each language's tools."""

from actors.classifier.rules.development import (
    files,
    forges,
    git,
    javascript,
    packages,
    readers,
    tasks,
    text_tools,
    toolchains,
)

SUBJECTS = (
    files.SUBJECT,
    forges.SUBJECT,
    git.SUBJECT,
    javascript.SUBJECT,
    packages.SUBJECT,
    readers.SUBJECT,
    tasks.SUBJECT,
    text_tools.SUBJECT,
    toolchains.SUBJECT,
)
