"""A live sitting: source -> worker -> screen and recorder. It knows nothing of the window."""

from datetime import datetime
from pathlib import Path

from app import folders
from app.errors import UserError
from app.files import cannot_write, claim
from app.media.frame import Frame
from app.media.pictures import save_picture
from app.media.recorder import Recorder
from app.media.sources import Source
from app.pipeline.capture import Capture
from app.pipeline.controls import Controls
from app.pipeline.events import Listener, Painted, Saved, SavingFailed
from app.pipeline.setup import Setup
from app.pipeline.slot import Slot
from app.pipeline.worker import Worker


class Studio:
    """Call its methods from one thread. `listener` is called from any."""

    def __init__(self, setup: Setup, controls: Controls, listener: Listener) -> None:
        self.screen = Slot[Frame]()
        self.take: Recorder | None = None
        """The recording in progress."""
        self._listener = listener
        self._latest: Frame | None = None
        self._capture: Capture | None = None
        self._unfinished: set[Recorder] = set()
        self.worker = Worker(setup, controls, self._deliver, listener)

    def watch(self, source: Source) -> None:
        self._capture = Capture(source, self.worker.offer, self._listener, after=self._capture)

    def start_recording(self, path: Path | None = None) -> None:
        self.stop_recording()
        frame = self._showing()
        path = _new_file(path, folders.recordings(), ".mp4")
        self.take = Recorder(path, frame, self._recorded)
        self._unfinished.add(self.take)
        self.take.start()

    def stop_recording(self) -> None:
        if take := self.take:
            self.take = None
            take.stop()

    def snapshot(self, path: Path | None = None) -> None:
        frame = self._showing()
        path = _new_file(path, folders.snapshots(), ".png")
        save_picture(frame.pixels, path)
        self._listener(Saved(path))

    def close(self) -> None:
        """Returns once every recording is whole."""
        self.stop_recording()
        if self._capture:
            self._capture.close()
        for take in list(self._unfinished):
            take.wait()
        self.worker.close()

    def _deliver(self, frame: Frame) -> None:
        self._latest = frame
        if take := self.take:
            take.add(frame)
        if not self.screen.put(frame):  # otherwise the last notice has yet to be acted on
            self._listener(Painted())

    def _showing(self) -> Frame:
        if self._latest is None:
            raise UserError("Nothing has been painted yet, so there is nothing to save.")
        return self._latest

    def _recorded(self, take: Recorder, problem: str) -> None:
        if self.take is take:
            self.take = None
        self._listener(SavingFailed(problem) if problem else Saved(take.path))
        self._unfinished.discard(take)


def _new_file(path: Path | None, usual: Path, suffix: str) -> Path:
    """A take cannot be made again, so it never replaces a file with something in it."""
    try:
        if path is None:
            usual.mkdir(parents=True, exist_ok=True)
            return claim(usual / f"Allaprima {datetime.now():%Y-%m-%d %H.%M.%S}{suffix}")
        return path if path.is_file() and not path.stat().st_size else claim(path)
    except OSError as error:
        raise cannot_write(path or usual, error) from error
