"""Pruning the database at start and every hour, a little at a time."""

import structlog
import trio

from pagr.gateway.context import Context
from pagr.gateway.store.patience import FOREVER, patient_transaction
from pagr.system.faults import is_storage_fault

PRUNE_SECONDS = 3600
_REST_SECONDS = 0.05  # Between batches, so that prompts and the CLI get their turns.

log = structlog.get_logger()


async def keep_pruned(context: Context) -> None:
    while True:
        try:
            await prune(context)
        except Exception as error:
            if is_storage_fault(error):
                raise
            log.exception("pruning failed")
        await trio.sleep(PRUNE_SECONDS)


async def prune(context: Context) -> None:
    store = context.store
    async with patient_transaction(store, FOREVER):
        store.kept_orders.drop_old(context.now_ms())
    reader = store.connections.thread_reader
    batches = store.pruning.batches(context.now_ms(), context.wall_ms(), reader)
    while batch := await trio.to_thread.run_sync(lambda: next(batches, None)):
        async with patient_transaction(store, FOREVER):
            batch()
        await trio.sleep(_REST_SECONDS)
