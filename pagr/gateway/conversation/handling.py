"""What a message in a chat does, as one pure function."""

import hmac

from pagr.gateway.conversation import (
    about_details,
    about_kept,
    about_questions,
    about_requests,
    about_rules,
    about_runs,
    about_several,
    machine_wording,
    rule_wording,
    selecting,
    wording,
)
from pagr.gateway.conversation.awaiting import Awaiting, WhichOne
from pagr.gateway.conversation.binding import Bound
from pagr.gateway.conversation.buttons import read_button, read_choice_id
from pagr.gateway.conversation.effects import (
    DropNotes,
    DropPrompts,
    Effect,
    LinkSender,
    MarkExpiriesTold,
    MarkHeard,
    MarkReplied,
    Say,
    SetAway,
    SetOptedOut,
)
from pagr.gateway.conversation.exchange import Exchange
from pagr.gateway.conversation.facts import ChatFacts
from pagr.gateway.conversation.model import Inbound
from pagr.gateway.conversation.replies import read_reply


def handle(state: Awaiting, facts: ChatFacts, inbound: Inbound) -> tuple[Awaiting, list[Effect]]:
    chat = Exchange(state, facts, inbound)
    if facts.was_heard(inbound.id):
        pass
    elif _holds_link_code(facts, inbound):
        _link(chat)
    elif inbound.sender != facts.person:
        pass  # A stranger learns nothing, not even that anyone is listening.
    elif inbound.button is not None:
        _pressed(chat, inbound.button)
        _tell_expiries(chat)
    elif inbound.service_ms >= facts.linked_ms:
        _typed(chat)
        _tell_expiries(chat)
    return chat.state, chat.effects


def _holds_link_code(facts: ChatFacts, inbound: Inbound) -> bool:
    if facts.link_code is None or facts.wall_ms > facts.link_until_ms:
        return False
    given = (inbound.button or inbound.text).removeprefix("/start ").replace(" ", "").strip()
    return hmac.compare_digest(given.encode(), facts.link_code.encode())


def _link(chat: Exchange) -> None:
    chat.state = None
    chat.do(MarkHeard())
    if chat.inbound.sender != chat.facts.person:
        chat.do(DropPrompts(), DropNotes())
    chat.do(LinkSender(), Say(wording.LINKED, urgent=True))


def _pressed(chat: Exchange, token: str) -> None:
    """Buttons go with a prompt's last part, so holding one shows that all of it was sent."""
    meant = read_button(chat.facts.button_key(), token)
    if meant is None:
        return
    chat.do(MarkHeard())
    request = chat.facts.offered(meant[0])
    if request is None:
        chat.say(wording.FORGOTTEN)
    elif request.kind == "question" and (choice := read_choice_id(meant[1])):
        selecting.pressed(chat, request, *choice)
    else:
        about_requests.answer(chat, Bound(request, meant[1], None))


def _tell_expiries(chat: Exchange) -> None:
    """Not of one that this very message came too late for, which has just been said."""
    is_there = MarkHeard() in chat.effects and chat.inbound.consent != "out"
    if is_there and (expired := chat.facts.untold_expiries()):
        chat.do(MarkExpiriesTold())
        if news := [request for request in expired if MarkReplied(request.id) not in chat.effects]:
            chat.say(wording.expired_meanwhile(news))


def _typed(chat: Exchange) -> None:
    facts, inbound = chat.facts, chat.inbound
    chat.do(MarkHeard())
    if inbound.consent == "in" and facts.opted_out:
        chat.drop_run_question()
        chat.do(SetOptedOut(False), DropNotes(), Say(wording.OPTED_IN, urgent=True))
        return
    if inbound.consent == "out":  # It is a deny too, if it can only mean one request.
        chat.do(SetOptedOut(True))
    reply = read_reply(inbound.text)
    if about_questions.take(chat, reply):
        return
    question = chat.state if isinstance(chat.state, WhichOne) else None
    if reply.intent not in ("allow", "deny", "number"):
        # After "never mind", a number must not finish the "yes" that raised the question.
        chat.drop_which_one()
    match reply.intent:
        case "help":
            chat.say(wording.usage(facts.sender_can_be_forged))
        case "status":
            text = (
                *wording.away_line(facts.settings.away),
                *machine_wording.absences(facts.absences(), facts.wall_ms),
                *about_runs.listing(facts),
                *machine_wording.listing(facts.kept_orders()),
            )
            chat.do(Say((*text, *rule_wording.unreadable(facts.rules())), "status", listing_at=0))
        case "away":
            chat.do(SetAway(True), Say(wording.AWAY, "away"))
        case "back":
            chat.do(SetAway(False), Say(wording.back(facts.settings.text_delay_seconds), "away"))
        case "unclear" if (
            about_details.take(chat)
            or about_rules.take(chat)
            or about_several.take(chat)
            or about_kept.take(chat)
        ):
            pass
        case _:
            about_requests.place(chat, reply, question)
