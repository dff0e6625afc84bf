"""Records a live take on its own thread, so that a slow disk never holds up painting."""

import math
import queue
import threading
import time
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import av

from app.errors import UserError
from app.files import cannot_write
from app.media.frame import Frame
from app.media.writer import Writer

BACKLOG = 60  # frames; past this they are dropped, and the one before stays on screen longer


class Recorder:
    """The take starts now, with the picture `showing`, and lasts until `stop`.

    `on_done` is called from the recorder's thread once the file is closed, with what went wrong
    if anything did.
    """

    def __init__(
        self,
        path: Path,
        showing: Frame,
        on_done: Callable[["Recorder", UserError | None], None],
    ) -> None:
        self.path = path
        self.started = time.perf_counter()
        self._delay = math.inf
        self._length: float | None = None
        self._on_done = on_done
        self._frames: queue.SimpleQueue[Frame | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, args=(showing,), name="recorder")

    def start(self) -> None:
        self._thread.start()

    def add(self, frame: Frame) -> None:
        """Frames are spaced by capture time, which is steadier than the time that they arrive.

        They are all moved on by the shortest delay so far, so none is placed after its arrival.
        """
        self._delay = min(self._delay, time.perf_counter() - frame.time)
        if self._frames.qsize() < BACKLOG:
            self._frames.put(Frame(frame.pixels, frame.time + self._delay - self.started))

    def stop(self) -> None:
        if self._length is None:
            self._length = time.perf_counter() - self.started
            self._frames.put(None)

    def wait(self) -> None:
        self._thread.join()

    def _run(self, showing: Frame) -> None:
        problem = None
        try:
            with Writer(self.path, showing.size, Fraction(30), live=True) as writer:
                writer.write(Frame(showing.pixels, 0))
                while frame := self._frames.get():
                    writer.write(frame)
                writer.finish(self._length or 0)
        except (OSError, av.FFmpegError) as error:
            problem = cannot_write(self.path, error)
        self._on_done(self, problem)
