"""The messages that are about runs. What is taken here is never an approval."""

from collections.abc import Sequence

from msgspec.structs import replace

from events.base import Agent
from pagr.gateway.conversation import run_dialogue, run_wording, stop_offer
from pagr.gateway.conversation.awaiting import Draft, StopOffer
from pagr.gateway.conversation.effects import CarryOn, MarkBareYes, MarkRunTalk, OrderRun, StartRun
from pagr.gateway.conversation.exchange import Exchange
from pagr.gateway.conversation.facts import ChatFacts, KnownRun
from pagr.gateway.conversation.model import Text, Verb
from pagr.gateway.conversation.replies import Reply, read_reply
from pagr.gateway.conversation.run_closings import Closing
from pagr.gateway.conversation.run_dialogue import Target
from pagr.gateway.conversation.run_grammar import (
    TypedOrder,
    bare_name,
    opens_with_verb,
    read_command,
)
from pagr.gateway.conversation.wording import plain

_QUESTION_MS = 900_000
_LISTED_RUNS = 5
_ORDERS = (StartRun, OrderRun, CarryOn)


def take(chat: Exchange, reply: Reply) -> bool:
    """False if the message is not about a run."""
    asked = chat.state if isinstance(chat.state, Draft | StopOffer) else None
    subject = chat.facts.subject_of(chat.inbound.reply_to)
    command = _command_in(chat, reply, is_reply=bool(asked or subject))
    if not (command or subject or asked):
        return False
    if isinstance(asked, StopOffer) and not (command or subject):
        return _offer_answered(chat, asked, reply)
    chat.drop_run_question()
    if chat.is_stale:
        chat.say(run_wording.TOO_OLD)
    elif command:
        _commanded(chat, command)
    elif subject:
        _replied_to(chat, subject)
    elif isinstance(asked, Draft):
        _draft_answered(chat, asked)
    if reply.intent == "allow" and any(isinstance(one, _ORDERS) for one in chat.effects):
        chat.do(MarkRunTalk())
        if chat.inbound.reply_to is None:
            chat.do(MarkBareYes())
    return True


def offer_to_stop(chat: Exchange) -> bool:
    """For a "stop" that found no request to deny. False if no run is at work either."""
    facts, asked_ms = chat.facts, chat.inbound.service_ms
    likely = _likely(facts, "stop", None)
    if len(likely) == 1 and (run := _latest(facts, likely[0], "stop", None)):
        chat.ask_of_run(StopOffer(run.session.session_id, asked_ms), run_wording.offer(run.session))
    elif likely:
        draft = run_dialogue.begin(TypedOrder("stop", None, "", ""), likely, likely, asked_ms)
        chat.ask_of_run(draft, (*run_wording.WHICH_TO_STOP, *run_wording.question(draft, likely)))
    return bool(likely)


def listing(facts: ChatFacts) -> Text:
    return run_wording.listing(
        [
            replace(run.session, status="offline")
            if run.is_active and not facts.is_online(run.device_id)
            else run.session
            for place, run in enumerate(facts.recent_runs())
            if run.is_active or place < _LISTED_RUNS
        ]
    )


def _command_in(chat: Exchange, reply: Reply, is_reply: bool) -> TypedOrder | None:
    text = chat.inbound.text
    if not opens_with_verb(text):
        return None
    targets = chat.facts.targets()
    names = {name for t in targets for name in (t.project.display_name, *t.project.aliases)}
    command = read_command(text, names, run_dialogue.agents_for(targets))
    if command is None or command.agent or run_dialogue.resolve(command.name, targets):
        return command
    # "stop it" denies, "stop asking" allows, and "start with the tests" can be an instruction.
    if reply.intent == "deny" or reply.option or is_reply:
        return None
    if command.verb == "start":
        return command
    # "tell me more" and "stop everything" are not worth a question that takes the next reply.
    is_one_word = len(command.name.split()) == 1
    is_meant = ":" in text or (is_one_word and _likely(chat.facts, command.verb, None))
    return command if is_meant and command.name != "me" else None


def _offer_answered(chat: Exchange, offer: StopOffer, reply: Reply) -> bool:
    facts, now_ms = chat.facts, chat.facts.now_ms
    run = facts.run(offer.session_id)
    meaning = stop_offer.read_answer(offer, chat.inbound, reply, facts, bool(run and run.is_active))
    if meaning == "for_request":
        return False
    if meaning == "either" and run:
        shown = facts.shown(now_ms, None)
        pending = [item.request for item in shown if item.ref and item.request.is_pending(now_ms)]
        chat.ask_of_run(offer, run_wording.run_or_request(run.session, pending))
        return True
    chat.drop_run_question()
    if meaning == "moot":
        return False
    if not (meaning == "accepted" and run):
        chat.say(run_wording.DECLINED if meaning == "declined" else run_wording.DROPPED)
    elif chat.is_stale:
        chat.say(run_wording.TOO_OLD)
    else:
        _order(chat, run, "stop", "")
    return True


