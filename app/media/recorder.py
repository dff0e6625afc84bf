"""Records a live take on its own thread, so that a slow disk never holds up painting."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av

from app.errors import explain
from app.files import cannot_write
from app.media.frame import NO_SOUND, Frame, Sound
from app.media.live_track import LiveTrack
from app.media.safekeeping import Safekeeping
from app.media.writer import Writer

LAG = 0.6  # seconds that repeats keep behind the clock, to leave room for paintings still to come
LATE_SOUND = 0.5  # seconds to wait for sound, before silence is written
BACKLOG = 30  # frames; past this they are dropped, and the one before stays on screen longer
REPEAT = 0.25  # seconds without a frame, after which the last is repeated, to reach the disk


class Recorder:
    """The take starts now, with the picture `showing`, and lasts until `stop`.

    `path` is an empty file. `on_done` is called from the recorder's thread once that is closed,
    with what went wrong if anything did.
    """

    def __init__(
        self,
        path: Path,
        showing: Frame,
        on_done: Callable[["Recorder", str], None],
        *,
        sound: str = NO_SOUND,
    ) -> None:
        self.path, self.sound = path, sound
        self.started = time.perf_counter()
        self._length: float | None = None
        self._on_done = on_done
        self._frames: queue.SimpleQueue[Frame | None] = queue.SimpleQueue()
        self._sounds = deque[Sound](maxlen=10_000)
        self._thread = threading.Thread(target=self._run, args=(showing,), name="recorder")

    def start(self) -> None:
        self._thread.start()

    def add(self, frame: Frame) -> None:
        """It goes at its capture time, however late it comes, and so in step with the sound."""
        if self._frames.qsize() < BACKLOG:
            self._frames.put(Frame(frame.pixels, frame.time - self.started))

    def add_sound(self, sound: Sound) -> None:
        self._sounds.append(replace(sound, time=sound.time - self.started))

    def stop(self) -> None:
        if self._length is None:
            self._length = time.perf_counter() - self.started
            self._frames.put(None)

    def wait(self) -> None:
        self._thread.join()

    def _run(self, showing: Frame) -> None:
        try:
            with closing(Safekeeping(self.path)) as keeping:
                problem = self._record(showing, keeping)
        except OSError as error:
            problem = str(cannot_write(self.path, error))
        self._on_done(self, problem)

    def _record(self, showing: Frame, keeping: Safekeeping) -> str:
        try:
            with Writer(self.path, showing.size, Fraction(30), live=True) as writer:
                track = None if self.sound == NO_SOUND else LiveTrack(writer.container)
                for frame in self._every_frame(showing):
                    writer.write(frame)
                    self._write_sound(track, frame.time)
                    if trouble := keeping.trouble():
                        break
                end = max(frame.time + 1 / 30, 0 if trouble else self._length or 0)
                writer.finish(end)
                if track:
                    self._write_sound(track, end)
                    track.finish(end)
            keeping.note_whole()
            trouble = trouble or keeping.loss()
        except Exception as error:  # noqa: BLE001 - the end of a thread: nobody else would hear of it
            is_disk = isinstance(error, OSError | av.FFmpegError)
            trouble = explain(cannot_write(self.path, error) if is_disk else error, "Recording")
        return trouble and f"The recording has stopped. {trouble} {keeping.salvage()}".strip()

    def _write_sound(self, track: LiveTrack | None, until: float) -> None:
        if track:
            while self._sounds and self._sounds[0].time < until:
                track.write(self._sounds.popleft())
            track.pad(until - LATE_SOUND)  # the pictures reach the disk only as far as the sound

    def _every_frame(self, showing: Frame) -> Iterator[Frame]:
        yield (last := Frame(showing.pixels, 0))
        while True:
            try:
                if (frame := self._frames.get(timeout=REPEAT)) is None:
                    return
                if frame.time > 0:
                    yield (last := frame)
            except queue.Empty:
                if (at := time.perf_counter() - self.started - LAG) > last.time:
                    yield (last := Frame(last.pixels, at))
