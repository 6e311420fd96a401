"""Registries, app stores, payments and paid messaging."""

from actors.classifier.judging.common import CREDENTIALS, DRY_RUN, RELEASE
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.operations.verbs import LOCAL, SPENDS, by_verb

_SHIPS = """deliver pilot supply release* beta* deploy* publish* distribute* upload_* submit*
    promote* testflight appstore app_store playstore play_store produce pod_push *_distribution"""
_SIGNS = "match|cert|sigh|pem|spaceauth|sync_code_signing|get_certificates|*_keychain"

SUBJECT = Subject(
    rows=(
        Row("npm|pnpm|bun|cargo|poetry|uv|deno|jsr publish --dry-run", DRY_RUN),
        Row("flutter|dart pub publish --dry-run", DRY_RUN),
        Row("mix hex.publish --dry-run", DRY_RUN),
        Row("semantic-release|release-it --dry-run", DRY_RUN),
        Row("stripe", SPENDS),
        Row("eas build", SPENDS),
        Row("eas build --local", LOCAL),
        Row("eas build --local --auto-submit", RELEASE),
        Row("eas build:configure|update:configure|build:run|config|diagnostics", LOCAL),
        Row("fastlane", LOCAL),
        Row(f"fastlane ... {'|'.join(_SHIPS.split())}", RELEASE),
        Row(f"fastlane ... {_SIGNS}", CREDENTIALS),
        Row("altool --upload-app|--upload-package|--notarize-app", RELEASE),
        Row("notarytool submit", RELEASE),
        Row("notarytool store-credentials", CREDENTIALS),
        Row("iTMSTransporter|chrome-webstore-upload", RELEASE),
        Row("web-ext sign", RELEASE),
        Row("snapcraft upload|release|promote|close", RELEASE),
        Row("butler push", RELEASE),
        Row("shorebird release|patch", RELEASE),
        Row("cast send|publish", SPENDS),
        Row("cast wallet", CREDENTIALS),
        Row("solana|spl-token transfer", SPENDS),
        Row("bitcoin-cli|lncli send*|pay*", SPENDS),
    ),
    handlers={
        **by_verb("eas appcenter code-push asc msstore", change=RELEASE),
        **by_verb("twilio vonage paddle braintree", change=SPENDS),
    },
)
