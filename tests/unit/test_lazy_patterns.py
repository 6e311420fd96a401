import gc
import pkgutil
import re
from importlib import import_module

import actors
import events
from events.patterns import Uncompiled, lazily


def test_one_works_as_it_would_have_if_compiled():
    word = lazily(r"(a)b", re.IGNORECASE)
    assert word.sub(r"\1", "xAB") == "xA" and word.match("xab", 1) and not word.search("a")


def test_every_one_compiles():
    for package in (actors, events):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    gc.unfreeze()  # A command that ran in this process has hidden what came before it.
    waiting = [one for one in gc.get_objects() if type(one) is Uncompiled]
    assert len([one.groups for one in waiting]) > 200
