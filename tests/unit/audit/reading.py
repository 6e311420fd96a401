"""Replaying a folder to its end."""

from pagr.audit.chain import read_chain
from pagr.audit.replay import Replay


def replayed(folder, running=False):
    audit = Replay()
    return audit, list(audit.stories(read_chain(folder, lambda: running)))
