"""The Swift and Xcode toolchain."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CHECK,
    CREDENTIALS,
    INSTALL,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    TASK,
)
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

_SWIFT = """-c= --configuration= -v --verbose --filter=data --skip=data --parallel --target=
    --product= --skip-build --build-tests --enable-code-coverage --package-path=folder -q --quiet
    --no-parallel --num-workers= -l --list-tests --show-bin-path --show-codecov-path
    --disable-automatic-resolution --scratch-path=write --xunit-output=write"""
_SWIFTLINT = "--strict --quiet --lenient --no-cache --reporter= --config=target --output=write"
_XCODE_CHECKS = """-testPlan= -target= -arch= -enableCodeCoverage= -parallel-testing-enabled=
    -derivedDataPath=write -resultBundlePath=write"""
_XCODE = "-project=read -workspace=read -scheme= -configuration= -sdk= -destination=data -quiet"
_PICKS_TESTS = ("-only-testing:", "-skip-testing:")
_UNSIGNED = ("CODE_SIGNING_ALLOWED=NO", "CODE_SIGNING_REQUIRED=NO")


def _xcodebuild(call: Call) -> None:
    call.args = [
        "-quiet" if arg in _UNSIGNED or arg.startswith(_PICKS_TESTS) else arg for arg in call.args
    ]
    call.follow_table()


SUBJECT = Subject(
    rows=(
        Row("swift test|build", CHECK, _SWIFT, "none"),
        Row("swift", SCRIPT_FILE, "-e=code", "run", stdin="code"),
        Row("swift test list", READ, _SWIFT, "none"),
        Row("swift package", INSTALL),
        Row("swift package describe|dump-package", READ, "--type=", "none"),
        Row("swift package show-dependencies", READ, "--format=", "none"),
        Row("swift-format lint", CHECK, "-[rsp] --recursive --strict --parallel", "read"),
        Row("swift format lint", CHECK, "-[rsp] --recursive --strict --parallel", "read"),
        Row("swift package-registry publish", RELEASE),
        Row("swift package-registry login|logout", CREDENTIALS),
        Row("swiftc", REWRITE, "-o=write"),
        Row("swiftlint", CHECK, _SWIFTLINT, "none"),
        Row("swiftlint rules", READ, "--enabled --disabled", "printed"),
        Row("swiftlint lint", CHECK, f"{_SWIFTLINT} --fix:write", "read"),
        Row("swiftformat", REWRITE, "", "write"),
        Row("swiftformat --lint", CHECK, "--quiet --verbose --lenient --swiftversion=", "read"),
        Row("xcodebuild", TASK, "-derivedDataPath=write -archivePath=write -exportPath=write"),
        Row("xcodebuild build|test|analyze|build-for-testing", CHECK, _XCODE_CHECKS, "none"),
        Row("xcodebuild -list|-version|-showsdks|-showdestinations", READ, "-json", "none"),
        Row("altool --upload-app|--upload-package|--notarize-app", RELEASE),
        Row("notarytool submit", RELEASE),
        Row("notarytool store-credentials", CREDENTIALS),
        Row("pod trunk push|delete|deprecate|add-owner|remove-owner", RELEASE),
        Row("pod trunk register", CREDENTIALS),
        Row("pod repo push", RELEASE),
        Row("carthage bootstrap|update", INSTALL),
    ),
    options={"xcodebuild": _XCODE},
    handlers={"xcodebuild": _xcodebuild},
)
