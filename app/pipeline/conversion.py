"""Paints a whole file, keeping every frame, its timing and its sound."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import av

from app.errors import UserError
from app.files import cannot_write, replacing
from app.media.frame import Frame
from app.media.opening import open_file
from app.media.pictures import is_picture, save_picture
from app.media.reader import Reader
from app.media.sizes import Size, fill
from app.media.soundtrack import Soundtrack
from app.media.writer import Writer
from app.pipeline.controls import Controls
from app.pipeline.stylizer import Stylizer, painted_through

AHEAD = 3  # frames that decoding may run ahead of painting, and painting ahead of encoding


def convert(
    source: Path,
    target: Path,
    stylizer: Stylizer,
    controls: Controls,
    size: Size,
    progress: Callable[[float], None],
) -> int:
    """Returns the number of frames. `progress` is told how many seconds are done."""
    with Reader(source) as reader, ThreadPoolExecutor(1, "decoder") as decoder:
        frames = (Frame(fill(frame.pixels, size), frame.time) for frame in reader.frames())
        painted = painted_through(stylizer, _ahead(frames, decoder), controls)
        if is_picture(target):
            first = next(painted)
            if next(painted, None):
                raise UserError(
                    f"{source} is a video. End the output's name in .mp4, .mov or .mkv."
                )
            save_picture(first.pixels, target)
            return 1
        try:
            with replacing(target) as draft:
                return _write(painted, reader, draft, progress)
        except (OSError, av.FFmpegError) as error:
            raise cannot_write(target, error) from error


def _ahead(frames: Iterator[Frame], thread: ThreadPoolExecutor) -> Iterator[Frame]:
    coming = deque(thread.submit(next, frames, None) for _ in range(AHEAD))
    while frame := coming.popleft().result():
        coming.append(thread.submit(next, frames, None))
        yield frame


def _write(
    frames: Iterator[Frame], reader: Reader, path: Path, progress: Callable[[float], None]
) -> int:
    first = next(frames)
    count = 0
    with (
        open_file(reader.path) as original,
        Writer(path, first.size, reader.rate) as writer,
        ThreadPoolExecutor(1, "encoder") as encoder,
    ):
        sound = Soundtrack(original, writer.container)

        def write(frame: Frame) -> None:
            writer.write(frame)
            sound.copy_until(frame.time)

        writing: deque[Future[None]] = deque()
        for frame in chain([first], frames):
            writing.append(encoder.submit(write, frame))
            if len(writing) > AHEAD:
                writing.popleft().result()
            count += 1
            progress(frame.time)
        for job in writing:
            job.result()
        writer.finish(reader.end)
        sound.finish()
    return count
