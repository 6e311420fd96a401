"""One target under libFuzzer. It goes on after a finding, and keeps the shortest of each kind."""

import os
import time
import traceback
from pathlib import Path

from tools.fuzz import Target, load

_MOST_BYTES = 4096
_SLOW_SECONDS = 2  # Of CPU time, with every branch traced. A usual input takes milliseconds.
_HUNG_SECONDS = 600


def fuzz(name: str, seconds: float, folder: Path) -> None:
    import atheris

    corpus, words = folder / "corpus", folder / "words"
    corpus.mkdir(parents=True, exist_ok=True)
    os.dup2(os.open(folder / "libfuzzer.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    with atheris.instrument_imports(include=["pagr", "actors", "events"]):
        target = load(name)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed.encode(errors="surrogatepass"))
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in target.WORDS)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    flags = [f"-dict={words}", f"-max_len={_MOST_BYTES}", f"-timeout={_HUNG_SECONDS}"]
    atheris.Setup(
        [name, str(corpus), f"-artifact_prefix={folder}/", *flags],
        _Session(name, target, seconds, folder).try_input,
    )
    atheris.Fuzz()


class _Session:
    def __init__(self, name: str, target: Target, seconds: float, folder: Path) -> None:
        self._name, self._target, self._folder = name, target, folder
        self._seconds, self._began = seconds, time.process_time()
        self._inputs = 0
        self._shortest: dict[str, int] = {}

    def try_input(self, data: bytes) -> None:
        started = time.process_time()
        if started - self._began > self._seconds:
            self._end()
        self._inputs += 1
        try:
            self._target.check(data.decode(errors="surrogateescape"))
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            self._keep(f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}", data)
        if time.process_time() - started > _SLOW_SECONDS:
            self._keep("slow", data)

    def _keep(self, kind: str, data: bytes) -> None:
        if kind not in self._shortest:
            print(f"{self._name}: {kind}", flush=True)
        if len(data) < self._shortest.get(kind, _MOST_BYTES + 1):
            self._shortest[kind] = len(data)
            (self._folder / f"finding-{kind}").write_bytes(data)

    def _end(self) -> None:
        summary = (
            f"{self._inputs:,} inputs in {self._seconds:.0f} s, {len(self._shortest)} findings"
        )
        print(f"{self._name}: {summary}", flush=True)
        os._exit(bool(self._shortest))
