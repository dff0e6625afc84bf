"""Reading what users typed, and writing so that a failure leaves whatever was there before."""

import codecs
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from app.errors import UserError

LARGEST_TEXT = 1_000_000


def read_text(path: Path) -> str:
    """In whichever encoding and line endings an editor chose. Raises OSError or ValueError."""
    if path.stat().st_size > LARGEST_TEXT:
        raise ValueError("it is over 1 MB")
    content = path.read_bytes()
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def in_bytes(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, with the same suffix, that becomes `path` if all goes well."""
    path = path.resolve()  # a link stays a link
    draft = path.with_name(f".draft-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut could leave the new name on no content
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Refuse now what would otherwise fail after the work is done."""
    try:
        if path.is_dir():
            raise UserError(f"{path} is a folder. Name a file to write.")
        if not path.parent.is_dir():
            raise UserError(f"There is no folder {path.parent} to write in. Create it first.")
        with tempfile.TemporaryFile(dir=path.parent):
            pass
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Path, error: Exception) -> UserError:
    return UserError(f"{path} cannot be written: {getattr(error, 'strerror', None) or error}.")


def unused(path: Path) -> Path:
    """`path`, or if that is taken, "name 2", "name 3" and so on."""
    numbered = (path.with_stem(f"{path.stem} {number}") for number in count(2))
    return next(name for name in chain([path], numbered) if not os.path.lexists(name))


def claim(path: Path) -> Path:
    """A new, empty file under an unused name. Two programs at once get two names."""
    while True:
        with suppress(FileExistsError):
            (name := unused(path)).touch(exist_ok=False)
            return name
