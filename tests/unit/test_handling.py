"""What a message does, with no store: state, facts and message, then the new state and effects."""

from dataclasses import dataclass
from typing import get_args

import pytest
from msgspec.structs import replace

from events.inquiries import Choice, Plan, Question, Questions, Selection
from events.moments import to_iso
from events.options import ALWAYS, ANSWER, NEVER, YES_OR_NO
from events.options import SESSION as FOR_SESSION
from events.policy import Policy
from events.standing import Offers
from events.wire.reports import ListedRule, RuleList, Session
from pagr.gateway.conversation import (
    detail_wording,
    inquiry_wording,
    machine_wording,
    rule_wording,
    run_wording,
    wording,
)
from pagr.gateway.conversation.awaiting import Awaiting, Draft, StopOffer, WhichOne
from pagr.gateway.conversation.buttons import button_token
from pagr.gateway.conversation.effects import (
    AskNextQuestion,
    CarryOn,
    DiscardOrder,
    DropNotes,
    DropPrompts,
    Effect,
    ForgetRule,
    LinkSender,
    MarkBareYes,
    MarkExpiriesTold,
    MarkHeard,
    MarkReplied,
    MarkRunTalk,
    OrderRun,
    RetryOrder,
    Say,
    SendAnswer,
    SendStepUpLink,
    SetAway,
    SetOptedOut,
    ShowDetail,
    StartRun,
    Unsay,
)
from pagr.gateway.conversation.exchange import RUN_QUESTION, WHICH_ONE
from pagr.gateway.conversation.facts import KnownRun
from pagr.gateway.conversation.handling import handle
from pagr.gateway.conversation.kept import KeptOrder, Wish
from pagr.gateway.conversation.model import Inbound, MachineRules, Request, Shown
from pagr.gateway.conversation.run_dialogue import Target
from pagr.gateway.settings import Settings
from tests.samples import PROJECT, prompt

NOW, KEY = 10_000_000, b"key"
API = Target("laptop", "laptop", PROJECT)
ONE, TWO = (Request("laptop", prompt(n), n, 0, 2 * NOW) for n in (1, 2))
RISKY = Request("laptop", prompt(3, tier="C"), 3, 0, 2 * NOW)
ENDED = ONE._replace(outcome="timed_out", ends_ms=NOW - 1)
SESSION = Session("ses_run", PROJECT.project_id, "claude", "working", to_iso(0), to_iso(0))
RUN = KnownRun("laptop", replace(SESSION, project_name=PROJECT.display_name), True)

WHICH = WhichOne("allow", None, (ONE.id, TWO.id), NOW, 2)
NEEDS_AGENT = Draft("start", None, "fix it", NOW, API.key)
NEEDS_TASK = Draft("start", "codex", "", NOW, API.key)
OFFER = StopOffer("ses_run", NOW)


@dataclass
class Facts:
    requests: tuple = ()
    runs: tuple = ()
    heard: bool = False
    online: bool = True
    earlier: str | None = None
    summary: int | None = None
    settings: Settings = Settings()  # noqa: RUF009
    link_code: str | None = None
    link_until_ms: int = NOW
    opted_out: bool = False
    sender_can_be_forged: bool = False
    may_list_all: bool = True
    machines: tuple = ()
    answered_last: Request | None = None
    notice: int | None = None
    so_far: tuple = ()
    shown_ms: int = 9
    expired: tuple = ()
    kept: tuple = ()
    now_ms = wall_ms = NOW
    person, linked_ms, codes_since_ms = "me", 5, 0

    def was_heard(self, message_id):
        return self.heard

    def button_key(self):
        return KEY

    def is_online(self, device_id):
        return self.online

    def shown(self, since_ms, quoted, code=None):
        assert self.may_list_all or code is not None
        return [i for i in self._every() if code in (None, i.request.code) or i.ref == quoted]

    def _every(self):
        at = self.shown_ms
        return [Shown(r, f"ref{r.code}", at, at, None, 1, self.so_far) for r in self.requests]

    def questions(self, since_ms):
        return [item for item in self._every() if item.request.kind == "question"]

    def answered_question(self, ref):
        return self.requests[0] if ref == "earlier" else None

    def untold_expiries(self):
        return self.expired

    def offered(self, approval_id):
        return next((request for request in self.requests if request.id == approval_id), None)

    def earlier_answer(self, approval_id):
        return self.earlier

    def aside_ms(self, kind):
        return {"summary": self.summary, "notice": self.notice}.get(kind)

    def absences(self):
        return ()

    def kept_orders(self):
        return self.kept

    def has_summarised(self):
        return False

    def last_answered(self, since_ms):
        return self.answered_last

    def rules(self):
        return self.machines

    def targets(self):
        return [API]

    def run(self, session_id):
        return next((run for run in self.runs if run.session.session_id == session_id), None)

    def latest_run(self, target, agent):
        return next((run for run in self.runs if agent in (None, run.session.provider)), None)

    def terminal_turn_ended_at(self, target):
        return None

    def recent_runs(self):
        return self.runs

    def subject_of(self, ref):
        return "ses_run" if ref == "result" else None


