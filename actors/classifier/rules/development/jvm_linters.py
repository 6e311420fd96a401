"""Linters and inspectors of Java, Kotlin, Scala and Clojure, run without a build tool."""

from actors.classifier.judging.common import CHECK, READ
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

_DETEKT = """-i=read --input=read -c=read --config=read -b=read --baseline=read --all-rules
    --parallel --build-upon-default-config --excludes=data --includes=data"""
_PMD = "-d=read --dir=read -R=target --rulesets=target --no-cache --no-progress -r=write"
_DRY_RUN = "-- --set-exit-if-changed --aosp --kotlinlang-style --google-style"

SUBJECT = Subject(
    rows=(
        Row("detekt|detekt-cli", CHECK, _DETEKT, "none"),
        Row("checkstyle", CHECK, "-c=target -f= -e=list --exclude=list -o=write", "target"),
        Row("pmd check", CHECK, _PMD, "target"),
        Row("google-java-format|ktfmt -n|--dry-run", CHECK, _DRY_RUN, "target"),
        Row("scalafmt --check|--test", CHECK, "-- --quiet --non-interactive", "target"),
        Row("clj-kondo --lint", CHECK, "--parallel --fail-level=", "read"),
        Row("cljfmt check", CHECK, "", "read"),
        Row("javap", READ, "-c -p -v -l -s -public -private -cp=read -classpath=read", "target"),
    ),
)
