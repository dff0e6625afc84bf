"""The log of what went wrong: a few small files that take turns."""

import logging
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from app import folders

LARGEST, OLD_FILES = 1_000_000, 3
log = logging.getLogger("allaprima")


class _File(RotatingFileHandler):
    """Open only while it writes, so that another copy of the app can rotate it on Windows."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a full disk is just when there is something to log
            folders.log_file().parent.mkdir(parents=True, exist_ok=True)
            super().emit(record)
            if file := vars(self)["stream"]:
                vars(self)["stream"] = None
                file.close()

    def handleError(self, record: logging.LogRecord) -> None:
        pass


def start_log() -> None:
    """For the app, and not for a program that uses it as a library."""
    file = _File(folders.log_file(), "a", LARGEST, OLD_FILES, "utf-8", True, "backslashreplace")
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(threadName)s %(message)s"))
    for logger in (log, logging.getLogger("engines")):
        logger.handlers, logger.propagate = [file], False
        logger.setLevel(logging.INFO)


def log_strays() -> None:
    """Exceptions that nothing catches, as in a Qt slot, would otherwise reach only the terminal."""
    sys.excepthook = lambda _, error, __: _stray(error)
    threading.excepthook = lambda hook: _stray(hook.exc_value)


def _stray(error: BaseException | None) -> None:
    log.error("Nothing caught this", exc_info=error)
    print(f"Something went wrong ({error!r}). See {folders.log_file()}.", file=sys.stderr)
