"""Where programs take a secret that no name such as `--password` gives away.

A `command` is a program and words that follow it, in order, with `|` between alternatives.
`places` lists where the secret is:

    -P      this flag's value: the next word, or the rest of this one
    -p+     the same, but only when it is joined to the flag
    2       the second operand after the command's last word; `2+` the later ones too; `$` the last
    <       standard input; `<1` only its first line

`part` picks the secret out of such a value, if it is not all of it.
"""

import re
from typing import NamedTuple

from events.patterns import lazily

AFTER_COLON = lazily(r"(?s)\A[^:]*+:(?!//)(.+)")
AFTER_PERCENT = lazily(r"(?s)\A[^%]*+%(.+)")
AFTER_EQUALS = lazily(r"(?s)\A[^=]*+=(.+)")
COOKIES = lazily(r"(?s)(?:\A|; ?)[^=;\s]++=((?:[^;]++|;(?! ?[^=;\s]{1,64}+=|\Z))++)")
ORACLE_LOGIN = lazily(r"(?s)\A(?:userid=)?\w++/(.+(?=@[\w./:-]++(?: as \w++)?\Z)|.+(?= as )|.+)")
PROXY_LOGIN = lazily(r"(?s)\A[^:]*+:(?!//)(.+)@")
DSN = lazily(r"(?:\A|,)p=([^,]+)")
NOT_A_SETTING = lazily(r"(?s)\A(?=\D*+\d)(?=[^A-Za-z]*+[A-Za-z])[^/:]{12,}\Z")
REDIS_PASSWORD = lazily(r"(?s)\A[>#](.+)")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Position(NamedTuple):
    command: str
    places: str
    part: re.Pattern[str] | None = None


_MYSQL = "mysql|mysqldump|mysqladmin|mysqlimport|mysqlcheck|mysqlshow|mysqlpump|mysqlsh|mysqlbinlog"
_MONGO = (
    "mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport|mongostat|mongotop|mongofiles"
)
_REDIS = "redis-cli|valkey-cli|keydb-cli|redis-benchmark"
_LDAP = "ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami|ldappasswd|ldapcompare|ldapmodrdn"
_REGISTRY = "docker|podman|buildah|skopeo|nerdctl|helm|oras|crane|regctl|cosign|finch"

