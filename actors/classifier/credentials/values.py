"""Secrets inside one argument: an assignment, a header, an address, JSON, SQL or other code."""

import re
from collections.abc import Iterator

from actors.classifier.credentials.positions import AFTER_COLON, COOKIES
from actors.classifier.credentials.spelling import Spelled
from events.connection_strings import address_passwords
from events.patterns import lazily
from events.secret_signs import names_a_secret

_FLAG = lazily(r"--?[A-Za-z][\w.-]{1,63}")
_NAMED = lazily(r"(?:--?[\w-]++=(?=[\w.-]++=))?([\w.:/\[\]-]{1,200}+)(?:==?|:=)")
_HEADER = lazily(
    r"(?:--?[\w.-]++=|-H|[\w.]++=)?([A-Za-z][\w-]{1,63}+): ?+"
    r"((?i:bearer|basic|token|bot|apikey|api-key|key|digest|negotiate|ntlm|oauth|ssws|splunk) ++)?"
)
_HEADER_FLAG = lazily(r"-[a-zA-Z]{0,4}H|--(?:\w++-)?headers?|-rpc-header")
# After one of these, `NAME=two words` is one setting and cannot be a command line.
_SETTING_FLAG = lazily(
    r"-[edFfDPpov]|--?(?:env|set|var|data|form|field|raw-field|build-arg|param|from-lit)[\w-]*+"
    r"|export|env|declare|local|readonly"
)
_ADDRESS_FIRST = lazily(
    r"(?:[\w.-]++=){0,2}[\w+:.-]++(?://|/|@)|[\w.=-]++:(?:.{1,256}?@(?:tcp|unix)\(|[^\s'\"]{1,256}?@/\w)"
)
# A setting's name and its value, in `a=1;b=2` and in `a=1&b=2`. A value runs on to the next name.
_IN_CONNECTION = (
    lazily(r"(?<![^;=]) ?([A-Za-z][\w .]{0,40}+)="),
    lazily(
        r"""\{[^}]{0,256}+\}|"[^"]{0,256}+"(?![^;])|'[^']{0,256}+'(?![^;])"""
        r"|(?:[^;]++|;(?! ?[\w .]{1,40}+=|\Z))*+"
    ),
)
_IN_QUERY = (
    lazily(r"(?<![^?&])([\w.\[\]-]{1,64}+)="),
    lazily(r"(?:[^&]++|&(?![\w.\[\]-]{1,64}+=))*+"),
)
_CONNECTION = lazily(
    r"(?i)\b(?:server|host|data source|user ?(?:id|name)?|uid|database|databasename|driver|dsn"
    r"|endpoint|accountname|accountendpoint|hostname|initial catalog)=|jdbc:"
)
_QUERY = lazily(r"[^\s?&]*+[?&][\w.\[\]-]{1,64}+=")
_MAY_GO_ON = lazily(r"[\s;]|[&,][\w.-]{1,40}+=")  # With another setting, or a command.
_LIST_FLAG = lazily(r"--(?:set|set-string|(?:set|update)-env-vars)")
_LIST_ITEM = lazily(r"(?:[^,]++|,(?![a-zA-Z][\w.\[\]-]{2,80}+=))++")
_SUBSTITUTION = lazily(r"s([/|#])((?:\\.|(?!\1).)*+)\1((?:\\.|(?!\1).)*+)\1[gI]?")
_STRING = lazily(r"""\\.|'((?:[^'\\\n]++|\\.|'')*+)'?|"((?:[^"\\\n]++|\\.)*+)"?""")
_MEMBER = lazily(r"""([\w.-]{2,64}+)['"\]]{0,2}+ {0,8}+(?:=>|:=|[:=]) {0,8}+[bu]?\Z""")
_INTRODUCED = lazily(
    r"""(?: (?: \bpassword (?:[ ]for[ ]\S{1,80}+)? (?:[ ]?=)? | \bsecret  # SQL
            | \bidentified (?:[ ]with[ ]\w++)? [ ](?:by|as) ) [ ]++ [en]?
      | (?: \b(?:(?:wp_)?(?:set|hash)|check|make|change|reset|update|with)_?password  # 1st argument
          | \bpassword(?:_hash|\.create)? | generate_password_hash | \bb?crypt | hashpw | hash::make
          | bcrypt\.hash(?:sync)? ) \( [ ]?b?
      | (?: \b(?:changeuserpassword|login|(?:http)?basic_?auth|authenticate)  # 2nd
          | \.auth | auth[ ]?=[ ]? ) \( [ ]? ['"][^'"]{0,64}+['"], [ ]?
      | \bcookies [ ]?[=:][ ]? \{ [^{}]{0,100}? :[ ]?  # A member of a map of cookies
      | \( ['"] [^'"]{0,40}? (?:token|secret|password|api_?key) [\]'"]{1,3}, [ ]?  # After its name
      | create_(?:super)?user \( (?:[ ]?['"][^'"]{0,64}+['"],){2} [ ]?  # 3rd
    )\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_INTRODUCTION_LENGTH = 160
_LEAD_CLUE = lazily(
    "pass|pw|token|secret|key|auth|cookie|cred|ident|crypt|hash|login|user|sess|jwt"
)
_ELEMENT = lazily(r"(?i)<(?:\w++:)?(?:password|secret|token|apikey)>([^<\n]++)</")
_OPENSSL_PASSWORD = lazily(r"(?s)\A(?:-[\w-]++=)?pass:(.+)")
_UNQUOTED_PASSWORD = lazily(
    r"""(?i:\bidentified by|\brequirepass|\bmasterauth) (?!password |random )([^\s'";]++)"""
    r"""|\AAUTH (\S++)\s*+\Z"""
    r"|\A(?:Set|Add) :[\w:]{0,80}?(?i:api_?key|token|secret|password) (?:string )?(.+)"  # A plist.
)


def in_argument(word: Spelled, previous: str, is_value_quoted: bool) -> Iterator[Spelled]:
    """`is_value_quoted` is true of `A='b c'`, and not of `'A=b c'`, which may be a script."""
    text = word.text
    if _FLAG.fullmatch(previous) and not text.startswith("-"):
        if names_a_secret(previous):
            yield from _value_of(previous, word)
        elif previous in ("--auth", "--basic-auth", "--proxy-auth", "--userpass"):
            yield from word.matches(AFTER_COLON)
    # What follows a secret in the same word is no part of it, and has to stay in sight.
    if halves := _SUBSTITUTION.fullmatch(text):
        for half in (2, 3):
            yield from _settings(word.cut(*halves.span(half)), is_setting=False)
    elif _LIST_FLAG.fullmatch(previous):
        for item in word.matches(_LIST_ITEM):
            yield from _settings(item, is_setting=True)
    elif "=" in text:
        is_setting = is_value_quoted or text[0] == "-" or bool(_SETTING_FLAG.fullmatch(previous))
        yield from _settings(word, is_setting)
    if ":" in text:
        yield from _header(word, previous)
        yield from word.matches(_OPENSSL_PASSWORD)
        is_one_value = bool(_ADDRESS_FIRST.match(text))
        yield from (word.cut(*span) for span in address_passwords(text, is_one_value))


def in_code(code: Spelled, depth: int = 0) -> Iterator[Spelled]:
    """Strings are paired from the start, so what lies between two is never taken for one."""
    text = code.text
    if not depth:
        yield from code.matches(_ELEMENT)
        yield from code.matches(_UNQUOTED_PASSWORD)
    for string in _STRING.finditer(text):
        if not string.lastindex:
            continue
        start, end = string.span(string.lastindex)
        lead = text[max(start - 1 - _INTRODUCTION_LENGTH, 0) : start - 1]
        if end < string.end() and _introduces_a_secret(lead):
            yield code.cut(start, end)
        elif end - start > 8 and depth < 2:
            inner = code.cut(start, end)
            yield from _header(inner, "")
            yield from in_code(inner, depth + 1)


def _introduces_a_secret(lead: str) -> bool:
    if not _LEAD_CLUE.search(lead.lower()):
        return False
    member = _MEMBER.search(lead[-80:])
    return bool((member and names_a_secret(member[1])) or _INTRODUCED.search(lead))


def _value_of(name: str, value: Spelled) -> Iterator[Spelled]:
    if name.lower().endswith(("cookie", "cookies")) and (name[0] == "-" or "=" in value.text):
        yield from value.matches(COOKIES)
    elif name != "--secret" or not (value.text[:3] == "id=" or names_a_secret(value.text)):
        yield value


def _settings(word: Spelled, is_setting: bool) -> Iterator[Spelled]:
    text = word.text
    is_connection = ";" in text and bool(_CONNECTION.search(text, 0, 300)) and "\n" not in text
    named = _NAMED.match(text)
    if named and names_a_secret(named[1]):
        goes_on = _is_a_list(text, named) if is_setting else _MAY_GO_ON.search(text)
        if not goes_on:
            yield from _value_of(named[1], word.cut(named.end()))
            return
    is_query = "\n" not in text and (is_setting or bool(_QUERY.match(text)))
    if is_connection:
        yield from _listed(word, *_IN_CONNECTION)
    if is_query:
        yield from _listed(word, *_IN_QUERY)


def _listed(word: Spelled, names: re.Pattern[str], values: re.Pattern[str]) -> Iterator[Spelled]:
    text, at = word.text, 0
    while name := names.search(text, at):
        at = name.end()
        is_secret = names_a_secret(name[1]) or (name[1] in ("sig", "key") and "?" in text[:300])
        if is_secret and (value := values.match(text, at)):
            yield word.cut(*value.span())
            at = value.end()


def _is_a_list(text: str, first: re.Match[str]) -> bool:
    """As `password=a&user=b` is. A variable or a flag has one value, whatever that holds."""
    return first[1].islower() and text[0] != "-" and bool(re.search(r"&[a-z_]{2,40}+=", text))


def _header(word: Spelled, previous: str) -> Iterator[Spelled]:
    header = _HEADER.match(word.text)
    if not header or "\n" in word.text or not names_a_secret(header[1]):
        return
    value = word.cut(header.end())
    if header[1].lower().endswith("cookie"):
        yield from value.matches(COOKIES)
    # Without one of these signs, `token: string` is a declaration or prose.
    elif (
        header[2]
        or _HEADER_FLAG.fullmatch(previous)
        or ("-" in header[1] and " " not in value.text)
    ):
        yield value