def sent(text="", sender="me", at=NOW, **fields):
    return Inbound("id", sender, text, at, **fields)


def press(request, decision="allow", key=KEY):
    return sent(button=button_token(key, request.id, decision))


def listed(text, topic):
    return Say(text, topic, listing_at=len(text))


def which_one(pending, decision):
    return Say(wording.which_one(pending, (), decision), WHICH_ONE, urgent=True)


def asks(text):
    return Say(text, RUN_QUESTION, urgent=True)


def answered(request, decision, message=None):
    return [HEARD, NOT_WHICH, MarkReplied(request.id), SendAnswer(request, decision, message)]


def bare(request, decision):
    return [*answered(request, decision), MarkBareYes()]


HEARD, NOT_WHICH, NOT_ASKED = MarkHeard(), Unsay(WHICH_ONE), Unsay(RUN_QUESTION)
LINKED = [LinkSender(), Say(wording.LINKED, urgent=True)]
REPLIED, STOP = MarkReplied(ONE.id), OrderRun("ses_run", "stop", "")
IDLE, WAITING, BOTH = Facts(), Facts((ONE,)), Facts((ONE, TWO))
RUNNING, BUSY = Facts(runs=(RUN,)), Facts((ONE,), (RUN,))
NAMED_ONLY = Facts((ONE, TWO), may_list_all=False)
BY_SMS = Facts((ONE,), (RUN,), sender_can_be_forged=True)
STEP_UP = Facts((RISKY,), settings=Settings(Policy(high_risk_by_text=False)))

OFFERS = {
    "options": (*YES_OR_NO, ALWAYS, FOR_SESSION, NEVER),
    "offers": Offers(("uv run pytest",), ("uv run pytest",)),
}
FIRST, SECOND = (r._replace(prompt=replace(r.prompt, **OFFERS)) for r in (ONE, TWO))
OFFERING, BOTH_OFFERING = Facts((FIRST,)), Facts((FIRST, SECOND))
WHICH_ALWAYS = replace(WHICH, option="always")
ALLOWS = ListedRule("3fa2000000", "allow", "uv run pytest", PROJECT.project_id)
DENIES = ListedRule("3fa2b00000", "deny", "git push")
LAPTOP = MachineRules("laptop", "Laptop", True, RuleList((ALLOWS, DENIES), 2), {})
DESK = MachineRules("desk", "Desk", True, RuleList((DENIES,), 1, unreadable=True), {})
RULED, TWO_MACHINES = Facts((ONE,), machines=(LAPTOP,)), Facts(machines=(LAPTOP, DESK))
RULED_BY_SMS = Facts((FIRST,), machines=(LAPTOP,), sender_can_be_forged=True)
JUST_ADDED = Facts(runs=(RUN,), answered_last=FIRST._replace(rules=(ALLOWS,)))


def says(text, topic=None):
    return [HEARD, NOT_WHICH, Say(text, topic)]


def stays_open(request, by_sms=False):
    return says(rule_wording.cannot_allow(request, by_sms), f"late {request.id}")


def forgets(rule, device_id="laptop"):
    return [HEARD, NOT_WHICH, ForgetRule(device_id, rule.rule_id)]


def inquiring(code, inquiry):
    options = (ANSWER,) if isinstance(inquiry, Questions) else YES_OR_NO
    return Request(
        "laptop", replace(prompt(code), inquiry=inquiry, options=options), code, 0, 2 * NOW
    )


