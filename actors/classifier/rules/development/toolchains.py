"""Go, Rust, Python and other languages: what only checks or builds, and what runs code."""

from actors.classifier.call import Call
from actors.classifier.rules.common import (
    CHECK,
    CREDENTIALS,
    INSTALL,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    TASK,
    WRAPPER,
)
from actors.classifier.table import Row, Subject

_GO = """-v -x -a -n -c -race -short -cover -json -failfast -benchmem -trimpath -run=data -skip=data
    -bench=data -list=data -count= -timeout= -tags= -p= -parallel= -cpu= -benchtime= -shuffle=
    -covermode= -coverpkg= -buildvcs -o=write -coverprofile=write -cpuprofile=write
    -memprofile=write -trace=write -outputdir=write -exec=script -toolexec=script -C=folder"""
_GOLANGCI = """-v --verbose --timeout= -E= --enable= -D= --disable= --enable-only= --disable-all
    --no-config -c=read --config=read --fast --new --new-from-rev= --build-tags= --tests
    --max-issues-per-linter= --max-same-issues= --fix:write"""
_CARGO = """-[qvr] -[pjF]= --package= --release --workspace --all --all-targets --all-features --lib
    --no-default-features --features= --bin= --bins --test= --tests --example= --examples --doc
    --locked --offline --frozen --quiet --verbose --no-run --no-fail-fast --no-deps --target=
    --manifest-path=read --target-dir=write --message-format= --exclude= --profile= --nocapture
    --ignored --exact --test-threads= --show-output -[DWA]="""
_PYTEST = """-[qvxsl] -[km]=data -[nrW]= --tb= --maxfail= --lf --ff --co --collect-only --verbose
    --quiet --no-header --durations= --cov --no-cov --disable-warnings --timeout= --ignore=list
    --deselect= --strict-markers --color= --junitxml=write --junit-xml=write --basetemp=sweep"""
_RUFF = """-[q] --quiet --select= --ignore= --extend-select= --statistics --no-cache
    --output-format= --no-fix --fix:write --output-file=write -[o]=write"""
_RUNNER = "-[pn]= --with= --python= --extra= --group= --project= --directory=folder --env-file=read"
_DOTNET = "-c= --configuration= --no-restore --no-build --filter=data"
_MYPY = "--strict --ignore-missing-imports --pretty --show-error-codes --no-error-summary -[pm]="


def _python(call: Call) -> None:
    """`python -m pip` is pip behind a wrapper."""
    switches = ("-u", "-I", "-B", "-O", "-E", "-s")
    args = call.args[next((at for at, a in enumerate(call.args) if a not in switches), 0) :]
    if args[:1] == ["-m"] and args[1:]:
        call.run(args[1:])
    elif args and args[0].endswith("manage.py"):
        call.note(SCRIPT_FILE)
        call.run(["django-admin", *args[1:]])
    else:
        call.follow_table()


SUBJECT = Subject(
    rows=(
        Row("go test|build|vet", CHECK, _GO, "target"),
        Row("go version|doc", READ, "-all -src -short -u", "printed"),
        Row("go list", READ, "-m -json -deps -f=data -tags=", "target"),
        Row("go env", READ, "-json", "variable"),
        Row("go get|install|mod", INSTALL),
        Row("go run", SCRIPT_FILE, "-tags= -ldflags=", "run"),
        Row("go fmt|generate|fix", REWRITE),
        Row("gofmt|goimports|gofumpt", CHECK, "-l -d -s -e -w:write", "read"),
        Row("golangci-lint run", CHECK, _GOLANGCI, "read"),
        Row("staticcheck", CHECK, "-checks= -tags=", "read"),
        Row("goreleaser release|publish", RELEASE),
        Row("cargo test|t|build|b|check|c|clippy|doc|bench|tree", CHECK, _CARGO, "target"),
        Row("cargo nextest run", CHECK, _CARGO, "target"),
        Row("cargo fmt --check", CHECK, "--all", "none"),
        Row("cargo fmt|fix|clean", REWRITE),
        Row("cargo run|r", SCRIPT_FILE),
        Row("cargo add|remove|install|uninstall|update|fetch", INSTALL),
        Row("cargo publish|yank|owner", RELEASE),
        Row("cargo login|logout", CREDENTIALS),
        Row("python|python3", SCRIPT_FILE, "-[c]=code -[m]=module -[WX]=", "run", stdin="code"),
        Row("pytest|py.test", CHECK, _PYTEST, "target"),
        Row("mypy|pyright", CHECK, _MYPY, "read"),
        Row("flake8|pylint|shellcheck", CHECK, "--max-line-length= --select= --disable=", "read"),
        Row("ruff check", CHECK, _RUFF, "read"),
        Row("ruff format", REWRITE, "", "write"),
        Row("ruff format --check|--diff", CHECK, "--quiet", "read"),
        Row("black|isort", REWRITE, "", "write"),
        Row("black|isort --check|--diff|--check-only", CHECK, "--quiet", "read"),
        Row("uv|poetry|pipenv|pdm|hatch|pipx|conda run", WRAPPER, _RUNNER, "command"),
        Row("uvx", WRAPPER, "--from= --with= --python=", "command"),
        Row("uv|poetry|pdm|hatch|flit publish", RELEASE),
        Row("twine upload|register", RELEASE),
        Row("ruby", SCRIPT_FILE, "-[e]=code -[rI]=", "run", stdin="code"),
        Row("perl", SCRIPT_FILE, "-[eE]=code -[MI]=", "run", stdin="code"),
        Row("perl|ruby -i", REWRITE, "-[eE]=code -[MI]=", "write"),
        Row("php", SCRIPT_FILE, "-[r]=code -[d]=", "run", stdin="code"),
        Row("osascript|lua|Rscript", SCRIPT_FILE, "-[e]=code", "run", stdin="code"),
        Row("bundle|composer exec", WRAPPER, "", "command"),
        Row("rspec|phpunit", CHECK, "--filter=data -e=data --fail-fast", "target"),
        Row("rubocop", CHECK, "", "read"),
        Row("gem push|yank|owner", RELEASE),
        Row("dotnet|swift test|build", CHECK, _DOTNET, "target"),
        Row("dotnet run|publish", TASK),
        Row("dotnet nuget push|delete", RELEASE),
        Row("mix test|compile", CHECK, "", "target"),
        Row("mix hex.publish", RELEASE),
        Row("flutter|dart test|analyze", CHECK, "", "target"),
        Row("flutter|dart pub publish", RELEASE),
        Row("gcc|g++|cc|clang|clang++|rustc", REWRITE, "-[o]=write"),
    ),
    handlers={"python|python3": _python},
)
