"""The thread that paints. All inference on frames happens here."""

import math
import threading
from collections.abc import Callable
from contextlib import closing

from app.errors import explain
from app.media.frame import Frame
from app.media.sizes import fill
from app.pipeline.controls import Controls
from app.pipeline.events import Listener, PaintingFailed, Thumbnail
from app.pipeline.roster import Roster
from app.pipeline.setup import Setup
from app.pipeline.slot import Slot


class Worker:
    """Replace `setup` or `controls` from any thread. They are read once a frame."""

    def __init__(
        self, setup: Setup, controls: Controls, deliver: Callable[[Frame], None], listener: Listener
    ) -> None:
        self.setup, self.controls = setup, controls
        self.dropped = 0
        """Frames that a newer one displaced, since painting began."""
        self._deliver, self._listener = deliver, listener
        self._inbox = Slot[tuple[object, Frame]]()
        self._showing: tuple[object, str] | None = None  # the last frame's stream and model
        self._painting, self._due = False, -math.inf
        self._thread = threading.Thread(target=self._run, name="worker")
        self._thread.start()

    def offer(self, stream: object, frame: Frame) -> None:
        """Never blocks. A different `stream` makes the model forget the frames before."""
        if self._inbox.put((stream, frame)) and self._painting:
            self.dropped += 1

    def close(self) -> None:
        self._inbox.close()
        self._thread.join()

    def _run(self) -> None:
        try:
            from app.pipeline.thumbnails import Thumbnails  # it imports torch, so not before now

            with closing(Roster(self.setup, self._listener)) as roster:
                self._thumbnails = Thumbnails(roster.pocket.backend)
                while offered := self._inbox.take():
                    if not self._is_due(offered[1].time):
                        continue
                    if fault := self._paint(roster, *offered):
                        roster.dismiss(PaintingFailed(fault))
                    self._painting = True
        except Exception as error:  # noqa: BLE001 - the end of a thread: nobody else would hear of it
            self._listener(PaintingFailed(explain(error, "Painting")))
        self._painting = False

    def _is_due(self, time: float) -> bool:
        """A frame may be a little early, or a cap of 30 would halve a camera's uneven 30."""
        gap = 1 / (self.controls.fps_cap or math.inf)
        if gap and time < self._due - gap / 4:
            return False
        self._due = max(self._due, time - gap / 2) + gap
        return True

    def _paint(self, roster: Roster, stream: object, frame: Frame) -> str:
        """Returns what went wrong with the main model, so that nothing here still holds it."""
        stylizer = roster.stylizer_for(self.setup)
        if self._showing != (stream, stylizer.model):
            self._showing = stream, stylizer.model
            stylizer.reset()
            self._thumbnails.reset()
        if stylizer.size is None:
            frame = Frame(fill(frame.pixels, frame.size.at_most_hd()), frame.time)
        try:
            for painted in stylizer.push(frame, self.controls):
                self._deliver(painted)
        except Exception as error:
            if stylizer is roster.pocket:
                raise
            return explain(error, "Painting with Live2Diff")
        if stylizer is roster.pocket:
            for look, pixels in self._thumbnails.update(frame.pixels):
                self._listener(Thumbnail(look, pixels))
        return ""
