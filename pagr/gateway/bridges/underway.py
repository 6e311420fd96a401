"""The orders that are on their way to a machine, to a started run or a terminal session alike."""

from msgspec import UNSET

from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording
from pagr.gateway.conversation.kept import Wish
from pagr.gateway.conversation.model import Verb
from pagr.gateway.conversation.run_closings import Closing
from pagr.gateway.store.continuations import Underway
from pagr.gateway.store.runs import RunOrder, StoredRun

Order = RunOrder | Underway


def orders_for(context: Context, device_id: str) -> list[Order]:
    """In the order that they were sent."""
    store = context.store
    orders: list[Order] = [*store.runs.orders(device_id), *store.continuations.of(device_id)]
    return sorted(orders, key=lambda order: order.until_ms)


def wish_for(run: StoredRun, verb: Verb, instruction: str) -> Wish | None:
    session = run.session
    if verb == "start":
        return Wish(verb, session.project_id, instruction, session.provider)
    if verb == "tell":
        return Wish(verb, session.project_id, instruction, run_id=session.session_id)
    return None


def wish_of(context: Context, order: Order) -> Wish | None:
    """None for a stop, which is never kept."""
    if isinstance(order, RunOrder):
        run = context.store.runs.find(order.session_id)
        return wish_for(run, order.verb, order.instruction) if run else None
    wanted, closing = order.wanted, None
    if wanted.session_id is not UNSET and wanted.ended_at is not UNSET:
        closing = Closing(wanted.session_id, order.device_id, wanted.project_id, wanted.ended_at)
    agent = None if wanted.provider is UNSET else wanted.provider
    return Wish("tell", wanted.project_id, wanted.instruction, agent, None, closing)


def has_started(context: Context, order: Order) -> bool:
    """Whether it is a start whose run has been reported, which is as good as a confirmation."""
    if not isinstance(order, RunOrder) or order.verb != "start":
        return False
    run = context.store.runs.find(order.session_id)
    return bool(run and run.session.turn > 0)


def in_words(context: Context, order: Order) -> str:
    if isinstance(order, RunOrder):
        run = context.store.runs.find(order.session_id)
        agent, name = (run.session.provider, run.session.project_name) if run else (None, "a run")
        return machine_wording.order_in_words(order.verb, agent, name, order.instruction)
    projects, wanted = context.store.devices.projects(order.device_id), order.wanted
    name = next((p.display_name for p in projects if p.project_id == wanted.project_id), "an agent")
    return machine_wording.order_in_words("tell", None, name, wanted.instruction)


def machine_name(context: Context, device_id: str) -> str:
    device = context.store.devices.find(device_id)
    return device.name if device else "that machine"


def keep_unconfirmed(context: Context, order: Order) -> str:
    """For an order whose outcome will never be known. Returns what to say."""
    name, wish = machine_name(context, order.device_id), wish_of(context, order)
    words = machine_wording.order_lapsed(name, in_words(context, order))
    if wish is None or has_started(context, order):
        settle(context, order, was_done=True)
        return f'{words}"status" shows what runs.'
    kept = context.store.kept_orders.add(
        order.device_id, wish, order.channel, context.now_ms(), was_sent=True
    )
    return words + machine_wording.kept_as(kept)


def settle(context: Context, order: Order, was_done: bool) -> str:
    """A kept order stays kept unless it was, or may have been, done. Returns words to add."""
    kept, wish = context.store.kept_orders, wish_of(context, order)
    if wish and was_done:
        kept.fulfil(order.device_id, wish)
    elif wish and (number := kept.put_back(order.device_id, wish)):
        return f" {machine_wording.still_kept(number)}"
    return ""
