"""Keeps built engines. An entry is a folder that appears whole, or not at all."""

import hashlib
import json
import os
import shutil
import time
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from engines.contract import Graph
from engines.export import code_of
from engines.targets import Target

VERSION = 1
LARGEST = 12 * 10**9  # bytes: about four of Live2Diff's UNets
RENAME_TRIES, RENAME_PAUSE_S = 30, 1.0
RECORD, DRAFTS = "entry.json", "drafts"


@dataclass(frozen=True)
class Key:
    """Everything that an engine depends on."""

    name: str
    weights: str
    code: str
    shapes: str
    precision: str
    target: Target

    @classmethod
    def of(cls, graph: Graph, weights: str, target: Target) -> "Key":
        shapes = " ".join("x".join(map(str, t.shape)) for t in graph.inputs.values())
        precision = str(next(graph.module.parameters()).dtype).removeprefix("torch.")
        return cls(graph.name, weights, code_of(graph), shapes, precision, target)

    def __str__(self) -> str:
        return f"{self.name}-{hashlib.sha256(repr(self).encode()).hexdigest()[:16]}"


class Store:
    def __init__(self, folder: Path, largest: int = LARGEST) -> None:
        self.folder, self._largest = folder, largest

    def lock(self) -> FileLock:
        """Hold it to add or remove. It also keeps to one build at a time, which spares the RAM."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / "lock")

    def find(self, key: Key) -> Path | None:
        """The entry, if it is this key's and every byte is as it was written."""
        entry = self.folder / str(key)
        try:
            if json.loads((entry / RECORD).read_bytes()) != _record(key, entry):
                return None
            os.utime(entry / RECORD)
        except (OSError, ValueError):
            return None
        return entry

    def draft(self, key: Key) -> Path:
        (draft := self.folder / DRAFTS / str(key)).mkdir(parents=True)
        return draft

    def drop_drafts(self) -> None:
        shutil.rmtree(self.folder / DRAFTS, ignore_errors=True)

    def add(self, key: Key, draft: Path) -> Path:
        (draft / RECORD).write_text(json.dumps(_record(key, draft), indent=2))
        self.remove(key)
        for _ in range(RENAME_TRIES - 1):
            with suppress(PermissionError):  # on Windows, while a virus scanner reads the engine
                return draft.rename(self.folder / str(key))
            time.sleep(RENAME_PAUSE_S)
        return draft.rename(self.folder / str(key))

    def remove(self, key: Key) -> None:
        shutil.rmtree(self.folder / str(key), ignore_errors=True)

    def entries(self) -> list[dict[str, Any]]:
        """The most recently used first."""
        listed = []
        for record in self.folder.glob(f"*/{RECORD}"):
            try:
                about = dict(json.loads(record.read_bytes())["key"])
            except (OSError, ValueError, KeyError, TypeError):
                about = {}
            size = sum(file.stat().st_size for file in record.parent.iterdir())
            listed.append(
                about | {"folder": record.parent, "bytes": size, "used": record.stat().st_mtime}
            )
        return sorted(listed, key=lambda entry: -entry["used"])

    def trim(self, keep: set[Path]) -> None:
        total = 0
        for entry in self.entries():
            total += entry["bytes"]
            if total > self._largest and entry["folder"] not in keep:
                shutil.rmtree(entry["folder"], ignore_errors=True)


def _record(key: Key, folder: Path) -> dict[str, Any]:
    sums = {file.name: _checksum(file) for file in folder.iterdir() if file.name != RECORD}
    return {"version": VERSION, "key": asdict(key), "files": sums}


def _checksum(path: Path) -> list[int]:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 24):
            crc = zlib.crc32(block, crc)
        return [file.tell(), crc]
