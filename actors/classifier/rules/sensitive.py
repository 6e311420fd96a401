"""Names that matter wherever they appear: secrets, control files and production."""

import re

from actors.classifier.findings import Rule
from actors.classifier.rules import common


def _any_path(*endings: str) -> re.Pattern[str]:
    """Each pattern starts at a path component and runs to the end of a lower-case path."""
    return re.compile(rf"/(?:{'|'.join(endings)})/?\Z", re.DOTALL)


_AND_BELOW = "(?:/.*)?"
_CONFIG = r"\.(?:json|ya?ml|toml|ini|txt|csv|xml|properties|db)(?:\.enc)?"

_SECRET = _any_path(
    r"\.env(?:rc|[.*_-][^/]*)?",
    r"[^/]+\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keychain(?:-db)?|tfvars|tfstate)",
    r"id_(?:rsa|dsa|ecdsa|ed25519)[^/]*",
    r"\.(?:netrc|npmrc|pypirc|pgpass|my\.cnf|git-credentials|vault-token|htpasswd|dev\.vars|s3cfg)",
    rf"\.?(?:credentials|secrets?)(?:\.[\w-]+)?{_CONFIG}|\.?credentials|\.secrets?|kubeconfig",
    r"[^/]*(?:service[_-]?account|client[_-]secret|[_-]credentials|adminsdk)[^/]{0,80}\.json",
    rf"\.?secrets/[^/.]*(?:{_CONFIG})?",
    rf"\.(?:ssh|aws|azure|gnupg|kube|password-store|config/(?:gh|gcloud|op|stripe)){_AND_BELOW}",
    r"\.docker/config\.json|\.codex/auth\.json|\.claude\.json",
    r"[^/]+\.(?:tfstate\.backup|tfvars\.json|kubeconfig|ovpn|keytab|agekey|jceks|pkcs12)",
    r"\.(?:terraformrc|boto|mylogin\.cnf|pg_service\.conf|dockercfg|databrickscfg|sentryclirc)",
    r"\.(?:flaskenv|authinfo|dev\.vars\.[\w-]+|vault[_-]pass(?:word)?(?:\.txt)?)|_netrc",
    r"(?:key|keystore)\.properties|wallet\.dat|rclone\.conf|private[_-]key|credentials\.tfrc\.json",
    rf"\.(?:oci|fly|doppler|railway|gsutil|config/(?:doctl|hcloud|glab-cli|sops|rclone)){_AND_BELOW}",
    r"\.config/(?:hub|github-copilot/\w+\.json|configstore/firebase-tools\.json)",
    r"\.(?:composer|config/containers|local/share/opencode)/auth\.json|com\.vercel\.cli/auth\.json",
    r"\.m2/settings(?:-security)?\.xml|\.wrangler/config/[^/]+|\.?huggingface/token|oauth_creds\.json",
    rf"(?:library/keychains|\.local/share/keyrings|run/secrets|etc/ssl/private){_AND_BELOW}",
    r"login data|logins\.json|key4\.db|cookies\.(?:sqlite|binarycookies)",
    r"etc/(?:kubernetes/[\w-]+\.conf|rancher/k3s/k3s\.yaml|wireguard/[^/]+)",
    r"etc/(?:g?shadow|master\.passwd|ssh/ssh_host_\w+_key)|proc/[^/]+/environ",
)
_NOT_SECRET = re.compile(
    r"[._-](?:example|sample|template|tmpl|dist|defaults|schema)(?:\.\w+)?\Z"
    r"|\.(?:pub|d\.ts|md)\Z|/known_hosts\Z|/(?:process|import\.meta|deno|bun|os)\.env\Z"
    r"|/(?:ca|cacert|ca-bundle|ca-cert|cert|certificate|chain|fullchain|csr)\.pem\Z"
    r"|[/._-](?:public|pub)(?:[_-]?key)?\.(?:pem|key)\Z"
)

