"""What the pipeline's threads report. They call a listener, which must not block."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from app.arrays import Pixels


@dataclass(frozen=True)
class Loaded:
    model: str
    backend: str
    note: str


@dataclass(frozen=True)
class Painted:
    """A frame waits in the studio's `screen` slot."""


@dataclass(frozen=True, eq=False)
class Thumbnail:
    look: str
    pixels: Pixels


@dataclass(frozen=True)
class Saved:
    path: Path


@dataclass(frozen=True)
class Failed:
    message: str


class SourceFailed(Failed):
    pass


class PaintingFailed(Failed):
    pass


class SavingFailed(Failed):
    pass


Event = Loaded | Painted | Thumbnail | Saved | Failed
Listener = Callable[[Event], None]
