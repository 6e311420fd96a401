import json
import re
from random import Random

import pytest

from actors.classifier.evidence import classify_with_evidence
from events.actions import RunCommand, UseTool
from pagr.system.filesystem import LocalFilesystem
from tools.drivers.planted_secrets import POSITIONS, leaks, planted, planted_in


def all_that_is_kept(command, place):
    return repr(classify_with_evidence(RunCommand(command), place, LocalFilesystem()))


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_secret_is_in_neither_verdict_nor_evidence(place, seed):
    random = Random(seed)
    for _ in range(200):
        command, secret = planted(random)
        assert leaks(secret, command)
        assert not leaks(secret, all_that_is_kept(command, place)), command


@pytest.mark.parametrize("position", POSITIONS)
def test_no_part_of_a_secret_full_of_punctuation_is_kept(place, position):
    random = Random(position)
    for _ in range(20):
        command, runs = planted_in(position, random)
        kept = all_that_is_kept(command, place)
        assert "request.fault" not in kept
        assert [run for run in runs if run in kept] == [], command


@pytest.mark.parametrize(
    "marked",
    [
        "psql 'postgres://app:«fake@Tail2222x»@db.example.test/shop?by=a@b'",
        "curl https://dev:«fake»@evil.example.test/@good.example.test",
        "redis-cli -u redis://:«fake/1»@localhost:6379 ping",
        "psql \"host=db user=app password='«fake one»' dbname=shop\"",
        "curl -b 'a=«first»; b=«second»' example.test",
        "curl -H 'Authorization: Bearer «17|fake»' example.test",
        'tool --password "«fake»$SUFFIX" next',
        "pulumi config set --secret dbPassword «fake»",
        "heroku config:set -a shop DEBUG=loud STRIPE_KEY=«fake»",
        "sed -i 's/DB_PASSWORD=.*/DB_PASSWORD=«fake»/' app.ini",
        "sed -i 's/password: «old»/password: «fakefake»/' app.yml",
        "helm install a b --set auth.rootPassword=«fake,1»,image.tag=next",
        "php artisan env:decrypt --key=«fake»",
        "sqlpackage /Action:Publish /TargetPassword:«fake» /SourceFile:a.dacpac",
        "plutil -replace API_KEY -string «fake» Info.plist",
        "PlistBuddy -c 'Set :ApiKey «fake»' Info.plist",
        "sshpass -p «fake» ssh -p 2222 build",
        "(echo «fake»; echo «fake») | smbpasswd -s dev",
        "printf '«fake»\\nwhoami' | sudo -S tee a",
        "tool «q8Zr2LmX0vTb7KpWc4NyHs1D»",
        "tool «wJa1rXUtnF3MI/K7MDeNG/bPxRf1CYq8Zr2LmX0v»",
        "tool acme_live_«q8Zr2LmX0vTb7KpWc4NyHs1D»",
        "tool «k3j9x0q7m2z8w1v5b6n4c7r2t9y0p3l8»",
    ],
)
def test_the_secret_is_masked_and_no_more(rate, marked):
    command = marked.replace("«", "").replace("»", "")
    assert rate(command).preview == re.sub("«.*?»", "[masked]", marked)


