"""Hosting platforms, hosted databases and the services around a running app."""

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import CREDENTIALS, DEPLOY, RELEASE, REMOTE_READ
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.operations import verbs
from actors.classifier.rules.operations.verbs import LOCAL, by_verb

_PLATFORMS = """netlify ntl fly flyctl railway heroku wrangler firebase supabase kamal dokku koyeb
    amplify ampx eb deployctl fastly akamai cf scalingo upsun northflank aptible convox caprover
    modal shopify convex appwrite nhost hasura swa chalice zappa pscale neonctl neon turso atlas
    xata upstash influx sentry-cli datadog-ci newrelic auth0 ldcli sf sfdx vapor coolify
    terminus platform acli lagoon gigalixir clever clasp tsuru waypoint ecs-cli ecspresso"""
_VERCEL_GROUPS = frozenset(("alias", "certs", "dns", "domains", "env", "project", "teams"))


def _vercel(call: Call) -> None:
    """With no subcommand, or with a folder's name for one, it deploys."""
    words = verbs.command_words(call)
    rule = verbs.rule_for(call)
    names_a_folder = not words or (
        verbs.verb_anywhere(words) == len(words) and words[0] not in _VERCEL_GROUPS
    )
    is_prose = bool(words) and call.shell.only_text
    verbs.judge(call, DEPLOY if names_a_folder and not is_prose else rule)


SUBJECT = Subject(
    rows=(
        Row("vercel pull", CREDENTIALS),
        Row("vercel switch|telemetry", LOCAL),
        Row("vercel domains buy|transfer-in", verbs.SPENDS),
        Row("netlify|ntl env:list|env:get", CREDENTIALS),
        Row("netlify|ntl functions:create|functions:invoke|switch", LOCAL),
        Row("fly|flyctl proxy|platform|agent", REMOTE_READ),
        Row("fly|flyctl config save", LOCAL),
        Row("heroku config|config:*|pg:credentials*|redis:credentials", CREDENTIALS),
        Row("heroku ps:type|ps:autoscale*|ps:forward|ps:socks", DEPLOY),
        Row("heroku local|local:*|git:remote|git:clone|plugins*", LOCAL),
        Row("heroku pg|redis|access|maintenance|pg:backups", REMOTE_READ),
        Row("railway environment|service", LOCAL),
        Row("railway environment|service new|delete|rm|scale|redeploy|restart", DEPLOY),
        Row("railway variables|shell", CREDENTIALS),
        Row("firebase use|emulators:*|setup:emulators:*|target*", LOCAL),
        Row("firebase auth:export|functions:config:get", CREDENTIALS),
        Row("supabase start|stop|status|gen|test", LOCAL),
        Row("supabase functions new|serve", LOCAL),
        Row("wrangler d1|kv|r2 --local", LOCAL),
        Row("wrangler kv key get|list", REMOTE_READ),
        Row("wrangler generate|setup", LOCAL),
        Row("wrangler pages dev|functions", LOCAL),
        Row("netlify|ntl functions:build", LOCAL),
        Row("wrangler d1 migrations create", LOCAL),
        Row("convex codegen", LOCAL),
        Row("shopify app|theme|hydrogen dev|build|generate|pull|package", LOCAL),
        Row("hasura console", LOCAL),
        Row("firebase apps:sdkconfig", REMOTE_READ),
        Row("sentry-cli releases|deploys new|finalize|set-commits", RELEASE),
        Row("surge *.*|./*|teardown", DEPLOY),
        Row("func azure functionapp publish", DEPLOY),
        Row("lando|ddev push", DEPLOY),
        Row("dep rollback", DEPLOY),
        Row("clasp pull|clone|open*", REMOTE_READ),
        Row("render deploys create", DEPLOY),
    ),
    options={
        "heroku|fly|flyctl": "-a= --app=",
        "vercel": "--token= -t= --scope= -S= --cwd=folder",
        "firebase": "--project= -P=",
        "wrangler": "--env= -e= --config= -c=",
    },
    handlers={"vercel": _vercel, **by_verb(_PLATFORMS)},
)
