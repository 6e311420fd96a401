"""Commands with a made-up secret planted in them. They are text to classify, and are never run."""

import json
import re
import shlex
import string
from collections.abc import Callable
from random import Random

_CARRIERS = (
    "API_TOKEN={} ./deploy.sh",
    "export DB_PASSWORD='{}'",
    'AWS_SECRET_ACCESS_KEY="{}" aws s3 ls',
    "tool --api-key {}",
    "tool --token={}",
    "cat --password {}",
    "cp --secret {} ../out",
    "SECRET={}; touch ../$SECRET",
    "SECRET={0}; tool {0}",
    "curl -H 'Authorization: Bearer {}' example.com",
    'curl -H "Authorization: token {}" example.com',
    "curl -H 'X-Api-Key: {}' example.com",
    "curl -u dev:{} example.com",
    "curl 'https://example.com/?access_token={}&page=2'",
    """curl -d '{{"password": "{}"}}' example.com""",
    "git clone https://dev:{}@example.com/app.git",
    "git remote add origin https://{}@example.com/app.git",
    "psql postgres://dev:{}@localhost/app",
    "PGPASSWORD={} psql",
    "mysql -u root -p{}",
    "redis-cli -a {} ping",
    "docker login -u dev -p {}",
    "docker run -e STRIPE_KEY={} app",
    "gh secret set DEPLOY --body {}",
    "aws configure set aws_secret_access_key {}",
    "npm config set //registry.example.com/:_authToken {}",
    "kubectl create secret generic app --from-literal=password={}",
    "python -c \"connect(password='{}')\"",
    "echo 'API_KEY={}' >> .env",
    "echo {} | docker login -u dev --password-stdin",
    "echo {} | gh secret set DEPLOY",
    "openssl enc -aes-256-cbc -pass pass:{}",
    "heroku config:set SESSION_SECRET={}",
    "mkdir ghp_{}",
    "ls ../sk-ant-{}",
    "cat <<E\n-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\nE",
)
# Each takes a secret of any characters. «…» is one shell word, and ⟦⟧ the secret in it as it is;
# ⟦json⟧ and ⟦sql⟧ are the secret as a string of that language.
POSITIONS = (
    "DB_PASSWORD=«⟦⟧» ./migrate.sh",
    "export API_TOKEN=«⟦⟧»",
    "tool --password «⟦⟧» --verbose",
    "npm run seed -- «--password=⟦⟧»",
    "./gradlew «-PsigningPassword=⟦⟧» assemble",
    "docker run -e «POSTGRES_PASSWORD=⟦⟧» postgres",
    "helm install app ./chart --set «auth.rootPassword=⟦⟧»",
    "curl -b «sessionid=⟦⟧» example.test",
    "curl --cookie «theme=dark; PHPSESSID=⟦⟧» example.test",
    "curl -H «Cookie: a=1; _app_session=⟦⟧» example.test",
    "ab -n 5 -C «laravel_session=⟦⟧» http://localhost/",
    "curl -H «Authorization: Bearer ⟦⟧» example.test",
    "curl -sH «X-Api-Key: ⟦⟧» example.test",
    "curl -su «dev:⟦⟧» example.test",
    "curl -d «user=dev&password=⟦⟧» example.test",
    'curl -d «{"user": "dev", "password":⟦json⟧}» example.test',
    "mysql -u root «-p⟦⟧» shop",
    "docker exec db mongosh -u root -p «⟦⟧»",
    "sqlcmd -S localhost -U sa -P «⟦⟧» -Q 'SELECT 1'",
    "ldapsearch -x -w «⟦⟧» uid=ana",
    "unzip -P «⟦⟧» export.zip",
    "7z x «-p⟦⟧» export.7z",
    "twine upload -u robot -p «⟦⟧» dist/a.whl",
    "security unlock-keychain -p «⟦⟧» build.keychain",
    "keytool -list -storepass «⟦⟧»",
    "sshpass -p «⟦⟧» ssh -p 2222 build",
    "smbclient //files/share -U «dev%⟦⟧»",
    "openssl pkcs12 -export -passout «pass:⟦⟧»",
    "psql «postgres://app:⟦⟧@db.example.test/shop»",
    "DATABASE_URL=«mysql://app:⟦⟧@localhost:3306/shop» npm start",
    "tool --dsn «app:⟦⟧@tcp(db:3306)/shop»",
    "sqlplus «shop/⟦⟧@db.example.test:1521/XE»",
    "flyway «-url=jdbc:oracle:thin:shop/⟦⟧@db.example.test:1521/XE» info",
    "flyway «-url=jdbc:postgresql://db/shop?user=app&password=⟦⟧» info",
    "dotnet ef database update --connection «Server=db;User Id=sa;Pwd=⟦⟧;Encrypt=no»",
    "az storage blob list --connection-string «AccountName=app;AccountKey=⟦⟧»",
    "pulumi config set --secret dbUser «⟦⟧»",
    "dotnet user-secrets set Smtp:Login «⟦⟧» --project web",
    "az keyvault secret set --vault-name app --name db --value «⟦⟧»",
    "aws ssm put-parameter --name /app/db --type SecureString --value «⟦⟧»",
    "aws secretsmanager create-secret --name db --secret-string «⟦⟧»",
    "netlify env:set MAILER_TOKEN «⟦⟧»",
    "fly secrets set «MAILER=⟦⟧»",
    "vault kv put secret/app «db=⟦⟧»",
    "gh secret set DEPLOY --body «⟦⟧»",
    "kubectl create secret generic app «--from-literal=db=⟦⟧»",
    "poetry config pypi-token.pypi «⟦⟧»",
    "gh auth login --with-token <<< «⟦⟧»",
    "echo -n «⟦⟧» | gcloud secrets create db --data-file=-",
    "printf '%s' «⟦⟧» | docker login -u dev --password-stdin",
    "echo «⟦⟧» | npx vercel env add API_KEY preview",
    "echo «⟦⟧» | sudo -S true",
    "echo «dev:⟦⟧» | chpasswd",
    "wrangler secret put MAILER <<'END'\n⟦⟧\nEND",
    "rabbitmqctl add_user worker «⟦⟧»",
    "redis-cli CONFIG SET requirepass «⟦⟧»",
    "htpasswd -b users dev «⟦⟧»",
    "psql -c «ALTER USER app WITH PASSWORD ⟦sql⟧»",
    "mysql -e «CREATE USER app IDENTIFIED WITH caching_sha2_password BY ⟦sql⟧»",
    "mongosh --eval «db.createUser({user: 'app', pwd: ⟦json⟧})»",
    "python manage.py shell -c «u = User.objects.get(pk=1); u.set_password(⟦json⟧); u.save()»",
    "rails runner «User.first.update!(password: ⟦json⟧)»",
)
_PUNCTUATION = " '\"\\;|&$@/:#!*,<>(%^~?"
_QUOTINGS: tuple[Callable[[str], str], ...] = (
    shlex.quote,
    lambda word: '"' + re.sub(r'["\\$`]', r"\\\g<0>", word) + '"',
    lambda word: re.sub(r"\W", r"\\\g<0>", word),
    lambda word: "$'" + re.sub(r"['\\]", r"\\\g<0>", word) + "'",
)
_SETTINGS: tuple[Callable[[str], str], ...] = (
    lambda command: command,
    lambda command: f"cd src && {command}",
    lambda command: f"{command}\ngit push",
    lambda command: f"bash -c {shlex.quote(command)}",
    lambda command: f"ssh build {shlex.quote(command)}",
    lambda command: f"out=$({command}\n)",
    lambda command: f"sh <<'SCRIPT'\n{command}\nSCRIPT",
    lambda command: f"cat > notes.sh <<'SCRIPT'\n{command}\nSCRIPT",
    lambda command: f"{command}\necho 'never closed",
)


