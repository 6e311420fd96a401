"""Which files hold secrets: by a known name, by the words of a name, or by their folder."""

from functools import lru_cache

from actors.classifier.judging.path_patterns import AND_BELOW, any_path, any_word
from events.patterns import lazily

_DATA = any_word("""json5? jsonc ya?ml toml ini cfg conf txt csv tsv xml properties plist xcconfig
    config db dat bin b64 base64 asc gpg age enc pickle pkl edn hcl neon bak""")
_SOURCE = any_word("""[cm]?[jt]sx? pyi? go rs rb php java kts? scala cs fs swift dart exs? erl c cc
    cpp h hpp m mm lua vue svelte astro html erb s?css sql proto tf sh mdx? rst svg png snap""")
_SOURCE_FOLDER = any_word("""src lib libs internal pkg packages crates cmd app apps components
    tests? docs? node_modules vendor feat feature fix chore refactor origin""")

_KNOWN = any_path(
    r"\.env(?:rc|[.*_-][^/]*)?",
    r"[^/]+\.(?:env|pem|key|p8|pk8|p12|pfx|ppk|jks|keystore|kdbx|keychain(?:-db)?|tfvars|tfstate)",
    r"[^/]+\.(?:tfstate\.backup|tfvars\.json|kubeconfig|ovpn|keytab|agekey|jceks|pkcs12|snk)",
    r"[^/]*\.(?:secrets?|token|password|pass|passwd|creds|credentials|publishsettings|pubxml\.user)",
    r"id_(?:rsa|dsa|ecdsa|ed25519)[^/]*",
    r"\.(?:netrc|npmrc|pypirc|pgpass|my\.cnf|htpasswd|dev\.vars|s3cfg|renviron|msmtprc)",
    r"\.?credentials|kubeconfig(?:[._-][\w-]+)?(?<!\.go)(?<!\.py)(?<!\.ts)",
    r"[^/]*(?:service[_-]?account|client[_-]secret|adminsdk)[^/]{0,120}\.json",
    rf"\.(?:ssh|aws|azure|gnupg|kube|password-store|config/(?:gh|gcloud|op|stripe)){AND_BELOW}",
    r"\.docker/config\.json|\.claude\.json",
    r"\.(?:terraformrc|boto|mylogin\.cnf|pg_service\.conf|dockercfg|databrickscfg|sentryclirc)",
    r"\.(?:flaskenv|authinfo|dev\.vars\.[\w-]+)|_netrc",
    r"wallet\.dat|rclone\.conf|credentials\.tfrc\.json",
    rf"\.(?:oci|fly|doppler|railway|gsutil|config/(?:doctl|hcloud|glab-cli|sops|rclone)){AND_BELOW}",
    r"\.config/(?:hub|github-copilot/\w+\.json|configstore/firebase-tools\.json)",
    r"\.m2/settings(?:-security)?\.xml|\.wrangler/config/[^/]+|\.gradle/gradle\.properties",
    rf"(?:library/keychains|\.local/share/keyrings|run/secrets|etc/ssl/private){AND_BELOW}",
    r"login data|logins\.json|key4\.db|cookies\.(?:sqlite|binarycookies|txt)",
    r"etc/(?:kubernetes/[\w-]+\.conf|rancher/k3s/k3s\.yaml|wireguard/[^/]+)",
    r"etc/(?:g?shadow|master\.passwd|ssh/ssh_host_\w+_key)|proc/[^/]+/environ",
    # Where frameworks keep their passwords.
    r"wp-config(?:[.-][\w-]+)?\.php(?:\.\w+)?|app/etc/(?:env\.php|local\.xml)|localsettings\.php",
    r"sites/[^/]+/settings(?:\.\w+)?\.php|settings\.local\.php|config\.inc\.php|configuration\.php",
    r"(?:app_local|[\w-]+[.-]local|config/parameters|[\w-]+\.decrypt\.private)\.php",
    r"parameters\.ya?ml|local\.neon|auth\.json|config/(?:application|database)\.yml",
    r"local\.settings\.json|appsettings\.(?:production|staging|local)\.json|connectionstrings\.\w+",
    r"local_settings\.py|settings[/_]local\.py|instance/config\.py|[\w-]+\.secret\.exs",
    r"(?:keystore|signing|sentry|local|application-(?:local|prod\w*))\.properties",
    r"application-(?:local|prod\w*)\.ya?ml|(?:cypress|http-client\.private)\.env\.json",
    r"(?:\w+_)?(?:secrets|credentials)\.(?:h|hpp)|(?:config|settings)/secrets\.(?:py|php|rb|exs)",
    r"bootstrap/cache/config\.php|\.dbt/profiles\.ya?ml|wg\d+\.conf",
    r"\.runtimeconfig\.json|\.bundle/config|(?:group|host)_vars/(?:[^/]+/)?vault(?:\.ya?ml)?",
)
_FOLDER = lazily(
    r"/[._]?(?:[\w-]+[_-])?(?:secrets?|credentials|creds|passwords|private[_-]?keys?|keystores?)"
    r"(?:\.d)?(?=/|\Z)|/\.?keys(?=/)"
)
# The last word of a name says what a file is: `api-key.json`, but not `password-policy.json`.
_HEAD_WORD = lazily(
    r"(?:(?<![a-z])(?:keys?|pass|pwd?|pat|sa|creds?|jwt|mnemonic|logins?)"
    r"|(?:api|access|root|account|private|priv|secret|master|signing|license|auth|deploy|ssh)keys?"
    r"|tokens?|secrets?|passw(?:or)?ds?|passphrase|credentials?|keyfile|keypair"
    r"|(?:recovery|backup)[_-]?codes|seed[_-]?phrase)"
    r"(?:[._ -]*+(?:\d[\da-f]*+|\(\d\)|dev|development|test|ci|staging|prod|production|live|local"
    r"|old|new|backup|copy|file|plain|decrypted)){0,3}+"
    rf"(?P<extension>(?:\.{_DATA}){{0,2}})\Z"
)
_OTHER_SENSE = lazily(
    r"(?:design|theme|style|colou?r|added|special|css|translation|i18n|locale|cache|sort|primary"
    r"|foreign|hot|short(?:cut)?|public|pub|host|reset|forgot|change|external|sealed"
    r"|detect|scan|check|rotate|common|weak|first|second|multi|render)[._-]?\Z"
)
_WORDING = lazily(r"/(?:locales?|i18n|lang|translations|messages|design|styles?|themes?)/")
_IN_SOURCE = lazily(rf"/{_SOURCE_FOLDER}/")
_IS_SOURCE = lazily(rf"\.{_SOURCE}\Z|/\.\.\.\Z|/\.git(?:keep|ignore)\Z")
_HAS_DATA = lazily(rf"\.{_DATA}\Z")
_NOT_SECRET = lazily(
    r"(?<!\.apps)[._-](?:example|sample|template|tmpl|dist|defaults|schema)(?:\.\w+)?\Z"
    r"|\.(?:pub|d\.ts|md)\Z|/known_hosts\Z|/(?:process|import\.meta|deno|bun|os)\.env\Z"
    r"|/(?:ca|cacert|ca-bundle|ca-cert|cert|certificate|chain|fullchain|csr)\.pem\Z"
    r"|[/._-](?:public|pub)(?:[_-]?key)?\.(?:pem|key)\Z"
    r"|/(?:locales?|i18n|lang|translations|messages)/(?:[\w-]+/)?auth\.json\Z|/etc/passwd\Z"
    r"|/authorized_keys\Z"
)
# Most paths are source files, and a name of one that is a secret holds one of these.
_PLAIN_SOURCE = lazily(r"\.(?:[jt]sx?|go|rs|java|md|css|html)\Z")
_HIDDEN_OR_KEY = lazily(r"/\.\w|/id_|/etc/|/run/")