def _commanded(chat: Exchange, command: TypedOrder) -> None:
    facts, targets = chat.facts, chat.facts.targets()
    if _is_forbidden(chat, command.verb):
        chat.say(run_wording.NOT_BY_SMS)
    elif likely := _candidates(facts, command.verb, command.agent, command.name):
        _go_on(chat, run_dialogue.begin(command, targets, likely, chat.inbound.service_ms))
    else:
        chat.say(run_wording.no_runs() if targets else run_wording.NO_PROJECTS)


def _draft_answered(chat: Exchange, draft: Draft) -> None:
    facts, text, sent_ms = chat.facts, chat.inbound.text, chat.inbound.service_ms
    likely = _candidates(facts, draft.verb, draft.agent, draft.unknown_name)
    answered = run_dialogue.take_answer(draft, text, facts.targets(), likely, sent_ms)
    if draft.is_guess and read_reply(text).intent == "allow" and _was_overtaken(facts, draft):
        chat.say(run_wording.DROPPED)
    elif answered and 0 <= sent_ms - draft.asked_ms <= _QUESTION_MS:
        _go_on(chat, answered)
    else:
        chat.say(run_wording.DROPPED)


def _was_overtaken(facts: ChatFacts, draft: Draft) -> bool:
    """A yes may be for a prompt that came after Pagr asked about a project."""
    shown = facts.shown(facts.now_ms, None)
    return any(item.service_ms and item.service_ms > draft.asked_ms for item in shown)


def _replied_to(chat: Exchange, subject: str) -> None:
    facts, text, closing = chat.facts, chat.inbound.text, Closing.read(subject)
    verb: Verb = "stop" if bare_name(text).casefold() == "stop" else "tell"
    key = closing and f"{closing.device_id} {closing.project_id}"
    if run := facts.run(subject) or (closing and _copy_of(facts, closing)):
        _order(chat, run, verb, text)
    elif not (target := next((one for one in facts.targets() if one.key == key), None)):
        chat.say(run_wording.NOT_STARTED_HERE)
    elif verb == "stop":
        chat.say(run_wording.ALREADY_ENDED)
    elif _is_forbidden(chat, verb):
        chat.say(run_wording.NOT_BY_SMS)
    else:
        chat.do(CarryOn(target, text, closing=closing))


def _copy_of(facts: ChatFacts, closing: Closing) -> KnownRun | None:
    """A second reply to a closing message is for the copy that the first one began."""
    copies = (run for run in facts.recent_runs() if run.session.copy_of == closing.session_id)
    is_latest = (
        facts.terminal_turn_ended_at(target) == closing.ended_at for target in facts.targets()
    )
    copy = next((run for run in copies if run.session.started_at >= closing.ended_at), None)
    return copy if copy and any(is_latest) else None


def _go_on(chat: Exchange, draft: Draft) -> None:
    facts, targets = chat.facts, chat.facts.targets()
    target = next((target for target in targets if target.key == draft.target), None)
    run = _latest(facts, target, draft.verb, draft.agent) if target else None
    if draft.target and target is None:
        chat.say(plain(run_wording.not_done(draft.verb, "that project is no longer registered")))
    elif target and run is None and draft.verb == "stop":
        chat.say(run_wording.no_runs())
    elif draft.missing or target is None:
        chat.ask_of_run(draft, run_wording.question(draft, targets))
    elif run and not _terminal_ended_later(facts, target, run, draft.agent):
        _order(chat, run, draft.verb, draft.instruction)
    elif _is_forbidden(chat, draft.verb):
        chat.say(run_wording.NOT_BY_SMS)
    elif draft.verb == "tell":
        chat.do(CarryOn(target, draft.instruction, draft.agent))
    elif draft.agent:
        chat.do(StartRun(target, draft.agent, draft.instruction))


def _terminal_ended_later(
    facts: ChatFacts, target: Target, run: KnownRun, agent: Agent | None
) -> bool:
    """Both times are by the same machine's clock."""
    ended_at = facts.terminal_turn_ended_at(target) or ""
    return not run.is_active and agent is None and ended_at > run.session.updated_at


def _order(chat: Exchange, run: KnownRun, verb: Verb, instruction: str) -> None:
    if _is_forbidden(chat, verb):
        chat.say(run_wording.NOT_BY_SMS)
    elif verb == "stop" and not run.is_active:
        chat.say(plain(run_wording.not_done(verb, "that run has already ended")))
    else:
        chat.do(OrderRun(run.session.session_id, verb, instruction))


def _is_forbidden(chat: Exchange, verb: Verb) -> bool:
    return verb != "stop" and not chat.may_instruct


def _candidates(facts: ChatFacts, verb: Verb, agent: Agent | None, name: str) -> Sequence[Target]:
    """Any project may have a terminal session to tell, which only its machine knows of."""
    likely = _likely(facts, verb, agent)
    return facts.targets() if verb == "tell" and (name or not likely) else likely


def _likely(facts: ChatFacts, verb: Verb, agent: Agent | None) -> Sequence[Target]:
    return [
        target
        for target in facts.targets()
        if verb == "start"
        or _latest(facts, target, verb, agent)
        or (verb == "tell" and facts.terminal_turn_ended_at(target))
    ]


def _latest(facts: ChatFacts, target: Target, verb: Verb, agent: Agent | None) -> KnownRun | None:
    run = None if verb == "start" else facts.latest_run(target, agent)
    return run if run and (run.is_active or verb == "tell") else None