POSITIONS = (
    # Databases and queues
    Position(f"{_MYSQL}|mysqlslap|mariadb|mariadb-dump|mariadb-admin|mariabackup", "-p+"),
    Position(f"{_MONGO}|mycli|mydumper|myloader|cqlsh|cypher-shell|beeline|couchbase-cli", "-p"),
    Position("sqlcmd|bcp|osql|isql|tsql|sqsh|mssql-cli|mosquitto_pub|mosquitto_sub", "-P"),
    Position("sqlplus|sqlldr|expdp|impdp|rman", "1+ -s -S", ORACLE_LOGIN),
    Position("mysqlsh", "--uri", PROXY_LOGIN),
    Position("pt-table-checksum|pt-table-sync|pt-archiver|pt-online-schema-change", "1+", DSN),
    Position("bench set-admin-password", "1"),
    Position("wkhtmltopdf|wkhtmltoimage --cookie", "2"),
    Position("sqlpackage", "/TargetPassword:+ /tp:+ /SourcePassword:+ /sp:+ /AccessToken:+ /at:+"),
    Position("vsql", "-w"),
    Position("influx", "-t -p"),
    Position("rabbitmqadmin|hdbsql", "-p"),
    Position("etcdctl", "--user", AFTER_COLON),
    Position(_REDIS, "-a"),
    Position(f"{_REDIS} auth", "$"),
    Position(f"{_REDIS} acl setuser", "2+", REDIS_PASSWORD),
    Position("redis-server|valkey-server", "--requirepass --masterauth"),
    # HTTP and other protocols
    Position("curl", "-u --user -U --proxy-user -E --cert", AFTER_COLON),
    Position("curl", "-x --proxy", PROXY_LOGIN),
    Position("curl", "-b", COOKIES),
    Position("ab|wrk|hey|oha|autocannon", "-C", COOKIES),
    Position("ab", "-A -P", AFTER_COLON),
    Position("gobuster|newman", "-c", COOKIES),
    Position("ffuf", "-b", COOKIES),
    Position("http|https|xh|xhs|httpie|hey|oha", "-a", AFTER_COLON),
    Position("http|https|xh|xhs bearer", "-a"),
    Position("hurl|k6", "-u --user", AFTER_COLON),
    Position("lftp", "-u", lazily(r"(?s),(.+)")),
    Position("sshpass|ncftp|ncftpget|ncftpput|evil-winrm|rdesktop", "-p"),
    Position("plink|pscp|psftp|putty", "-pw"),
    Position("xfreerdp|xfreerdp3|wlfreerdp", "/p:+"),
    Position("smbclient|rpcclient|smbcacls|smbget|net", "-U --user", AFTER_PERCENT),
    Position(_LDAP, "-w"),
    Position("ldappasswd|slappasswd", "-s -a"),
    Position("ipmitool", "-P"),
    Position("snmpwalk|snmpget|snmpset|snmpbulkwalk", "-c -A -X"),
    Position("swaks", "-ap"),
    Position("networksetup -setairportnetwork", "3"),
    Position("nmcli password|wifi-sec.psk", "1"),
    Position("wpa_passphrase", "2"),
    # Archives, keys and signing
    Position("zip|unzip|zipcloak", "-P"),
    Position("7z|7za|7zr|7zz|rar|unrar", "-p+ -hp+"),
    Position("pdftk input_pw|user_pw|owner_pw", "1"),
    Position("pdftotext|pdfinfo", "-upw -opw"),
    Position("openssl enc|aes-256-cbc|aes-128-cbc|des3", "-k -K"),
    Position("openssl dgst", "-hmac"),
    Position("openssl passwd", "$ <"),
    Position("ssh-keygen", "-N -P"),
    Position("keytool", "-new"),
    Position("signtool", "/p"),
    Position("artisan env:decrypt|env:encrypt", "--key"),
    Position("security unlock-keychain|create-keychain|set-keychain-password", "-p -o"),
    Position("security add-generic-password|add-internet-password", "-w -p"),
    Position("security import|export", "-P"),
    Position("security set-key-partition-list", "-k"),
    Position("altool|notarytool|iTMSTransporter", "-p"),
    Position("cryptsetup|ssh-add|kinit|secret-tool|hdiutil", "<"),
    Position("ansible-vault encrypt_string", "1 <"),
    Position("rclone obscure", "1 <"),
    Position("pass|gopass insert", "<"),
    Position("keyring set", "<"),
    # Signing in, and publishing
    Position(f"{_REGISTRY}|az|oc|cf|fly|argocd|pachctl|bw|conan|anaconda login", "-p"),
    Position("az sql|mysql|postgres|vm", "-p"),
    Position("dotnet dev-certs", "-p"),
    Position("op signin", "<"),
    Position("conan user", "-p"),
    Position("cf auth", "2"),
    Position("bw login", "2"),
    Position("bw unlock", "1"),
    Position("vault|bao|cargo login", "1"),
    Position("vault|bao operator unseal", "1"),
    Position("twine|poetry|uv|hatch|pdm|maturin upload|publish", "-p -a -P"),
    Position("nuget|choco push|delete", "-k"),
    Position("nuget add|update source", "-p"),
    Position("nuget setapikey", "1"),
    Position("gem push|yank", "--otp"),
    Position("npm|pnpm|yarn publish", "--otp"),
    Position("vsce|ovsx publish", "-p"),
    Position("vercel|doctl|codecov", "-t"),
    Position("ngrok authtoken|add-authtoken|add-api-key", "1"),
    Position("snyk auth", "1"),
    Position("mc alias set", "4"),
    Position("poetry|composer config", "3"),
    Position("composer config", "2", NOT_A_SETTING),
    Position("bundle config", "2+", AFTER_COLON),
    Position("bundle config set", "2", NOT_A_SETTING),
    Position("travis encrypt", "1+", AFTER_EQUALS),
    Position("vercel|netlify env add|update", "<"),
    Position("convex env set", "2", NOT_A_SETTING),
    Position("kubectl|oc secret", "--from-literal", AFTER_EQUALS),
    # Accounts
    Position("sudo -S|--stdin|-kS|-Sk|-Sv", "<1"),
    Position("su|passwd|smbpasswd|vncpasswd|saslpasswd2|htpasswd|mkpasswd", "<"),
    Position("chpasswd", "<", lazily(r"(?m)^[^:\n]*+:(.+)")),
    Position("useradd|usermod|groupadd", "-p"),
    Position("htpasswd -b|-bc|-cb|-nb|-bn|-bB|-Bb|-nbB|-Bbn|-bnB|-Bbc|-bcB|-cbB|-nbm|-bm", "$"),
    Position("mkpasswd", "$"),
    Position("mosquitto_passwd -b", "3"),
    Position("dscl -passwd|passwd", "2+"),
    Position("net user", "2"),
    Position("rabbitmqctl add_user|change_password|authenticate_user", "2 <"),
    Position("mysqladmin|mariadb-admin password", "1"),
    Position("neo4j-admin set-initial-password", "1"),
    Position("grafana-cli|grafana reset-admin-password", "1"),
    Position("etcdctl user add", "1", AFTER_COLON),
    Position("pocketbase superuser|admin create|update|upsert", "2"),
    Position("mc admin user add", "3"),
    Position("samba-tool user create|add", "2"),
    Position("drush upwd|user:password|user-password", "2"),
    Position("prosodyctl|ejabberdctl register", "3"),
    Position("airflow users create|reset-password", "-p"),
    Position("kcadm.sh set-password", "-p"),
)