def choosing(*labels, **traits):
    return Question("Which?", tuple(map(Choice, labels)), **traits)


def asking(*questions, code=12):
    return inquiring(code, Questions(questions))


def selected(request, *selections):
    return [
        HEARD,
        NOT_WHICH,
        MarkReplied(request.id),
        SendAnswer(request, "answer", None, selections),
    ]


def refused(request, text):
    return says(text, f"late {request.id}")


def which_question(*waiting):
    meant = next(request for request in waiting if request.questions)
    text = inquiry_wording.which_question(waiting, meant)
    return [HEARD, NOT_WHICH, Say(text, WHICH_ONE, urgent=True)]


STORES = choosing("SQLite (Recommended)", "Postgres", "Redis")
DB, OTHER_DB = asking(STORES), asking(STORES, code=13)
MANY = asking(replace(STORES, takes_several=True))
CLOSED = asking(replace(STORES, takes_words=False))
TWICE = asking(STORES, STORES)
SHALL_I = asking(choosing("Yes", "No"))
COUNT = asking(choosing("1", "2 replicas", "20"))
LANGUAGE = asking(choosing("C", "Go", "Rust"))
PLAN = inquiring(14, Plan("1. Do it", "it asks before each edit"))
UNREAD_PLAN = inquiring(14, Plan(withheld="no_consent"))
SECRET = inquiring(12, Questions(withheld="secret"))
A, B, C = (Selection((place,)) for place in range(3))
ASKED, HALFWAY = Facts((DB,)), Facts((TWICE,), so_far=(B,))
SMS_MAY_INSTRUCT = {"sender_can_be_forged": True, "settings": Settings(sms_starts_agents=True)}
NO_ANSWER = [HEARD, NOT_WHICH, listed(inquiry_wording.UNCLEAR, "unclear")]


KEPT = KeptOrder(7, "laptop", Wish("tell", "proj", "go"), None, 0, False, True, "laptop", "api")

