"""Which names are a secret's, or change what runs. Each has look-alikes that are neither."""

import pytest

from events.actions import AccessFiles, FileAccess

SECRETS = """secrets/db/password.txt infra/secrets/smtp deploy/prod-secrets/values.yaml db_password
    serviceAccountKey.json api-token.txt keys/deploy accessKeys.csv token.pickle gcp-key-prod.json
    src/secrets/stripe.json app/etc/env.php sites/default/settings.php config/prod.secret.exs
    proj/local_settings.py android/key.properties .vault_pass ~/.kaggle/kaggle.json ~/.modal.toml
    ~/.config/newtool/config.yml ~/.cache/huggingface/token ~/.gem/credentials ~/.wakatime.cfg
    bootstrap/cache/config.php .dbt/profiles.yml wg0.conf"""
ORDINARY = """src/auth/token.ts src/secrets/manager.py internal/secrets internal/token
    design-tokens.json special_tokens_map.json password-policy.json locales/en/password.json
    tokenizer.json hotkeys.json monkey.txt secrets/README.md secrets/api.example.json
    wp-config-sample.php k8s/external-secret.yaml public-key.txt src/config.php docs/secrets.md"""
IN_HOME = "~/.zshrc ~/.gitconfig ~/.config/starship.toml ~/.claude/settings.json ~/notes/a.json"
CONTROL = """.woodpecker/build.yml codemagic.yaml ci/pipeline.yml Jenkinsfile.release .tekton/a.yaml
    cloudbuild-staging.yaml .overcommit.yml grumphp.yml .lintstagedrc.json scripts/hooks/pre-push
    .kiro/settings/mcp.json opencode.json .aider.conf.yml .opencode/plugin/a.ts .zed/settings.json
    .github/hooks/guard.json .newagent/mcp_config.json"""
EDITABLE = """src/hooks/useCart.ts package.json build.yml .cursor/rules/style.mdc src/mcp/server.ts
    .github/ISSUE_TEMPLATE/bug.yml docs/pre-commit.md src/pipeline.py .vscode/settings.json
    data/pipeline.yaml workspace.yaml"""


@pytest.mark.parametrize(
    ("op", "tier", "path"),
    [
        (op, tier, path)
        for op, tier, paths in [
            ("read", "C", SECRETS),
            ("read", "A", ORDINARY),
            ("read", "B", IN_HOME),
            ("edit", "C", CONTROL),
            ("read", "A", CONTROL),
            ("edit", "A", EDITABLE),
        ]
        for path in paths.split()
    ],
)
def test_a_file(rate, op, tier, path):
    assert rate(AccessFiles((FileAccess(path, op),))).tier == tier


@pytest.mark.parametrize(
    ("tier", "command"),
    [
        ("C", "grep -r . ops/secrets"),
        ("C", "grep -r --include='*credentials*.json' id ."),
        ("C", "cat include/arduino_secrets.h"),
        ("C", "cat authorized_key.json"),
        ("B", "git grep -E 'jwt_secret *[:=]'"),
        ("A", "grep -r --include='*.json' id ."),
        ("C", "rg -g '*.pem' BEGIN"),
        ("C", "find . -name .env | xargs cat"),
        ("C", "cat $(find . -name '*-key.json')"),
        ("B", "grep -rn 'BEGIN EC PRIVATE KEY' deploy"),
        ("B", "rg 'sk_live_'"),
        ("B", "git grep -i 'password *='"),
        ("B", "grep -ri api_key ."),
        ("A", "rg API_KEY src"),
        ("A", "grep -rn 'token ==' src"),
        ("A", "find . -name .env"),
        ("A", "go test ./secrets"),
        ("B", "git checkout feat/secrets"),
    ],
)
def test_a_search(rate, tier, command):
    assert rate(command).tier == tier