_CONTROL = _any_path(
    r"\.git|\.git/(?:.*/)?(?:config(?:\.worktree)?|commondir|info/attributes)",
    rf"\.git/(?:modules/.*/)?hooks{_AND_BELOW}",
    rf"\.(?:husky|githooks|circleci|buildkite|codex|pagr|claude/hooks){_AND_BELOW}",
    rf"\.(?:github|gitea|forgejo)/(?:workflows|actions){_AND_BELOW}",
    r"\.gitlab-ci\.ya?ml|\.travis\.yml|jenkinsfile|(?:azure|bitbucket)-pipelines\.ya?ml",
    r"\.pre-commit-config\.ya?ml|\.?lefthook\.ya?ml|\.gitconfig|\.vscode/tasks\.json",
    r"\.(?:drone|woodpecker|appveyor|cirrus)\.ya?ml|cloudbuild\.ya?ml|buildspec\.ya?ml",
    r"\.gemini/settings\.json|\.vscode/mcp\.json|managed-settings\.json",
    # Python imports these as it starts, before any program's own code.
    r"(?:sitecustomize|usercustomize|_pagr_start)\.py|(?:site|dist)-packages/[^/]+\.pth",
    r"\.claude/settings[^/]*\.json|\.mcp\.json|\.cursor/(?:mcp|hooks)\.json",
)
_HOLDS_CONTROL_FILES = _any_path(r"\.claude|\.github|\.git/(?:objects|refs)")
_TOOLING = _any_path(r"\.git/.*", r"\.gitmodules", r"\.claude/(?:agents|commands|skills)/.*\.md")

_SECRET_NAME = re.compile(
    r"(?:^|_)(?:\w{0,12}(?:TOKEN|SECRET|PASSWORD)|PASSWD|PASS|PASSPHRASE|CREDENTIALS?|APIKEY|PAT)"
    r"(?:_(?:KEY|ACCESS_KEY|KEY_BASE|\d+))?$|(?<!PUBLIC)_KEY(?:_ID)?$|DATABASE_URL$"
    r"|(?:^|_)(?:SECRETS|MNEMONIC|SEED_PHRASE|CONNECTION_STRING|WEBHOOK_URL|BASIC_AUTH)$"
    r"|(?:MYSQL|DB)_PWD$|(?:POSTGRES(?:QL)?|MYSQL|MONGO(?:DB)?|DB)_UR[IL]$|^(?:BW|OP)_SESSION"
)
# Keys of a cache or a table, and keys that are made to be published.
_NOT_A_SECRET_NAME = re.compile(
    r"(?:^|_)(?:CACHE|SORT|PRIMARY|FOREIGN|PARTITION|IDEMPOTENCY|PUBLISHABLE|PUB|OBJECT|ISSUE)_KEY$"
    r"|(?:^|_)(?:PAGE|NEXT|CONTINUATION)_TOKEN$"
)
_PRODUCTION = re.compile(r"(?<![a-z])(?<!non-)(?<!pre-)prod(?:uction)?(?![a-z])", re.IGNORECASE)

HOLDS_A_COMMAND = re.compile(r"\w*(?:PAGER|EDITOR|_COMMAND|ASKPASS|EXTERNAL_DIFF)|VISUAL|GIT_SSH")


def is_secret(path: str) -> bool:
    """Case is ignored, as it is by the usual macOS filesystem."""
    name = "/" + path.lower().rstrip("*")
    return bool(_SECRET.search(name)) and not _NOT_SECRET.search(name)


def mentions_secret(word: str) -> bool:
    """For a word that may not be a path at all, such as `credentials` or `user.key`."""
    if len(word) > 1024 or "://" in word or not is_secret(word):
        return False
    return "/" in word or word.startswith("id_") or ("." in word and word.count(".key") == 0)


def control_rule(path: str, access: str) -> Rule | None:
    name = "/" + path.lower()
    if _CONTROL.search(name) or (access != "create" and _HOLDS_CONTROL_FILES.search(name)):
        return common.CONTROL
    return common.TOOL_FILE if _TOOLING.search(name) else None


def is_secret_name(variable: str) -> bool:
    name = variable[-80:].upper()
    return bool(_SECRET_NAME.search(name)) and not _NOT_A_SECRET_NAME.search(name)


def names_secret_variable(text: str) -> bool:
    return any(map(is_secret_name, re.findall(r"\w+", text)))


def is_production(word: str) -> bool:
    return bool(_PRODUCTION.search(word))
