"""Every subject's rules, indexed by program."""

from actors.classifier.judging.table import Catalogue, Program, index
from actors.classifier.rules import builtins, unlisted, wrappers
from actors.classifier.rules.development import (
    dart,
    dotnet,
    files,
    finding,
    forges,
    git,
    go,
    infrastructure_linters,
    javascript,
    jvm,
    jvm_linters,
    linters,
    other_languages,
    packages,
    php,
    python,
    python_checks,
    readers,
    ruby,
    rust,
    swift,
    tasks,
    text_tools,
    version_control,
)
from actors.classifier.rules.development.versions import VERSION_FLAGS
from actors.classifier.rules.operations import (
    agents,
    cloud,
    clusters,
    containers,
    databases,
    devices,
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
from events.containment import folded
from events.patterns import lazily

DEVELOPMENT = (
    dart.SUBJECT,
    dotnet.SUBJECT,
    files.SUBJECT,
    finding.SUBJECT,
    forges.SUBJECT,
    git.SUBJECT,
    go.SUBJECT,
    infrastructure_linters.SUBJECT,
    javascript.SUBJECT,
    jvm.SUBJECT,
    jvm_linters.SUBJECT,
    linters.SUBJECT,
    other_languages.SUBJECT,
    packages.SUBJECT,
    php.SUBJECT,
    python.SUBJECT,
    python_checks.SUBJECT,
    readers.SUBJECT,
    ruby.SUBJECT,
    rust.SUBJECT,
    swift.SUBJECT,
    tasks.SUBJECT,
    text_tools.SUBJECT,
    version_control.SUBJECT,
)
OPERATIONS = (
    agents.SUBJECT,
    cloud.SUBJECT,
    clusters.SUBJECT,
    containers.SUBJECT,
    databases.SUBJECT,
    devices.SUBJECT,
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
SUBJECTS = (builtins.SUBJECT, wrappers.SUBJECT, *DEVELOPMENT, *OPERATIONS)
PROGRAMS = index(SUBJECTS)

_FAMILY = lazily(r"(python|pip|ruby|perl|php)[0-9.]+|(mkfs|newfs)[._]\w+")
# Words in capitals alone are SQL, and no file.
_MIXED_CASE = {folded(name): name for name in PROGRAMS if not (name.islower() or name.isupper())}


def usual_spelling(name: str) -> str:
    """On a Mac's disk, `RM` finds `rm`."""
    name = folded(name)
    return _MIXED_CASE.get(name, name)


def find_program(name: str) -> Program | None:
    if name in PROGRAMS:
        return PROGRAMS[name]
    family = None if name.isalpha() else _FAMILY.fullmatch(name)
    return PROGRAMS[family[family.lastindex or 0]] if family else None


CATALOGUE = Catalogue(find_program, usual_spelling, VERSION_FLAGS, unlisted.judge)
