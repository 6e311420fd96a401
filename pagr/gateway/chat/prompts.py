"""A request's prompt, with its buttons, as one channel can show it."""

from events.inquiries import MAX_CHOICES
from events.options import ALWAYS, DENY, SESSION
from pagr.gateway.channels.base import Button, Traits
from pagr.gateway.conversation import inquiry_wording, wording
from pagr.gateway.conversation.buttons import button_token, choice_id
from pagr.gateway.conversation.model import Request, Text
from pagr.gateway.settings import Settings


def prompt_text(request: Request, place: int, traits: Traits, settings: Settings) -> Text:
    """`place` says which of its questions."""
    if request.kind == "approval":
        return wording.prompt(request, traits.takes_typed_replies, traits.sender_can_be_forged)
    means = inquiry_wording.Means(
        typing=traits.takes_typed_replies,
        own_words=settings.sms_starts_agents or not traits.sender_can_be_forged,
        buttons=(traits.max_buttons or MAX_CHOICES) * traits.has_buttons,
    )
    return inquiry_wording.prompt(request, place, means)


def prompt_buttons(request: Request, place: int, traits: Traits, key: bytes) -> tuple[Button, ...]:
    if request.withheld or not traits.has_buttons:
        return ()
    if request.kind == "question":
        labels = {
            choice_id(place, at): inquiry_wording.button_label(at, choice.label)
            for at, choice in enumerate(request.questions[place].choices)
        }
    else:
        labels = {
            option.id: "Send back" if request.plan and option == DENY else wording.label(option)
            for option in request.prompt.options
            if not (traits.sender_can_be_forged and option in (ALWAYS, SESSION))
        }
    buttons = [Button(label, button_token(key, request.id, id_)) for id_, label in labels.items()]
    return tuple(buttons[: traits.max_buttons])
