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
from app.pipeline.memory import give_back_memory
from app.pipeline.roster import Roster
from app.pipeline.setup import Setup
from app.pipeline.slot import Slot

FIRST_REST, LONGEST_REST = 0.25, 10.0  # seconds before starting again, if even Pocket has failed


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
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="worker")
        self._thread.start()

    def offer(self, stream: object, frame: Frame) -> None:
        """Never blocks. A different `stream` makes the model forget the frames before."""
        if self._inbox.put((stream, frame)) and self._painting:
            self.dropped += 1

    def close(self) -> None:
        self._closed.set()
        self._inbox.close()
        self._thread.join()

    def _run(self) -> None:
        rest, said, plainly = FIRST_REST, "", False
        while fault := self._work(plainly):
            give_back_memory()
            if self._painting or fault != said:
                self._listener(PaintingFailed(said := fault))
            rest = FIRST_REST if self._painting else min(2 * rest, LONGEST_REST)
            self._painting, self._showing, plainly = False, None, not plainly
            if self._closed.wait(rest):
                return

    def _work(self, plainly: bool) -> str:
        """Paints until it is closed. Returns a fault, so that nothing here still holds a model."""
        try:
            with closing(Roster(self.setup, self._listener, plainly=plainly)) as roster:
                while offered := self._inbox.take():
                    if not self._is_due(offered[1].time):
                        continue
                    if fault := self._paint(roster, *offered):
                        roster.dismiss(PaintingFailed(fault))
                    self._painting = True
        except Exception as error:  # noqa: BLE001 - nobody else would hear of it
            return explain(error, "Painting")
        return ""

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
            roster.thumbnails.reset()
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
            for look, pixels in roster.thumbnails.update(frame.pixels):
                self._listener(Thumbnail(look, pixels))
        return ""
