"""The thread that reads a source and stamps each picture with its time."""

import threading
import time
from collections.abc import Callable
from contextlib import closing

from app.errors import explain
from app.media.frame import Frame
from app.media.sources import Source
from app.pipeline.events import Listener, SourceFailed

PATIENCE = 2.0  # seconds to wait for a driver that is stuck in a read


class Capture:
    def __init__(
        self,
        source: Source,
        deliver: Callable[["Capture", Frame], None],
        listener: Listener,
        after: "Capture | None",
    ) -> None:
        """`after` is the capture being replaced. It may hold the same camera, so it ends first."""
        self.source = source
        self._deliver, self._listener, self._after = deliver, listener, after
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)
        if after:
            after._stop.set()
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join(PATIENCE)

    def _run(self) -> None:
        if self._after:
            self._after.close()
            self._after = None
        try:
            with closing(self.source.pictures(self._stop)) as pictures:
                for pixels in pictures:
                    if self._stop.is_set():
                        break
                    self._deliver(self, Frame(pixels, time.perf_counter()))
        except Exception as error:  # noqa: BLE001 - the end of a thread: nobody else would hear of it
            if not self._stop.is_set():
                self._listener(SourceFailed(explain(error, f"Reading {self.source.name}")))
