"""What an argument is to its tool, going by its key, its neighbours and the tool's name.

Judging and showing both follow the role, so nothing that is hidden can have set the tier.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from actors.classifier.judging import sensitive
from actors.classifier.judging.tool_names import ToolName, word_set, words_of
from events.patterns import lazily

Role = Literal[
    "sql",
    "query",  # SQL, or the words of a search.
    "command",
    "code",
    "path",
    "branch",
    "prose",  # A title, a message or a pattern, which cannot run and names nothing.
    "body",  # A file's contents.
    "secret",
    "setting",  # The value of an environment variable.
    "other",
]


def _ending(words: str) -> re.Pattern[str]:
    """Matches a key in snake case that ends in one of `words`, or in its plural."""
    return lazily(rf"(?:^|_)(?:{'|'.join(words.split())})(?:e?s)?$")


_PROSE = """title body text message description summary comment note reason prompt subject label tag
    channel channel_name topic question thought caption markdown instruction explanation element
    selector pattern regex keyword search term jql q emoji active_form team milestone
    issue_(?:id|key|id_or_key) project_key space_key"""
# The first that matches decides.
_BY_KEY: tuple[tuple[re.Pattern[str], Role], ...] = (
    (_ending("sql sql_query sql_text statement stmt cypher ddl"), "sql"),
    (_ending("query queries query_string query_text"), "query"),
    (_ending("command cmd command_line cmdline argv entrypoint"), "command"),
    (_ending("code script function expression javascript js python"), "code"),
    (_ending("content patch diff manifest yaml base64 b64 blob code_edit template_body"), "body"),
    (_ending("(?:old|new|file)_?(?:str|string|text|source|data|body) replacement repl"), "body"),
    (_ending("branch branch_name ref refspec head base"), "branch"),
    (_ending("(?:file)?path file file_?name dir directory directories folder cwd workdir"), "path"),
    (_ending("source src destination dest"), "path"),
    (_ending(_PROSE), "prose"),
)
_RUNNABLE = ("sql", "query", "command", "code")

_SECRET_KEY = _ending(
    """secret secret_(?:string|value|binary) string_data authorization cookie pwd passcode pin otp
    totp cvv cvc card_number jwt bearer dsn plaintext (?:mfa|otp|auth|recovery|verification)_code
    auth (?:token|encrypted)_value key_pem password_(?:confirm|confirmation|hash)"""
)
_NAMES_A_THING = _ending(
    "(?:project|space|repo|row|item|field|flag|feature|env|environment|s3|file|parent|epic|or)_key"
)
_SECRET_FIELD = lazily(
    r"pass_?(?:word|wd|code|phrase)|secret|credential|(?:api|access|private|license)_?key"
    r"|card_number|(?:security|verification|recovery|time|mfa)_code"
    r"|(?:^|_)(?:token|pass|pwd|pin|t?otp|cv[vc]|authorization|cookie)(?:_|$)"
)
_ENVIRONMENT = _ending("env envvar environment (?:env|environment|config)_var(?:iable)? literal")
_RUNS_CODE = lazily(r"\w*(?:PATH|_OPTIONS|_OPTS|PRELOAD|_LIBRARIES)|BASH_ENV|SHELL")
# In `{"name": "DB_PASSWORD", "value": …}`, one member says what another is.
_LABELS = word_set(
    "name key element selector label field id uid placeholder locator type kind header"
)
_LABELLED = word_set("value values val text data input keys string")

_KEEPS_SECRETS = word_set(
    """secret secrets password credential credentials cookie cookies token vault 1password bitwarden
    doppler infisical parameter"""
)
_KEEPS_SETTINGS = word_set("env envs environment var vars variable variables")
_FILES = word_set("file files filesystem notebook cell gist snippet symbol object upload")
_TALK = word_set("comment comments review message reply note thread discussion task email mail")
_RUNS = word_set("run exec execute eval evaluate")
_MAY_BE_CODE = word_set("content source input text")
_TERMINALS = word_set("terminal process shell bash tmux pty stdin iterm")
_TYPED = word_set("input text keys chars stdin")
_FILE_TEXT = word_set("text body data value lines search replace find old new html")
_ABOUT_A_FILE = word_set(
    "message commit_message title description summary reason explanation instructions prompt args"
)
_YAML = lazily(r"(?:---\n)?[\w.-]{1,80}:\s")


class Key(NamedTuple):
    snake: str
    role: Role
    is_secret: bool


@lru_cache(maxsize=512)
def _read_key(key: str) -> Key:
    snake = "_".join(words_of(key))
    role: Role = next((role for pattern, role in _BY_KEY if pattern.search(snake)), "other")
    is_secret = bool(_SECRET_KEY.search(snake)) or (
        sensitive.is_secret_name(snake) and not _NAMES_A_THING.search(snake)
    )
    return Key(snake, role, is_secret)


def read_key(key: str) -> Key:
    return _read_key(key[-100:])


def _is_label(key: Key) -> bool:
    return key.snake in _LABELS or key.snake.endswith(("_key", "_name"))


class Scope(NamedTuple):
    """What the objects around a value say about it."""

    keys: tuple[str, ...] = ()  # In snake case, outermost first.
    hides: Role | None = None  # The role of whatever has no better claim.
    label: str = ""  # The words by which its own object names it.
    beside_a_path: bool = False

    def among(self, members: Mapping[str, object]) -> "Scope":
        texts = [(read_key(key), value) for key, value in members.items() if isinstance(value, str)]
        is_located = "by" in members  # As in `{"by": "name", "value": "password"}`.
        labels = (
            value for key, value in texts if _is_label(key) or (is_located and key.snake == "value")
        )
        return self._replace(
            label="_".join(word for label in labels for word in words_of(label)),
            beside_a_path=self.beside_a_path or any(key.role == "path" for key, _ in texts),
        )

    def below(self, tool: ToolName, key: Key) -> "Scope":
        """For the items of the list, or the members of the object, that is under `key`."""
        hides = self.hides
        if key.is_secret or (key.snake in _LABELLED and self.names_a_secret(tool)):
            hides = "secret"
        elif _ENVIRONMENT.search(key.snake):
            hides = hides or "setting"
        elif key.role == "body" and not tool.has(_TALK):
            hides = hides or "body"
        return self._replace(keys=(*self.keys, key.snake), hides=hides)

    def names_a_secret(self, tool: ToolName) -> bool:
        return (
            tool.mentions(_KEEPS_SECRETS)
            or bool(_SECRET_FIELD.search(self.label))
            or sensitive.is_secret_name(self.label)
        )


def role_of(tool: ToolName, scope: Scope, name: str, value: str) -> Role:
    """`name` is the nearest key above the value, as it was written."""
    key = read_key(name)
    is_labelled = key.snake in _LABELLED or key.snake.endswith("_value")
    if key.is_secret or (is_labelled and scope.names_a_secret(tool)):
        return "secret"
    if is_file_name(scope, name):
        return "body"
    if key.role in _RUNNABLE:
        return key.role
    if scope.hides == "setting" and sensitive.HOLDS_A_COMMAND.fullmatch(name[:100]):
        return "command"
    if scope.hides == "setting" and _RUNS_CODE.fullmatch(name[:100]):
        return "other"
    if scope.hides and not (key.snake in _LABELS or key.role == "path"):
        return scope.hides
    if key.snake in _LABELLED and tool.has(_KEEPS_SETTINGS):
        return "setting"
    if _ENVIRONMENT.search(key.snake) and "=" in value:
        return "setting"
    return _role_in_tool(tool, scope, key, value)


def is_file_name(scope: Scope, name: str) -> bool:
    """Whether a key is a path, as in `{"files": {"src/a.py": "…"}}`."""
    return scope.keys[-1:] == ("files",) and ("." in name or "/" in name or name.endswith("file"))


def _role_in_tool(tool: ToolName, scope: Scope, key: Key, value: str) -> Role:
    if key.snake in _TYPED and tool.mentions(_TERMINALS):
        return "command"
    is_unnamed_text = key.role == "other" and "\n" in value
    if is_unnamed_text and _YAML.match(value):
        return "body"
    if tool.has(_RUNS) and (is_unnamed_text or key.snake in _MAY_BE_CODE):
        return "code"
    is_talk = tool.has(_TALK) and not tool.has(_FILES)
    if is_talk and key.snake == "content" and not scope.beside_a_path:
        return "prose"
    about_a_file = scope.beside_a_path or tool.mentions(_FILES)
    is_text = key.snake in _FILE_TEXT or ("\n" in value and key.snake not in _ABOUT_A_FILE)
    if about_a_file and is_text and not is_talk:
        return "body"
    return "body" if key.role == "path" and "\n" in value else key.role