# fmt: off
ROWS = {
    # Who is listened to.
    "a stranger": (WHICH, BOTH, sent("1", "other"), WHICH, []),
    "a repeat": (None, Facts((ONE,), heard=True), sent("yes"), None, []),
    "from before the link": (None, WAITING, sent("yes", at=4), None, []),
    "a link code": (OFFER, Facts(link_code="c0de"), sent("/start c0de"), None, [HEARD, *LINKED]),
    "a new person": (WHICH, Facts(link_code="c0de"), sent("c0de", "other"),
        None, [HEARD, DropPrompts(), DropNotes(), *LINKED]),
    "an old link code": (None, Facts(link_code="c0de", link_until_ms=0), sent("c0de", "other"),
        None, []),
    "opting out denies": (None, WAITING, sent("STOP", consent="out"),
        None, [HEARD, SetOptedOut(True), *answered(ONE, "deny")[1:]]),
    "opting in approves nothing": (OFFER, Facts((ONE,), opted_out=True), sent("YES", consent="in"),
        None, [HEARD, NOT_ASKED, SetOptedOut(False), DropNotes(),
               Say(wording.OPTED_IN, urgent=True)]),
    # An agent's questions.
    "a letter": (None, ASKED, sent("B"), None, selected(DB, B)),
    "a label": (None, ASKED, sent("sqlite."), None, selected(DB, A)),
    "a letter beside an approval": (None, Facts((ONE, DB)), sent("b"), None, selected(DB, B)),
    "letters": (None, Facts((MANY,)), sent("a c"), None, selected(MANY, Selection((0, 2)))),
    "a label and a letter": (None, Facts((MANY,)), sent("Redis, and a"),
        None, selected(MANY, Selection((0, 2)))),
    "two where one is taken": (None, ASKED, sent("a, c"),
        None, refused(DB, inquiry_wording.misfit(DB, 0, "several"))),
    "a letter past the last": (None, ASKED, sent("12 e"),
        None, refused(DB, inquiry_wording.misfit(DB, 0, "unlisted"))),
    "a label that is a letter": (None, Facts((LANGUAGE,)), sent("c"),
        None, refused(LANGUAGE, inquiry_wording.misfit(LANGUAGE, 0, "ambiguous"))),
    "a letter with its bracket": (None, Facts((LANGUAGE,)), sent("c)"),
        None, selected(LANGUAGE, C)),
    "a letter that fits two": (None, Facts((DB, OTHER_DB)), sent("b"),
        None, which_question(DB, OTHER_DB)),
    "a numbered letter": (None, Facts((DB, OTHER_DB)), sent("13b"), None, selected(OTHER_DB, B)),
    "a letter while a task is awaited": (NEEDS_TASK, ASKED, sent("b"),
        NEEDS_TASK, which_question(DB)),
    "a task that begins with a number": (NEEDS_TASK, ASKED, sent("12 tests fail"),
        NEEDS_TASK, which_question(DB)),
    "stray chat": (None, ASKED, sent("a bit late, sorry"), None, NO_ANSWER),
    "words after its number": (None, ASKED, sent("#12 use DuckDB"),
        None, selected(DB, Selection(words="use DuckDB"))),
    "words that quote it": (None, Facts((ONE, DB)), sent("no, neither", reply_to="ref12"),
        None, selected(DB, Selection(words="no, neither"))),
    "quoted words keep their number": (None, ASKED, sent("12 shards", reply_to="ref12"),
        None, selected(DB, Selection(words="12 shards"))),
    "words where none are taken": (None, Facts((CLOSED,)), sent("12 DuckDB"),
        None, refused(CLOSED, inquiry_wording.misfit(CLOSED, 0, None))),
    "too many words": (None, ASKED, sent("12 " + "so on " * 400),
        None, refused(DB, inquiry_wording.TOO_LONG)),
    "words by SMS": (None, Facts((DB,), sender_can_be_forged=True), sent("12 DuckDB"),
        None, refused(DB, inquiry_wording.no_words_by_sms(DB))),
    "words by a trusted SMS": (None, Facts((DB,), **SMS_MAY_INSTRUCT), sent("12 DuckDB"),
        None, selected(DB, Selection(words="DuckDB"))),
    "a letter from before it": (None, ASKED, sent("b", at=8),
        None, refused(DB, inquiry_wording.too_early(DB, 0))),
    "yes to a question": (None, ASKED, sent("yes"),
        None, refused(DB, inquiry_wording.takes_no_verdict(DB))),
    "yes with both waiting": (None, Facts((ONE, DB)), sent("yes"),
        replace(WHICH, approval_ids=(ONE.id, DB.id)), [HEARD, which_one((ONE, DB), "allow")]),
    "yes as a label": (None, Facts((SHALL_I,)), sent("yes"), None, selected(SHALL_I, A)),
    "yes as a label or a verdict": (None, Facts((PLAN, SHALL_I)), sent("yes"),
        None, which_question(PLAN, SHALL_I)),
    "yes as a label or a late verdict": (None, Facts((ENDED, SHALL_I)), sent("yes"),
        None, which_question(SHALL_I)),
    "no and a question's number": (None, Facts((ONE, SHALL_I)), sent("no 12"),
        None, selected(SHALL_I, B)),
    "yes and an approval's number": (None, Facts((ONE, SHALL_I)), sent("yes 1"),
        None, answered(ONE, "allow")),
    "a numeric label": (None, Facts((ONE, COUNT)), sent("20"), None, selected(COUNT, C)),
    "a label or another question's choice": (None, Facts((DB, COUNT)), sent("20"),
        None, which_question(DB, COUNT)),
    "a label or a request's number": (None, Facts((ONE, COUNT)), sent("1"),
        None, which_question(ONE, COUNT)),
    "a label or which one": (WHICH, Facts((ONE, TWO, COUNT)), sent("1"),
        None, which_question(ONE, TWO, COUNT)),
    "the first of two": (None, Facts((TWICE,)), sent("b"),
        None, [HEARD, NOT_WHICH, AskNextQuestion(TWICE.id, (B,))]),
    "the second of two": (None, HALFWAY, sent("b"), None, selected(TWICE, B, B)),
    "the first again": (None, Facts((TWICE,), so_far=(B,), shown_ms=NOW - 900), sent("b"),
        None, refused(TWICE, inquiry_wording.may_be_repeat(TWICE, 1))),
    "quoting the first again": (None, HALFWAY, sent("c", reply_to="earlier"),
        None, refused(TWICE, inquiry_wording.answered_before(TWICE))),
    "tapping the first again": (None, HALFWAY, press(TWICE, "q0c1"),
        None, [HEARD, Say(inquiry_wording.answered_before(TWICE), f"late {TWICE.id}")]),
    "tapping the second": (None, HALFWAY, press(TWICE, "q1c2"),
        None, [HEARD, *selected(TWICE, B, C)[2:]]),
    "words for a secret": (None, Facts((SECRET,)), sent("12 hunter2"),
        None, refused(SECRET, inquiry_wording.takes_no_answer(SECRET))),
    # Plans.
    "yes to a plan": (None, Facts((PLAN,)), sent("yes"), None, bare(PLAN, "allow")),
    "a plan sent back": (None, Facts((PLAN,)), sent("no, add tests"),
        None, answered(PLAN, "deny", "add tests")),
    "a plan sent back by SMS": (None, Facts((PLAN,), sender_can_be_forged=True),
        sent("no, add tests"),
        None, [*answered(PLAN, "deny"), Say(inquiry_wording.FEEDBACK_DROPPED)]),
    "a plan sent back by a trusted SMS": (None, Facts((PLAN,), **SMS_MAY_INSTRUCT),
        sent("no, add tests"), None, answered(PLAN, "deny", "add tests")),
    "yes to an unread plan": (None, Facts((UNREAD_PLAN,)), sent("yes 14"),
        None, refused(UNREAD_PLAN, inquiry_wording.takes_no_answer(UNREAD_PLAN))),
    "yes long after an announcement": (None, Facts((ONE, UNREAD_PLAN)), sent("yes"),
        None, bare(ONE, "allow")),
    # Several at once.
    "yes with two numbers": (None, BOTH, sent("yes 1, 2"),
        None, [*answered(ONE, "allow"), *answered(TWO, "allow")[2:]]),
    "only Tier B with others": (None, Facts((ONE, RISKY, PLAN)), sent("no 1 3 14 and 7"),
        None, [*answered(ONE, "deny"), Say(wording.not_all_done({
            3: wording.only_by_itself(RISKY), 14: wording.only_by_itself(PLAN),
            7: wording.UNMATCHED}, 4))]),
    "always with two numbers": (None, BOTH_OFFERING, sent("always 1 2"),
        None, [HEARD, NOT_WHICH, listed(wording.unclear(2), "unclear")]),
    # What expired.
    "writing after an expiry": (None, Facts((TWO,), expired=(ENDED,)), sent("yes"), None,
        [*bare(TWO, "allow"), MarkExpiriesTold(), Say(wording.expired_meanwhile([ENDED]))]),
    "a stranger after an expiry": (None, Facts(expired=(ENDED,)), sent("hi", "other"), None, []),
    "a yes that confirms a project": (replace(NEEDS_TASK, instruction="go", target=None,
        choices=(API.key,), unknown_name="check", is_guess=True), WAITING, sent("yes"), None,
        [HEARD, NOT_ASKED, StartRun(API, "codex", "go"), MarkRunTalk(), MarkBareYes()]),
    # Asides.
    "why, quoting a question": (None, Facts((DB,)), sent("why", reply_to=f"ref{DB.code}"), None,
        [HEARD, NOT_WHICH, Say(detail_wording.no_more(DB), "why")]),
    "why, with a question waiting too": (None, Facts((ONE, DB)), sent("why"),
        None, [HEARD, NOT_WHICH, ShowDetail(ONE, "claim")]),
    "help": (None, IDLE, sent("?"), None, [HEARD, NOT_WHICH, Say(wording.usage(False))]),
    "status": (NEEDS_TASK, RUNNING, sent("status"), NEEDS_TASK,
        [HEARD, NOT_WHICH, Say(run_wording.listing([RUN.session]), "status", listing_at=0)]),
    "away": (WHICH, BOTH, sent("away"),
        None, [HEARD, NOT_WHICH, SetAway(True), Say(wording.AWAY, "away")]),
    "back": (None, IDLE, sent("back"),
        None, [HEARD, NOT_WHICH, SetAway(False), Say(wording.back(10), "away")]),
    "unclear": (None, WAITING, sent("hm"),
        None, [HEARD, NOT_WHICH, listed(wording.unclear(1), "unclear")]),
    # Answers.
    "yes": (None, WAITING, sent("yes"), None, bare(ONE, "allow")),
    "yes to nothing": (None, IDLE, sent("yes"),
        None, [HEARD, listed(wording.no_match(False), "no match")]),
    "a reason": (None, WAITING, sent("no, use pnpm"), None, answered(ONE, "deny", "use pnpm")),
    "a reason by SMS": (None, BY_SMS, sent("no, use pnpm"),
        None, [*answered(ONE, "deny"), Say(wording.REASON_DROPPED)]),
    "a number reads no others": (None, NAMED_ONLY, sent("yes 2"), None, answered(TWO, "allow")),
    "a quote reads no others": (NEEDS_TASK, NAMED_ONLY, sent("no", reply_to="ref2"),
        NEEDS_TASK, answered(TWO, "deny")),
    "offline": (None, Facts((ONE,), online=False), sent("yes"),
        None, [*answered(ONE, "allow"), Say(wording.offline(ONE)), MarkBareYes()]),
    "too late": (None, Facts((ENDED,)), sent("yes"),
        None, [HEARD, NOT_WHICH, REPLIED, Say(wording.too_late(ENDED), f"late {ONE.id}")]),
    "a second answer": (None, Facts((ONE,), earlier="deny"), sent("yes"), None,
        [HEARD, NOT_WHICH, REPLIED, Say(wording.already_answered(ONE, "deny"), f"late {ONE.id}")]),
    "yes to Tier C": (None, STEP_UP, sent("yes"),
        None, [HEARD, NOT_WHICH, MarkReplied(RISKY.id), SendStepUpLink(RISKY)]),
    "no to Tier C": (None, STEP_UP, sent("no"), None, answered(RISKY, "deny")),
    "a press": (WHICH, NAMED_ONLY, press(ONE), WHICH, [HEARD, REPLIED, SendAnswer(ONE, "allow")]),
    "a forged press": (None, WAITING, press(ONE, key=b"other"), None, []),
    "a forgotten press": (None, IDLE, press(ONE), None, [HEARD, Say(wording.FORGOTTEN)]),
    # "Which one?"
    "yes to two": (None, BOTH, sent("yes"), WHICH, [HEARD, which_one((ONE, TWO), "allow")]),
    "yes after a summary": (None, Facts((ONE,), summary=NOW), sent("yes"),
        WhichOne("allow", None, (ONE.id,), NOW, 1), [HEARD, which_one((ONE,), "allow")]),
    "its number": (WHICH, BOTH, sent("2"), None, answered(TWO, "allow")),
    "its place": (WHICH, BOTH, sent("the first one"), None, answered(ONE, "allow")),
    "a change of mind": (WHICH, BOTH, sent("no"),
        replace(WHICH, decision=None), [HEARD, which_one((ONE, TWO), None)]),
    "a number unasked": (None, BOTH, sent("2"), None, [HEARD, which_one((ONE, TWO), None)]),
    # Answers that add a rule.
    "always": (None, OFFERING, sent("always"), None, bare(FIRST, "always")),
    "session": (None, BOTH_OFFERING, sent("this session 2"), None, answered(SECOND, "sess")),
    "never": (None, BOTH_OFFERING, sent("never, use tox", reply_to="ref1"),
        None, answered(FIRST, "never", "use tox")),
    "stop asking stops no run": (None, Facts((FIRST,), (RUN,)), sent("stop asking"),
        None, bare(FIRST, "always")),
    "always to two": (None, BOTH_OFFERING, sent("always"),
        WHICH_ALWAYS, [HEARD, which_one((FIRST, SECOND), "always")]),
    "always, and its number": (WHICH_ALWAYS, BOTH_OFFERING, sent("2"),
        None, answered(SECOND, "always")),
    "always, then only yes": (WHICH_ALWAYS, BOTH_OFFERING, sent("yes"),
        replace(WHICH, decision=None), [HEARD, which_one((FIRST, SECOND), None)]),
    "always, then yes by number": (WHICH_ALWAYS, BOTH_OFFERING, sent("yes 2"),
        None, answered(SECOND, "allow")),
    "always to Tier C": (None, STEP_UP, sent("always"), None, stays_open(RISKY)),
    "always with no offer": (None, WAITING, sent("session"), None, stays_open(ONE)),
    "always by SMS": (None, RULED_BY_SMS, sent("always"), None, stays_open(FIRST, by_sms=True)),
    "always too late": (None, Facts((ENDED,)), sent("always"),
        None, [HEARD, NOT_WHICH, REPLIED, Say(wording.too_late(ENDED), f"late {ONE.id}")]),
    "always stops no run": (OFFER, RUNNING, sent("always"),
        None, [HEARD, NOT_ASKED, Say(run_wording.DECLINED)]),
    "never by SMS": (None, RULED_BY_SMS, sent("never"), None, answered(FIRST, "never")),
    "never with no offer": (None, WAITING, sent("never"),
        None, [*answered(ONE, "deny"), Say(rule_wording.none_added(ONE))]),
    "never mind": (WHICH_ALWAYS, BOTH_OFFERING, sent("never mind"),
        None, [HEARD, NOT_WHICH, listed(wording.unclear(2), "unclear")]),
    # Listing and removing rules.
    "rules": (WHICH, RULED, sent("Rules"), None, says(rule_wording.listing([LAPTOP]), "rules")),
    "rules, as a question": (None, RULED, sent("What are my rules?"),
        None, says(rule_wording.listing([LAPTOP]), "rules")),
    "an unreadable file": (None, TWO_MACHINES, sent("status"), None,
        [HEARD, NOT_WHICH, Say(rule_wording.unreadable([DESK]), "status", listing_at=0)]),
    "forget": (None, RULED, sent("Forget 3FA2B."), None, forgets(DENIES)),
    "forget which": (None, RULED, sent("forget 3fa2"),
        None, says(rule_wording.which_rule([(LAPTOP, ALLOWS), (LAPTOP, DENIES)]), "rules")),
    "forget on one machine": (None, TWO_MACHINES, sent("forget 3fa2b on desk"),
        None, forgets(DENIES, "desk")),
    "forget too little": (None, RULED, sent("forget 3fa"), None, says(rule_wording.HOW_TO_FORGET)),
    "forget all": (None, RULED, sent("forget all"), None, says(rule_wording.HOW_TO_FORGET)),
    "forget a pattern": (None, RULED, sent("Forget allow uv run pytest …"),
        None, says(rule_wording.forget_by_id([(LAPTOP, ALLOWS)]), "rules")),
    "forget nothing": (None, RULED, sent("forget 1234"), None, says(rule_wording.NO_SUCH_RULE)),
    "forget too late": (None, RULED, sent("forget 3fa20", at=NOW - 300_001),
        None, says(rule_wording.TOO_OLD)),
    "forget an allow by SMS": (None, RULED_BY_SMS, sent("forget 3fa20"), None, forgets(ALLOWS)),
    "forget a deny by SMS": (None, RULED_BY_SMS, sent("forget 3fa2b"),
        None, says(rule_wording.NOT_BY_SMS)),
    "undo": (None, JUST_ADDED, sent("undo"), None, forgets(ALLOWS)),
    "undo a plain yes": (None, Facts(answered_last=ONE), sent("undo"),
        None, says(rule_wording.NOTHING_TO_UNDO)),
    "undo some receipt": (None, JUST_ADDED, sent("undo", reply_to="other"),
        None, says(rule_wording.undo_unquoted([ALLOWS]))),
    "undo to a run": (None, JUST_ADDED, sent("undo", reply_to="result"),
        None, [HEARD, NOT_WHICH, OrderRun("ses_run", "tell", "undo")]),
    # The notice of a stalled session.
    "yes after a notice": (None, Facts((ONE,), notice=10), sent("yes"),
        WhichOne("allow", None, (ONE.id,), NOW, 1), [HEARD, which_one((ONE,), "allow")]),
    "yes long after one": (None, Facts((ONE,), notice=8), sent("yes"),
        None, bare(ONE, "allow")),
    "a notice ends an offer": (OFFER, Facts(runs=(RUN,), notice=NOW), sent("yes"),
        None, [HEARD, NOT_ASKED, Say(run_wording.DROPPED)]),
    # Orders and drafts.
    "a whole order": (None, WAITING, sent("start codex on checkout-api: fix it"),
        None, [HEARD, NOT_WHICH, StartRun(API, "codex", "fix it")]),
    "an order by SMS": (None, BY_SMS, sent("tell checkout-api: go"),
        None, [HEARD, NOT_WHICH, Say(run_wording.NOT_BY_SMS)]),
    "a stale order": (None, RUNNING, sent("stop checkout-api", at=NOW - 300_001),
        None, [HEARD, NOT_WHICH, Say(run_wording.TOO_OLD)]),
    "no run to tell": (None, IDLE, sent("tell checkout-api: go"),
        None, [HEARD, NOT_WHICH, CarryOn(API, "go")]),
    "a reply to a run": (None, BUSY, sent("yes", reply_to="result"),
        None, [HEARD, OrderRun("ses_run", "tell", "yes"), MarkRunTalk()]),
    "half an order": (WHICH, BOTH, sent("start on checkout-api: fix it"), NEEDS_AGENT,
        [HEARD, NOT_WHICH, asks(wording.plain(
            "Which agent? Reply claude, codex, opencode, copilot or gemini."))]),
    "its agent": (NEEDS_AGENT, BOTH, sent("2"),
        None, [HEARD, NOT_ASKED, StartRun(API, "codex", "fix it")]),
    "its task": (NEEDS_TASK, IDLE, sent("fix it"),
        None, [HEARD, NOT_WHICH, NOT_ASKED, StartRun(API, "codex", "fix it")]),
    "yes to a draft": (NEEDS_TASK, WAITING, sent("yes"),
        None, [HEARD, NOT_ASKED, Say(run_wording.DROPPED)]),
    "a doubt leaves a draft": (NEEDS_TASK, WAITING, sent("yes", at=8, reply_to="ref1"),
        NEEDS_TASK, [HEARD, which_one((ONE,), "allow")]),
    # Kept orders.
    "retry": (None, Facts((ONE,), kept=(KEPT,)), sent("Retry."),
        None, [HEARD, NOT_WHICH, RetryOrder(KEPT)]),
    "a stale retry": (None, Facts(kept=(KEPT,)), sent("retry 7", at=NOW - 300_001),
        None, [HEARD, NOT_WHICH, Say(run_wording.TOO_OLD)]),
    "retry to a run": (None, Facts(runs=(RUN,), kept=(KEPT,)), sent("retry", reply_to="result"),
        None, [HEARD, NOT_WHICH, OrderRun("ses_run", "tell", "retry")]),
    "discard": (None, Facts(kept=(KEPT,)), sent("discard 7"),
        None, [HEARD, NOT_WHICH, DiscardOrder(7), Say(machine_wording.DISCARDED)]),
    # The offer to stop.
    "a bare stop": (None, RUNNING, sent("stop"),
        OFFER, [HEARD, asks(run_wording.offer(RUN.session))]),
    "accepted": (OFFER, RUNNING, sent("yes"), None, [HEARD, NOT_ASKED, STOP]),
    "declined": (OFFER, RUNNING, sent("no"), None, [HEARD, NOT_ASKED, Say(run_wording.DECLINED)]),
    "lapsed": (StopOffer("ses_run", 0), BUSY, sent("yes"),
        None, [HEARD, NOT_ASKED, Say(run_wording.DROPPED)]),
    "a request has come": (OFFER, BUSY, sent("yes"),
        OFFER, [HEARD, asks(run_wording.run_or_request(RUN.session, [ONE]))]),
    "that request by number": (OFFER, NAMED_ONLY, sent("yes 1"), OFFER, answered(ONE, "allow")),
}
# fmt: on


@pytest.mark.parametrize("name", ROWS)
def test_a_message(name):
    state, facts, inbound, new_state, effects = ROWS[name]
    assert handle(state, facts, inbound) == (new_state, effects)


def test_the_table_has_every_state_and_effect():
    before, _, _, after, effects = zip(*ROWS.values(), strict=True)
    assert set(map(type, before)) == set(map(type, after)) == set(get_args(Awaiting))
    assert {type(effect) for row in effects for effect in row} == set(get_args(Effect))
