"""A stand-in for a Mac's disk, which finds a name in any case and keeps the one it was given."""

import os
import unicodedata

_CALLS = ("stat", "lstat", "scandir", "readlink")


def fold_names_under(top, monkeypatch):
    top = f"{top}/"

    def as_stored(path):
        if not isinstance(path, str) or not path.startswith(top):
            return path
        found = top[:-1]
        for name in path.removeprefix(top).split("/"):
            try:
                names = os.listdir(found)
            except OSError:
                names = []
            found += "/" + next((stored for stored in names if _key(stored) == _key(name)), name)
        return found

    def folding(call):
        return lambda path, *args, **options: call(as_stored(path), *args, **options)

    for name in _CALLS:
        monkeypatch.setattr(os, name, folding(getattr(os, name)))


def _key(name):
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).casefold())
