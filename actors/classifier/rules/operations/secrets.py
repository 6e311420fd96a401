"""Keys, keychains and secret stores."""

from actors.classifier.rules.common import CREDENTIALS, REMOTE_READ
from actors.classifier.table import Row, Subject

_INJECTOR = "-[pc]= --project= --config= --command=script"

SUBJECT = Subject(
    rows=(
        Row("ssh-keygen|ssh-add|ssh-copy-id|age-keygen|keytool|secret-tool|htpasswd", CREDENTIALS),
        Row("vault|op|bw|gopass|sops|ansible-vault|git-crypt|infisical|aws-vault", CREDENTIALS),
        Row("vault|op|bw status|version|whoami", REMOTE_READ),
        Row("pass show|insert|generate|edit|rm|mv|cp|otp|init|grep|git|*/*", CREDENTIALS),
        Row("security *-password|*keychain*|export|import|*-trusted-cert", CREDENTIALS),
        Row("gpg --export-secret-keys|--export-secret-subkeys|--delete-secret-keys", CREDENTIALS),
        Row("gpg --gen-key|--generate-key|--full-generate-key|--import|-d|--decrypt", CREDENTIALS),
        Row("openssl genrsa|genpkey|rsa|pkey|ec|ecparam|pkcs8|pkcs12", CREDENTIALS),
        Row("doppler|infisical run", CREDENTIALS, _INJECTOR, "command"),
        Row("docker|podman login|secret", CREDENTIALS),
    ),
)
