"""Linters of scripts, prose, schemas and configuration files."""

from actors.classifier.judging.common import CHECK
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.choices import limited

_SHELLCHECK = """-[xa] -[eSsfio]= -[P]=list --severity= --shell= --exclude= --format= --include=
    --enable= --external-sources --check-sourced --source-path=list --color --norc"""
_SHFMT = "-d -l -s -i= -ci -bn -sr -kp -fn -ln= --diff --list --indent= -w:write --write:write"
_YAMLLINT = """-[s] -[f]= -[c]=read -[d]=data --strict --format= --config-file=read --no-warnings
    --config-data=data --list-files"""
_MARKDOWNLINT = """-f:write --fix:write -c=read --config=read -i=data --ignore=data --disable= -q
    --enable= -d --dot --quiet -j --json -o=write --output=write"""
_CODESPELL = """-[dfHs] -[qLS]=data -[I]=read --skip=data --ignore-words-list=data --quiet-level=
    --ignore-words=read --count --summary --check-filenames --check-hidden --builtin= -[w]:write
    --write-changes:write"""
_TYPOS = "--format= --diff --exclude=data --hidden --config=read -w:write --write-changes:write"
_SQLFLUFF = """-[vn] -[dfrep]= --dialect= --format= --rules= --exclude-rules= --processes= --nocolor
    --nofail --verbose --disable-progress-bar --config=read --write-output=write"""
_BUF = "--path=read --exclude-path=list --error-format="
_CPPCHECK = """-q --quiet --enable= --std= --language= --error-exitcode= --inline-suppr --force
    --inconclusive --suppress=data -[I]=list -[j]= --output-file=write"""

SUBJECT = Subject(
    rows=(
        Row("shellcheck", CHECK, _SHELLCHECK, "read"),
        Row("shfmt", CHECK, _SHFMT, "read"),
        Row("yamllint", CHECK, _YAMLLINT, "read"),
        Row("actionlint", CHECK, "-color -no-color --no-color -oneline -ignore=data", "read"),
        Row("markdownlint|markdownlint-cli2", CHECK, _MARKDOWNLINT, "read"),
        Row("codespell", CHECK, _CODESPELL, "target"),
        Row("typos", CHECK, _TYPOS, "read"),
        Row("editorconfig-checker", CHECK, "-no-color -exclude=data", "read"),
        Row("taplo check|lint", CHECK, "", "read"),
        Row("taplo fmt|format --check", CHECK, "-- --diff", "read"),
        Row("sqlfluff lint|parse", CHECK, _SQLFLUFF, "read"),
        Row("buf lint|build|ls-files", CHECK, _BUF, "none"),  # An operand may be a remote module.
        Row("buf lint .|proto|protos|api", CHECK, _BUF, "none"),
        Row("buf format", CHECK, f"{_BUF} -d --diff --exit-code -w:write --write:write", "none"),
        Row("cppcheck", CHECK, _CPPCHECK, "read"),
        Row("luacheck", CHECK, "-q --quiet --no-color --codes --std=", "read"),
        Row("stylua --check", CHECK, "--", "read"),
        Row("hlint", CHECK, "", "read"),
    ),
    handlers={  # Settings in any other form are a script.
        "markdownlint|markdownlint-cli2": limited({"-c|--config": r".*\.(?:jsonc?|ya?ml|toml)"})
    },
)
