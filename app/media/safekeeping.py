"""Watches the disk under a take, and saves what there is of it if the disk or folder fails."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from app import folders
from app.files import claim

RESERVE = 100_000_000  # bytes left free: for the file's index, and for everything else on the disk


class Safekeeping:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("r+b")  # through which a deleted file can still be read
        self._whole = 0

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()

    def note_whole(self) -> None:
        """Everything written so far plays."""
        self._whole = os.fstat(self._file.fileno()).st_size

    def trouble(self) -> str:
        """Ask after each frame. A reason to stop, or nothing."""
        self.note_whole()
        with suppress(OSError):
            if (disk := shutil.disk_usage(self._path.parent)).total > 0 and disk.free < RESERVE:
                return "The disk is full."
        return self.loss()

    def loss(self) -> str:
        with suppress(OSError):
            if os.path.samestat(self._path.stat(), os.fstat(self._file.fileno())):
                return ""
        return f"{self._path} has been moved or deleted, or its disk is gone."

    def salvage(self) -> str:
        """Call it once the writer has closed. Says where the take now is."""
        with suppress(OSError):
            if not self._whole:
                self.close()
                self._path.unlink()
                return ""
            self._file.truncate(self._whole)  # a write that failed has left part of a fragment
            if not self.loss():
                return f"What was recorded is in {self._path}."
            if os.fstat(self._file.fileno()).st_nlink:
                return "What was recorded has gone with it."
            folders.rescued().mkdir(parents=True, exist_ok=True)
            with (rescued := claim(folders.rescued() / self._path.name)).open("wb") as copy:
                shutil.copyfileobj(self._file, copy)
            return f"What was recorded is now in {rescued}."
        return ""
