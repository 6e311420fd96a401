"""Linters of infrastructure files. They read those files, and reach no cloud or cluster."""

from actors.classifier.judging.common import CHECK, INSTALL
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.choices import limited

_TFLINT = """--recursive --chdir=folder -f= --format= -c=read --config=read --no-color --color
    --minimum-failure-severity= --enable-rule= --disable-rule= --only= --filter=data --force
    --call-module-type= --module --no-module --var-file=read --fix:write"""
_TFSEC = """-f= --format= -m= --minimum-severity= -e= --exclude= --exclude-path=data --no-color
    --no-colour -s --soft-fail --concise-output --include-passed --exclude-downloaded-modules
    --no-module-downloads --tfvars-file=read --config-file=read -O=write --out=write"""
_CHECKOV = """-d=read --directory=read -f=read --file=read --framework= --skip-framework= -c=
    --check= --skip-check= --skip-path=data --quiet --compact -s --soft-fail --skip-download -o=
    --output= --output-file-path=write"""
_KUBE_LINTER = """--config=read --format= --include= --exclude= --add-all-built-in -v --verbose
    --do-not-auto-add-defaults --fail-if-no-objects-found --fail-on-invalid-resource"""
_KUBE_SCORE = "-o= --output-format= --ignore-test= --enable-optional-test= --exit-one-on-warning -v"
_KUBECONFORM = """-strict -summary -verbose -ignore-missing-schemas -exit-on-error -output= -skip=
    -kubernetes-version= -n= --strict --summary --verbose --ignore-missing-schemas"""
_CONFTEST = """-p=read --policy=read -d=read --data=read -n= --namespace= --all-namespaces -o=
    --output= --no-color --combine --fail-on-warn --no-fail --strict --parser= --trace --quiet"""
_OPA = """-[vbcS] -[f]= -[r]=data --verbose --strict --bundle --coverage --format= --run=data
    --ignore=data --timeout= --threshold= --explain= --v0-compatible --v1-compatible"""
_CFN_LINT = """-t=read --template=read -f= --format= -i= --ignore-checks= -c= --include-checks= -r=
    --regions= --non-zero-exit-code= --output-file=write"""
_ANSIBLE_LINT = """-[qvps] -[fxtw]= -[c]=read --format= --profile= --strict --offline --nocolor
    --parseable --exclude=data --skip-list= --warn-list= --tags= --config-file=read -L --list-rules
    --show-relpath --fix:write --sarif-file=write"""
_HADOLINT = """-[V] -[ft]= -[c]=read --no-color --no-fail --ignore= --format= --failure-threshold=
    --config=read --strict-labels --verbose"""
_HELM_LINT = "--strict --quiet --with-subcharts -f=target --values=target --set= --kube-version="

SUBJECT = Subject(
    rows=(
        Row("tflint", CHECK, _TFLINT, "none"),
        Row("tflint --init", INSTALL),
        Row("tfsec", CHECK, _TFSEC, "target"),
        Row("checkov", CHECK, _CHECKOV, "none"),
        Row("terraform|tofu validate", CHECK, "-chdir=folder -json -no-color -no-tests", "none"),
        Row("kube-linter lint", CHECK, _KUBE_LINTER, "target"),
        Row("kube-score score", CHECK, _KUBE_SCORE, "target"),
        Row("kubeconform", CHECK, "", "target"),
        Row("helm lint", CHECK, _HELM_LINT, "target"),
        Row("terraform|tofu|packer fmt -check", CHECK, "-recursive -diff -no-color", "read"),
        Row("conftest test|verify", CHECK, _CONFTEST, "target"),
        Row("opa check|test", CHECK, _OPA, "target"),
        Row("opa fmt", CHECK, "-[ld] --list --diff --fail -[w]:write --write:write", "read"),
        Row("regal lint", CHECK, "-f= --format= --no-color", "target"),
        Row("cfn-lint", CHECK, _CFN_LINT, "target"),
        Row("cfn-guard validate|test", CHECK, "-[rdt]=read --rules=read --data=read", "none"),
        Row("puppet-lint|cookstyle", CHECK, "--fail-on-warnings", "read"),
        Row("ansible-lint", CHECK, _ANSIBLE_LINT, "target"),
        Row("hadolint", CHECK, _HADOLINT, "read"),
        Row("promtool check config|rules", CHECK, "--syntax-only", "read"),
        Row("promtool test rules", CHECK, "", "read"),
    ),
    options={"kubeconform": _KUBECONFORM},
    handlers={"checkov": limited({"-o|--output": "cli|json|junitxml"})},  # Others write a file.
)
