"""Commands with a made-up secret planted in them. They are text to classify, and are never run."""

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


def leaks(secret: str, text: str) -> bool:
    """Whether any ten characters of it show."""
    return any(secret[start : start + 10] in text for start in range(len(secret) - 9))
