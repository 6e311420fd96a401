"""The gateway's database in this machine's Pagr folder."""

import os

from actors.ports import Entropy
from events.errors import PagrError
from events.policy import Policy
from pagr.gateway.store.database import Store
from pagr.home import Home
from pagr.policy_file import PolicyFile


def open_store(home: Home) -> Store:
    """A new database starts from the policy that this machine already has."""
    home.create()
    store = Store.open(home.database)
    try:
        policy = PolicyFile(home).load()
    except PagrError:
        policy = Policy()  # The bridge reports the file, and stays strict until it is mended.
    store.owner.establish(Entropy(os.urandom), policy)
    return store
