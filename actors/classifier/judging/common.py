"""Rules that the engine fires itself, or that several subjects share."""

from actors.classifier.judging.findings import Hint, Rule

NET: Hint = "network_access"
DESTROYS: Hint = "destructive"
SECRETS: Hint = "secrets_touch"
PROD: Hint = "production_hint"
OUTSIDE: Hint = "touches_outside_project"

READ = Rule("read.command", "A", "only reads")
GIT_READ = Rule("git.read", "A", "is a read-only git command")
CHECK = Rule("build.check", "A", "tests, lints, typechecks or builds")
CREATE = Rule("file.create", "A", "creates a path inside the project")

UNRECOGNISED = Rule("command.unrecognised", "B", "runs a command that Pagr does not recognise")
UNKNOWN_FLAG = Rule("command.unlisted-argument", "B", "has an argument not known to be harmless")
SCRIPT_FILE = Rule("command.script", "B", "runs a file that Pagr cannot see inside")
INLINE_CODE = Rule("command.inline-code", "B", "runs inline code")
FILTER = Rule("command.filter", "B", "runs a text-processing script")
TASK = Rule("command.task", "B", "runs a project task")
RUNS_OUTSIDE = Rule("path.runs-outside", "B", "runs in a folder outside the project")
READ_OUTSIDE = Rule("path.read-outside", "B", "reads outside the project")
WRITE = Rule("file.write", "B", "writes a file")
DELETE = Rule("file.delete", "B", "deletes a file", (DESTROYS,))
TOOL_FILE = Rule("file.tooling", "B", "changes a file that git or an agent relies on")
REWRITE = Rule("file.rewrite", "B", "rewrites or generates files")
GIT_STAGE = Rule("git.stage", "B", "stages changes")
NETWORK = Rule("network.access", "B", "uses the network", (NET,))
INSTALL = Rule("package.install", "B", "installs or changes packages", ("package_install", NET))
MIGRATION = Rule("database.migration", "B", "migrates a database schema")
SECRET_SEARCH = Rule("secret.search", "B", "searches for what looks like a secret")
DRY_RUN = Rule("release.dry-run", "B", "rehearses a release", (NET,))
REMOTE_READ = Rule("cloud.read", "B", "reads from a remote service", (NET,))

# How a command is written. These follow the other reasons of their tier.
WRAPPER = Rule("shell.wrapper", "B", "runs one command through another")
SUBSTITUTION = Rule("shell.substitution", "B", "uses the output of another command")
HEREDOC = Rule("shell.heredoc", "B", "has a heredoc")
QUOTED_SEPARATOR = Rule("shell.quoted-separator", "B", "has a separator inside quotes")
ASSIGNMENT = Rule("shell.assignment", "B", "sets a variable")
UNKNOWN_EXPANSION = Rule("shell.expansion", "B", "has an argument whose value is not known")
CONTROL_FLOW = Rule("shell.control-flow", "B", "has a loop, condition, group or function")
BACKGROUND = Rule("shell.background", "B", "leaves a command running in the background")
NOT_UNDERSTOOD = Rule("shell.not-understood", "B", "could not be read in full")

WRITE_OUTSIDE = Rule("path.write-outside", "C", "writes outside the project", (OUTSIDE,))
CONTROL = Rule("path.control", "C", "changes what runs or what is allowed")
SECRET_READ = Rule("secret.read", "C", "reads a secret", (SECRETS,))
LOGIN_READ = Rule("secret.login", "C", "reads settings that may hold a tool's login", (SECRETS,))
SECRET_WRITE = Rule("secret.write", "C", "changes a secret", (SECRETS,))
SECRET_USE = Rule("secret.file", "C", "uses a secret file", (SECRETS,))
SECRET_VARIABLE = Rule("secret.variable", "C", "exposes a secret from the environment", (SECRETS,))
CREDENTIALS = Rule("secret.credentials", "C", "touches secrets, credentials or keys", (SECRETS,))
BROAD_DESTRUCTION = Rule("destroy.broad", "C", "is destructive with broad scope", (DESTROYS,))
UNKNOWN_TARGET = Rule("destroy.unknown", "C", "is destructive with an unknown target", (DESTROYS,))
DISK = Rule("destroy.disk", "C", "can destroy a disk", (DESTROYS,))
DROP_DATA = Rule("destroy.data", "C", "drops or truncates data", (DESTROYS,))
REMOTE_SCRIPT = Rule("network.remote-script", "C", "runs a script from the network", (NET,))
PRODUCTION_NAME = Rule("production.name", "C", "names production", (PROD,))
DEPLOY = Rule("production.change", "C", "changes production or infrastructure", (PROD, NET))
TEAR_DOWN = Rule("production.delete", "C", "deletes remote resources", (PROD, NET, DESTROYS))
RELEASE = Rule("release.publish", "C", "publishes or changes a release", (PROD, NET))