_SETTINGS = r"\.(?:json|ya?ml|toml|ini|cfg|conf|xml|properties|db)"
# A tool keeps its login with its settings, near the top of a hidden folder in the home folder.
_TOOL_SETTINGS = lazily(
    r"/(?:\.config/(?:configstore/)?|\.local/share/"
    r"|library/(?:application support|preferences)/|\.)"
    rf"(?P<tool>[\w. -]+?)(?:rc|cfg|(?:rc)?{_SETTINGS}|/(?:[\w.-]+/)?(?:[\w.-]+{_SETTINGS}"
    r"|\.?(?:config|auth|session|default|profiles?|\w+rc)))"
)
_HOLDS_NO_LOGIN = lazily(
    any_word("""bash zsh z?profile k?sh t?csh fish input n?vim ideavim nano emacs helix zed code
    vscode cursor editorconfig git tig lazygit tmux screen zellij alacritty kitty wezterm ghostty
    starship i3 sway hypr karabiner htop bat ripgrep direnv mise asdf nvm pyenv rbenv rustup cargo
    cache local ruff mypy pylint flake8 black eslint prettier rubocop golangci irb pry psql sqlite
    claude codex gemini agents oh-my-zsh npm bun deno pnpm go m2 gradle""")
    + r"(?![a-z]).*"
)


@lru_cache(maxsize=1024)
def holds_secrets(path: str) -> bool:
    """`path` is folded, and starts with a slash."""
    if _PLAIN_SOURCE.search(path) and not _HIDDEN_OR_KEY.search(path):
        return False
    is_secret = _KNOWN.search(path) or _is_in_a_secrets_folder(path) or _is_named_as_one(path)
    return bool(is_secret) and not _NOT_SECRET.search(path)


def _is_in_a_secrets_folder(path: str) -> bool:
    """Among source code, such a folder is a module, and only its data files count."""
    folder = _FOLDER.search(path)
    if not folder or _IS_SOURCE.search(path):
        return False
    return bool(_HAS_DATA.search(path)) or not _IN_SOURCE.search(path, 0, folder.start() + 1)


def _is_named_as_one(path: str) -> bool:
    name = path.rpartition("/")[2][-120:]
    word = _HEAD_WORD.search(name)
    if not word or _OTHER_SENSE.search(name, 0, word.start()) or _WORDING.search(path):
        return False
    if word["extension"] or name[0] == ".":
        return True
    is_a_common_word = name in ("key", "keys", "pass", "login", "jwt", "sa", "tokens")
    return not is_a_common_word and not _IN_SOURCE.search(path)


def may_hold_a_login(below_home: str) -> bool:
    """For a folded path that is counted from the home folder, and starts with a slash."""
    found = _TOOL_SETTINGS.fullmatch(below_home[:300])
    return found is not None and not _HOLDS_NO_LOGIN.fullmatch(found["tool"])
