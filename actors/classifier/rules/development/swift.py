"""The Swift and Xcode toolchain."""

from actors.classifier.rules.common import (
    CHECK,
    CREDENTIALS,
    INSTALL,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    TASK,
)
from actors.classifier.table import Row, Subject

_SWIFT = """-c= --configuration= -v --verbose --filter=data --skip=data --parallel --target=
    --product= --skip-build --build-tests --enable-code-coverage --package-path=folder"""
_XCODE = "-project=read -workspace=read -scheme= -configuration= -sdk= -destination=data -quiet"

SUBJECT = Subject(
    rows=(
        Row("swift test|build", CHECK, _SWIFT, "none"),
        Row("swift", SCRIPT_FILE, "-e=code", "run", stdin="code"),
        Row("swift package", INSTALL),
        Row("swift package-registry publish", RELEASE),
        Row("swift package-registry login|logout", CREDENTIALS),
        Row("swiftc", REWRITE, "-o=write"),
        Row("swiftlint", CHECK, "--strict --quiet", "none"),
        Row("swiftlint lint", CHECK, "--strict --quiet --fix:write", "read"),
        Row("swiftformat", REWRITE, "", "write"),
        Row("swiftformat --lint", CHECK, "", "read"),
        Row("xcodebuild", TASK, "-derivedDataPath=write -archivePath=write -exportPath=write"),
        Row("xcodebuild build|test|analyze", CHECK, "", "none"),
        Row("xcodebuild -list|-version|-showsdks", READ, "-json", "none"),
        Row("altool --upload-app|--upload-package|--notarize-app", RELEASE),
        Row("notarytool submit", RELEASE),
        Row("notarytool store-credentials", CREDENTIALS),
        Row("pod trunk push|delete|deprecate|add-owner|remove-owner", RELEASE),
        Row("pod trunk register", CREDENTIALS),
        Row("pod repo push", RELEASE),
        Row("carthage bootstrap|update", INSTALL),
    ),
    options={"xcodebuild": _XCODE},
)
