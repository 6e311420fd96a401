"""The log's folder on the real disk."""

import errno
import os
from pathlib import Path

import trio

from pagr.system.files import replace_file, sync, sync_folder
from pagr.system.folders import is_at, make_private_folder


class LocalDisk:
    def __init__(self, folder: Path) -> None:
        make_private_folder(folder)
        # An earlier bridge may have died between naming a file and syncing the name.
        sync_folder(folder)
        sync_folder(folder.parent)
        self._folder = folder
        self._open: tuple[str, int] | None = None

    def names(self) -> list[str]:
        return os.listdir(self._folder)

    def read(self, name: str) -> bytes:
        return (self._folder / name).read_bytes()

    def append(self, name: str, data: bytes) -> int:
        return os.write(self._descriptor(name), data)

    def rewrite(self, name: str, offset: int) -> None:
        with (self._folder / name).open("r+b") as file:
            file.seek(offset)
            data = file.read()
            file.seek(offset)
            file.write(data)

    def truncate(self, name: str, size: int) -> None:
        os.ftruncate(self._descriptor(name), size)

    async def sync(self, name: str) -> None:
        await trio.to_thread.run_sync(self._sync, self._descriptor(name), name)

    async def create(self, name: str, data: bytes) -> None:
        await trio.to_thread.run_sync(replace_file, self._folder / name, data)

    def is_lost(self) -> bool:
        return self._open is not None and not is_at(self._open[1], self._folder / self._open[0])

    def _sync(self, fd: int, name: str) -> None:
        sync(fd)
        if not is_at(fd, self._folder / name):  # Writes to it succeed, and prove nothing.
            raise FileNotFoundError(errno.ENOENT, "the file was deleted, moved or replaced")

    def _descriptor(self, name: str) -> int:
        if self._open is None or self._open[0] != name:
            if self._open:
                os.close(self._open[1])
            self._open = name, os.open(self._folder / name, os.O_WRONLY | os.O_APPEND)
        return self._open[1]
