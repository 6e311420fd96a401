"""Keys, keychains and secret stores."""

from actors.classifier.judging.common import CREDENTIALS, NETWORK, REMOTE_READ
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject

PUBLIC = Rule("secret.public-part", "B", "uses a key tool without showing a secret")

_INJECTOR = "-[pc]= --project= --config= --env= --env-file= --command=script"
_STORES = """vault|bao|op|bw|bws|rbw|lpass|dcli|gopass|keepassxc-cli|sops|ansible-vault|git-crypt\
|infisical|aws-vault|chamber|credstash|berglas|akeyless|conjur|envchain|saml2aws|ejson|esc"""
_GPG = "gpg|gpg2"
_GPG_KEYS = """--gen-key --generate-key --full-gen-key --full-generate-key --quick-gen-key
    --quick-generate-key --quick-add-key --import --edit-key --edit-card --card-edit --passwd
    --change-passphrase --gen-revoke --generate-revocation --export-secret-key --export-secret-keys
    --export-secret-subkeys --delete-key --delete-keys --delete-secret-key --delete-secret-keys
    --delete-secret-and-public-key --sign-key --lsign-key --recv-key --recv-keys -d --decrypt"""
_OPENSSL = "-out=write -keyout=write -CAfile=data -subj=data"

SUBJECT = Subject(
    rows=(
        Row("ssh-keygen|ssh-add|ssh-copy-id|age-keygen|keytool|secret-tool|htpasswd", CREDENTIALS),
        Row("puttygen|mkcert|ykman|kinit|ktutil|pkcs11-tool|wg-quick", CREDENTIALS),
        Row("wg genkey|genpsk|showconf|set", CREDENTIALS),
        Row(_STORES, CREDENTIALS),
        Row(f"{_STORES} status|version|whoami|help|completion", REMOTE_READ),
        Row("vault|op|bw|sops|infisical --version", PUBLIC),
        Row("pass show|insert|add|generate|edit|rm|mv|cp|otp|init|grep|git|*/*|*.*", CREDENTIALS),
        Row("pass -c|--clip|-q|--qrcode", CREDENTIALS),
        Row("keyring get|set|del", CREDENTIALS),
        Row("dotenvx get|set|encrypt|decrypt|keypair", CREDENTIALS),
        Row("security *-password*|*keychain*|export|import|authorizationdb", CREDENTIALS),
        Row("security add-*|delete-*|remove-*|set-*|create-*|trust-settings-*", CREDENTIALS),
        Row(_GPG, PUBLIC, "-[o]=write --output=write"),
        Row(f"{_GPG} {'|'.join(_GPG_KEYS.split())}", CREDENTIALS),
        Row("age|rage -d|--decrypt", CREDENTIALS),
        Row("openssl", PUBLIC, _OPENSSL),
        Row("openssl s_client", NETWORK, _OPENSSL),
        Row("openssl genrsa|gendsa|genpkey|rsa|dsa|pkey|ec|ecparam|pkcs8|pkcs12|ca", CREDENTIALS),
        Row("openssl ... -newkey|-keyout|-signkey|-CAkey|-inkey|-sign|-key", CREDENTIALS),
        Row("step ca|crypto|oauth|ssh", CREDENTIALS),
        Row("doppler secrets|login|logout|configure|import", CREDENTIALS),
        Row("doppler", REMOTE_READ),
        Row("doppler * ... create|delete|update|clone|rename|tokens|rollback|*lock", CREDENTIALS),
        Row("doppler|infisical|op|dotenvx run", CREDENTIALS, _INJECTOR, "command"),
    ),
    options={"doppler": "-p= --project= -c= --config= -t= --token="},
)
