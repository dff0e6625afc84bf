"""The thread that loads a model and paints. All inference happens here."""

import threading
from collections.abc import Callable

from app.errors import explain
from app.media.frame import Frame
from app.media.sizes import fill
from app.pipeline.controls import Controls
from app.pipeline.events import Listener, Loaded, PaintingFailed, Thumbnail
from app.pipeline.slot import Slot
from app.pipeline.stylizer import Stylizer


class Worker:
    def __init__(
        self,
        load: Callable[[], Stylizer],
        controls: Controls,
        deliver: Callable[[Frame], None],
        listener: Listener,
    ) -> None:
        self.controls = controls
        """Replace it from any thread. It is read once a frame."""
        self.dropped = 0
        """Frames that a newer one displaced, since painting began."""
        self._load, self._deliver, self._listener = load, deliver, listener
        self._inbox = Slot[tuple[object, Frame]]()
        self._painting = False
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
            self._paint(self._load())
        except Exception as error:  # noqa: BLE001 - the end of a thread: nobody else would hear of it
            self._listener(PaintingFailed(explain(error, "Painting")))
        self._painting = False

    def _paint(self, stylizer: Stylizer) -> None:
        from app.pipeline.thumbnails import Thumbnails  # it imports torch, so not before now

        thumbnails = Thumbnails(stylizer.backend)
        self._listener(Loaded(stylizer.model, stylizer.backend, stylizer.note))
        current = None
        while offered := self._inbox.take():
            stream, frame = offered
            if stream is not current:
                current = stream
                stylizer.reset()
                thumbnails.reset()
            if stylizer.size is None:
                frame = Frame(fill(frame.pixels, frame.size.at_most_hd()), frame.time)
            for painted in stylizer.push(frame, self.controls):
                self._deliver(painted)
            for look, pixels in thumbnails.update(frame.pixels):
                self._listener(Thumbnail(look, pixels))
            self._painting = True
