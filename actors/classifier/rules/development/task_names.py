"""What a task or a package script does, as far as its name tells."""

import re

from actors.classifier.judging.common import CHECK, DEPLOY, MIGRATION, RELEASE, TASK
from actors.classifier.judging.findings import Rule
from actors.classifier.rules import signs
from events.patterns import lazily

_CHECKS = "test tests lint typecheck check checks build compile vet tsc types clippy assemble"
# Any other word beside a check, as in `test:e2e:record`, may ask for something more.
_SCOPES = """all unit units integration int e2e ci cov coverage fast quick slow short full smoke
    once run only offline race bench benchmark benchmarks perf property security strict verbose
    quiet silent changed affected parallel regression functional component components contract
    a11y node browser js ts tsx css scss styles md markdown json yaml go py python rust java kotlin
    shell sh type web app apps api cli core lib libs client server frontend backend packages pkg
    src docs esm cjs umd debug linux darwin macos windows wasm eslint mypy pytest vitest jest"""
_CHECK_WORDS = frozenset(_CHECKS.split())
_HARMLESS_WORDS = _CHECK_WORDS.union(_SCOPES.split())
_CHECKS_UNDER_ANOTHER_NAME = lazily(
    r"(?:fmt|format|prettier|spotless|ktlint)[:_-]?check|check[:_-](?:fmt|format|formatting)"
    r"|type[:_-]check|(?:unit|integration|e2e|ci)[:_-]tests?"
)
_BY_WORD = {
    "deploy": DEPLOY,
    "redeploy": DEPLOY,
    "undeploy": DEPLOY,
    "publish": RELEASE,
    "unpublish": RELEASE,
    "release": RELEASE,
    "migrate": MIGRATION,
    "migration": MIGRATION,
    "migrations": MIGRATION,
}
_ONLY_PREPARES = frozenset(("dry", "dryrun", "notes", "check", "lint"))
# After these, `release` is the name of a build profile.
_TAKES_A_PROFILE = frozenset(("build", "assemble", "bundle", "compile", "test", "install"))
_INFRASTRUCTURE = frozenset(("terraform", "tf", "infra", "cdk", "pulumi", "k8s", "helm"))
_BY_PAIR = (
    (_INFRASTRUCTURE, {"apply", "destroy", "up", "upgrade"}, DEPLOY),
    ({"docker", "image", "images"}, {"push"}, RELEASE),
    ({"upload"}, {"archives", "pypi"}, RELEASE),
)


def task_rule(name: str) -> Rule:
    words = signs.words_of(name)
    if rule := signs.rule_for(words):
        return rule
    for subjects, verbs, rule in _BY_PAIR:
        if subjects.intersection(words) and verbs.intersection(words):
            return rule
    for word in words:
        if word in _BY_WORD and not (word == "release" and words[0] in _TAKES_A_PROFILE):
            stays_here = word == "publish" and "local" in words
            return TASK if stays_here or _ONLY_PREPARES.intersection(words) else _BY_WORD[word]
    if _CHECKS_UNDER_ANOTHER_NAME.fullmatch(name.lower()):
        return CHECK
    is_plain = re.fullmatch(r"[A-Za-z][\w:-]*", name, re.ASCII)  # `test.ts` is a file.
    if is_plain and words[0] in _CHECK_WORDS and _HARMLESS_WORDS.issuperset(words):
        return CHECK
    return TASK


def names_a_change(argument: str) -> bool:
    """Whether an argument to a check, as in `yarn lint fix`, reads as a further order."""
    orders = "fix write update clean install init watch dev serve start upload push setup reset"
    return argument in orders.split() or argument in _BY_WORD
