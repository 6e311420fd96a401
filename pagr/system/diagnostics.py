"""Diagnostics for whoever runs Pagr. They are apart from the event log and prove nothing."""

import logging
import os
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog

from events.masking import mask_secrets

_FILE_BYTES = 1 << 20
_RECORD_CHARS = 16 << 10  # A file is rotated only between records.


class _MaskingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        text, half = mask_secrets(super().format(record)), _RECORD_CHARS // 2
        return text if len(text) <= _RECORD_CHARS else f"{text[:half]} … {text[-half:]}"


def write_diagnostics(path: Path, also_to_stderr: bool) -> None:
    handlers: list[logging.Handler] = [
        RotatingFileHandler(path, maxBytes=_FILE_BYTES, backupCount=2, encoding="utf-8")
    ]
    if also_to_stderr:
        handlers.append(logging.StreamHandler(sys.stderr))
    for handler in handlers:
        handler.setFormatter(_MaskingFormatter())
    logging.raiseExceptions = False  # A full disk must not add noise to the real error.
    # Libraries stay at WARNING: httpx logs each URL at INFO, and Telegram's holds the token.
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    logging.captureWarnings(True)
    ours = logging.getLogger("pagr")
    ours.setLevel(logging.DEBUG if os.environ.get("PAGR_LOG_LEVEL") == "debug" else logging.INFO)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=lambda *_: ours,
        wrapper_class=structlog.stdlib.BoundLogger,
    )