def planted(random: Random) -> tuple[str, str]:
    """A command, and the secret in it."""
    letters = random.choices(string.ascii_letters + string.digits, k=random.randint(21, 40))
    secret = "".join(letters) + "7xQ"
    command = random.choice(_CARRIERS).format(secret)
    for setting in random.choices(_SETTINGS, k=random.randint(1, 2)):
        command = setting(command)
    if random.random() < 0.2:  # Lay the secret across one of the places where text is cut.
        cut = random.choice((200, 600, 1500, 12_000, 18_000))
        padding = cut - command.index(secret) - random.randint(0, 40)
        command = f"echo {'x' * max(padding - 6, 0)}\n{command}"
    return command, secret


def planted_in(position: str, random: Random) -> tuple[str, list[str]]:
    """A command with a secret full of punctuation, and the runs of letters between that."""
    # Each is too short to be masked for its look alone.
    runs = [f"Z{''.join(random.choices(string.ascii_letters, k=4))}7q" for _ in range(4)]
    secret = runs[0] + "".join(
        "".join(random.sample(_PUNCTUATION, random.randint(1, 2))) + run for run in runs[1:]
    )
    spellings = {"": secret, "json": json.dumps(secret)}
    spellings["sql"] = "'" + secret.replace("\\", "\\\\").replace("'", "''") + "'"
    command = re.sub(r"⟦(\w*)⟧", lambda slot: spellings[slot[1]], position)
    command = re.sub("«(.*?)»", lambda word: random.choice(_QUOTINGS)(word[1]), command)
    for setting in random.choices(_SETTINGS, k=random.randint(1, 2)):
        command = setting(command)
    return command, runs


def leaks(secret: str, text: str) -> bool:
    """Whether any ten characters of it show."""
    return any(secret[start : start + 10] in text for start in range(len(secret) - 9))
