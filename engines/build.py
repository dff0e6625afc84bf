"""Finds engines in the store, and has a child process build those that are not there."""

import os
import pickle
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil
from filelock import Timeout

from engines.contract import EngineError
from engines.jobs import Job, Recipe, build_all, export_all
from engines.store import Key, Store

# As multiples of the weights' bytes. The disk holds the ONNX file and the engine at once.
RAM, DISK = 4, 2.2


class Build:
    """Starts at once, on a thread. When `done` is set, there are `entries` or a `fault`."""

    def __init__(self, store: Store, keys: list[Key], recipe: Recipe, weight_bytes: int) -> None:
        self.progress, self.fault = "", ""
        self.entries: dict[str, Path] = {}
        self.built: set[str] = set()
        """The names of those that were not in the store."""
        self.done, self._cancelled = threading.Event(), threading.Event()
        self._store, self._keys, self._recipe, self._bytes = store, keys, recipe, weight_bytes
        self._child: subprocess.Popen[bytes] | None = None
        threading.Thread(target=self._run, name="build", daemon=True).start()

    def cancel(self) -> None:
        """Engines that are finished are kept."""
        self._cancelled.set()
        if self._child:
            self._child.kill()
        self.done.wait()

    def _run(self) -> None:
        try:
            if self._missing():
                with self._turn():
                    if missing := self._missing():  # whoever we waited for may have built them
                        self._check_room()
                        self._build(missing)
        except Exception as error:  # noqa: BLE001 - the end of a thread: nobody else would hear of it
            self.fault = "cancelled" if self._cancelled.is_set() else str(error) or repr(error)
        finally:
            self.done.set()

    def _missing(self) -> list[Key]:
        for key in self._keys:
            if key.name not in self.entries and (entry := self._store.find(key)):
                self.entries[key.name] = entry
        return [key for key in self._keys if key.name not in self.entries]

    @contextmanager
    def _turn(self) -> Iterator[None]:
        lock = self._store.lock()
        while not lock.is_locked:
            if self._cancelled.is_set():
                raise EngineError
            try:
                lock.acquire(timeout=0.2)
            except Timeout:
                self.progress = "waiting for another build"
        try:
            self._store.drop_drafts()  # of a process that was killed
            yield
        finally:
            self._store.drop_drafts()
            self._store.trim(keep=set(self.entries.values()))
            lock.release()

    def _check_room(self) -> None:
        for what, needed, free in (
            ("RAM", RAM * self._bytes, psutil.virtual_memory().available),
            ("disk", DISK * self._bytes, shutil.disk_usage(self._store.folder).free),
        ):
            if needed > free:
                raise EngineError(
                    f"the build needs {needed / 1e9:.1f} GB of {what}, "
                    f"and {free / 1e9:.1f} GB is free"
                )

    def _build(self, keys: list[Key]) -> None:
        """One process exports and the next builds, since neither gives its memory back."""
        self.progress, target = "reading the weights", keys[0].target
        drafts = {key.name: self._store.draft(key) for key in keys}
        made = self._in_child(partial(export_all, self._recipe, drafts))
        if target.backend == "tensorrt":
            list(made)
            timings = self._store.folder / f"timings-{target.version.split()[0]}"
            made = self._in_child(partial(build_all, drafts, target, timings))
        for name in made:
            key = next(key for key in keys if key.name == name)
            self.entries[name] = self._store.add(key, drafts[name])
            self.built.add(name)

    def _in_child(self, job: Job) -> Iterator[str]:
        """Yields the name of each graph as the job is done with it."""
        command = [sys.executable, "-P", "-m", "engines.child", str(os.getpid())]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        log, pipe, fault = self._store.folder / "build.log", subprocess.PIPE, ""
        with (
            log.open("wb") as errors,
            subprocess.Popen(
                command, env=environment, stdin=pipe, stdout=pipe, stderr=errors
            ) as child,
        ):
            assert child.stdin
            assert child.stdout
            self._child = child
            if self._cancelled.is_set():
                child.kill()
            with suppress(OSError), child.stdin:  # if it has died, that is reported below
                child.stdin.write(pickle.dumps(job))
            for line in child.stdout:
                kind, _, text = line.decode(errors="replace").strip().partition(" ")
                if kind == "made":
                    yield text
                elif kind == "doing":
                    self.progress = text
                else:
                    fault = text
        if child.returncode:
            why = fault or f"the builder stopped with status {child.returncode}"
            raise EngineError(f"{why} (see {log})")