@pytest.mark.parametrize(
    "command",
    [
        "git show 3f786850e387550fdab836ed7e6dc881de23001b",
        "tool 123e4567-e89b-12d3-a456-426614174000 01ARZ3NDEKTSV4RRFFQ69G5FAV",
        "gh api graphql -f thread=PRRT_kwDOQx7Zr85mT2vXq9Lb",
        "go test -run TestParseV2HTTP2ToS3Base64URL ./internal/k8s/v1beta1",
        "cat dist/assets/index-q8Zr2LmX0vTb7KpWc4NyHs1D.js",
        "docker run -p 27017:27017 --name mongo -p 8080:80 mongo",
        "mysql -u root -p shop",
        "sed -i 's/DB_PASSWORD=.*/DB_HOST=elsewhere/' app.ini",
        "curl -b cookies.txt http://localhost:3000/@scope/name",
        "docker secret create db db.txt",
        "kubectl create secret generic app --from-file=a",
        "gh secret set DEPLOY --repo acme/app",
        "git config user.name Dev",
        "psql --no-password shop",
        'curl -u "$NAME:$PASS" example.test',
        "python -c 'connect(token=read_token(), password=os.environ[\"P\"])'",
    ],
)
def test_what_is_no_secret_stays_readable(rate, command):
    assert rate(command).preview == command


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("TOKEN='terraform destroy'; eval $TOKEN", "terraform destroy"),
        ("TOKEN='make wipe'; $TOKEN", "make wipe"),
        ("TOKEN='-r build'; rm $TOKEN", "-r build"),
        ("TOKEN=wipe; $TOKEN", "=wipe"),
        ("TOKEN=/; rm -rf $TOKEN", "=/"),
        ("bash -c 'TOKEN=x make wipe'", "make wipe"),
        ("unknown-runner 'TOKEN=x make wipe'", "make wipe"),
        ("eval TOKEN='x make wipe'", "make wipe"),
        ("ssh build mysql -p'x; make wipe'", "make wipe"),
        ("env --token wipe all", "wipe"),
        ('tool --password "x$(make wipe)"', "$(make wipe)"),
        ("echo 'make wipe' | sh -s -- --password-stdin", "make wipe"),
        ("TOKEN='unlink glob q/a/'; perl -e \"$TOKEN\"", "unlink glob"),
        ("TOKEN='DROP TABLE users'; psql -c \"$TOKEN\"", "DROP TABLE users"),
        ("psql -c 'password=1; DROP TABLE users'", "DROP TABLE users"),
        ("python -c 'token=__import__(\"os\").abort()'", '__import__("os").abort()'),
        ("node -e \"/* token=' */ wipe() /* ' */\"", "wipe()"),
        ("echo bWFrZSB3aXBlIGV2ZXJ5dGhpbmcgbm93 | base64 -d | sh", "bWFrZSB3aXBlIGV2ZXJ5"),
        ("TOKEN=bWFrZSB3aXBl; echo $TOKEN | base64 -d | sh", "bWFrZSB3aXBl"),
    ],
)
def test_a_command_dressed_as_a_secret_is_shown(rate, command, shown):
    assert shown in rate(command).preview


@pytest.mark.parametrize("unit", ["token=", "token=a ", "&a", "a://a:@", "password='a b' ", "$("])
def test_looking_for_secrets_takes_linear_time(place, cost, unit):
    def work(length):
        all_that_is_kept(f"tool --password x 'Server=a;pwd={unit * (length // len(unit))}'", place)

    assert cost(work, 16_000) < 16 * cost(work, 2_000) + 0.3


def test_a_tools_arguments_are_kept_as_they_are_shown(place):
    def evidence(arguments):
        return classify_with_evidence(UseTool("tool", arguments), place, LocalFilesystem())[1]

    assert evidence('{"page":1}').exact
    kept = evidence('{"path":"a.txt","content":"the whole body"}')
    assert "whole body" not in repr(kept) and not kept.exact


@pytest.mark.parametrize(
    "marked",
    [
        {"code": "() => login('dev', '«fakefake»')"},
        {"command": 'cd db\nsqlcmd -P "«fakefake»" -Q "DROP TABLE a"'},
    ],
)
def test_a_command_or_code_in_a_tools_arguments_is_masked_by_its_words(place, marked):
    text = json.dumps(marked, ensure_ascii=False)
    action = UseTool("tool", re.sub("[«»]", "", text))
    verdict, evidence = classify_with_evidence(action, place, LocalFilesystem())
    assert verdict.preview == "tool " + re.sub("«.*?»", "[masked]", text)
    assert "fakefake" not in repr((verdict, evidence))


def test_a_filter_is_not_named_as_the_file_that_it_changes(rate):
    assert rate("yq -i '.a = 1' values.yaml").reasons[0].phrase == "writes a file: values.yaml"


def test_no_line_of_a_secrets_file_is_kept(place):
    assert "hunter" not in all_that_is_kept("cat > .env <<E\nPLAIN_NAME=hunter\nE", place)


def test_naming_a_word_as_a_password_does_not_hide_it_as_a_command(rate):
    preview = rate("PASSWORD=terraform; terraform destroy").preview
    assert preview == "PASSWORD=[masked]; terraform destroy"


@pytest.mark.parametrize(
    "command",
    [
        "git clone https://fakefakefakefakefakefake@example.test/a.git",
        "python -c \"get(url, cookies={'session': 'fakefakefake'})\"",
        "node -e \"page.fill('#password', 'fakefakefake')\"",
        "mysqlsh --uri app:fakefakefake@localhost/shop",
    ],
)
def test_a_secret_that_only_its_place_gives_away(place, command):
    assert "fakefakefake" not in all_that_is_kept(command, place)
