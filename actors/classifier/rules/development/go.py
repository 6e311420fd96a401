"""The Go toolchain."""

from actors.classifier.judging.common import (
    CHECK,
    INSTALL,
    NETWORK,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    WRAPPER,
    WRITE_OUTSIDE,
)
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.choices import limited

_GO = """-v -x -a -n -c -race -short -cover -json -failfast -benchmem -trimpath -run=data -skip=data
    -bench=data -list=data -count= -timeout= -tags= -p= -parallel= -cpu= -benchtime= -shuffle=
    -covermode= -coverpkg= -buildvcs -fullpath -vet= -o=write -coverprofile=write -cpuprofile=write
    -memprofile=write -trace=write -outputdir=write -exec=script -toolexec=script
    -mod= -blockprofile=write -mutexprofile=write -msan -asan"""
_GOLANGCI = """-v --verbose --timeout= -E= --enable= -D= --disable= --enable-only= --disable-all
    --no-config -c=read --config=read --fast --fast-only --new --new-from-rev= --build-tags= --tests
    --max-issues-per-linter= --max-same-issues= --exclude-use-default --color= --help --fix:write"""

SUBJECT = Subject(
    rows=(
        Row("go test|build|vet", CHECK, _GO, "target"),
        Row("go version|doc|help", READ, "-all -src -short -u", "printed"),
        Row("go list", READ, "-m -e -json -deps -test -find -f=data -tags=", "target"),
        Row("go env", READ, "-json", "variable"),
        Row("go env -w|-u", WRITE_OUTSIDE),
        Row("go mod graph|verify|why", READ, "-m", "printed"),
        Row("go get|install|mod|work", INSTALL),
        Row("go run", SCRIPT_FILE, "-tags= -ldflags= -exec=script", "run"),
        Row("go tool", WRAPPER, "", "command"),
        Row("go fmt|generate|fix|clean", REWRITE),
        Row("gofmt|goimports|gofumpt", CHECK, "-l -d -s -e -w:write", "read"),
        Row("golangci-lint run", CHECK, _GOLANGCI, "read"),
        Row("golangci-lint version|linters", READ, "", "none"),
        Row("golangci-lint fmt|migrate|cache", REWRITE),
        Row("staticcheck|errcheck|revive|ineffassign", CHECK, "-checks= -tags=", "target"),
        Row("gosec", CHECK, "-quiet -tests -fmt= -exclude= -severity= -out=write", "target"),
        Row("gocyclo|gocognit|deadcode|unparam|golint", CHECK, "-over= -top= -test", "target"),
        Row("govulncheck", NETWORK),
        Row("goreleaser", RELEASE),
        Row("goreleaser check|build|init|healthcheck|help|completion|jsonschema", REWRITE),
        Row("goreleaser --snapshot|--version|--help", REWRITE),
        Row("ko build|publish|apply", RELEASE),
    ),
    options={"go": "-C=folder"},
    handlers={"go": limited({"-mod": "readonly|vendor"})},  # `-mod=mod` rewrites go.mod.
)
