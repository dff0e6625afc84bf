"""Reads a video or a picture as upright RGB frames with square pixels."""

import heapq
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from app import threads
from app.arrays import Pixels
from app.errors import UserError
from app.media.colour import to_rgb
from app.media.frame import Frame
from app.media.opening import open_file
from app.media.sizes import HD_AREA, LONGEST_SIDE, Size, resize
from app.media.timing import SHORTEST_GAP, Timing

JUMPY = 0x200  # FFmpeg's flag for a format whose clock may jump, such as a broadcast's
REORDERED = 16  # the most frames that H.264 may store ahead of their turn


def timing_of(container: InputContainer, gap: float = SHORTEST_GAP) -> Timing:
    """A new one, with the same zero for picture and sound."""
    may_leap = bool(container.format.flags & JUMPY)
    return Timing((container.start_time or 0) / av.time_base, may_leap=may_leap, gap=gap)


class Reader:
    def __init__(self, path: Path, *, live: bool = False) -> None:
        """`live` rounds colours less carefully, and may miss damage in the last few frames."""
        self.path = path
        self._live = live
        self._container = open_file(path)
        try:
            self._stream = self._picture_stream()
        except UserError:
            self._container.close()
            raise
        is_large = self._stream.width * self._stream.height > HD_AREA
        self._stream.thread_type = "AUTO" if live and is_large else "SLICE"
        self._stream.codec_context.thread_count = threads.for_codecs()
        if self._container.format.name in ("image2", "jpeg_pipe"):
            self._stream.codec_context.options = {"err_detect": "explode"}  # or half is grey
        self._reformatter = VideoReformatter()
        self._timing = timing_of(self._container)
        self.rate = Fraction(self._stream.guessed_rate or self._stream.average_rate or 30)
        self.duration = (self._container.duration or 0) / av.time_base
        """As the file states it, or 0."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    @property
    def end(self) -> float:
        """When the last frame read so far leaves the screen."""
        return self._timing.end

    def frames(self) -> Iterator[Frame]:
        """Every frame, at least one, at strictly rising times."""
        pictures, picture = self._container.decode(self._stream), None
        try:
            for picture in _restamped(pictures) if self._is_avi() else pictures:
                self._check_size(picture.width, picture.height)
                lasts = picture.duration * (picture.time_base or 0) or 1 / self.rate
                time = self._timing.place(picture.time, float(lasts))
                yield Frame(self._pixels(picture), time)
        except av.FFmpegError as error:
            where = f" at {self.end:.1f} s" if self.end else ""
            raise UserError(f"{self.path} is damaged or cut short{where}.") from error
        if picture is None:
            raise UserError(f"{self.path} holds no frame that can be read.")

    def _is_avi(self) -> bool:
        return self._container.format.name == "avi"

    def _picture_stream(self) -> av.VideoStream:
        found = self._container.streams
        streams = [s for s in found.video if not s.disposition & Disposition.attached_pic]
        if not streams or self._container.format.name == "tty":  # FFmpeg can draw text files
            lack = "only sound" if found.audio else "no picture"
            raise UserError(f"{self.path} has {lack} in it. Choose a video or a picture.")
        stream = streams[0]
        if stream.disposition & Disposition.dependent:  # FFmpeg gives each tile as a picture
            raise UserError(f"{self.path} is a tiled HEIC or AVIF photo. Export it as JPEG.")
        if stream.codec_context is None:
            raise UserError(f"{self.path} uses an unknown codec. Export it again as H.264.")
        self._check_size(stream.codec_context.width, stream.codec_context.height)
        return stream

    def _check_size(self, width: int, height: int) -> None:
        if max(size := Size(width, height)) > LONGEST_SIDE:
            raise UserError(f"{self.path} is {size}. The limit is {LONGEST_SIDE} pixels a side.")

    def _pixels(self, picture: av.VideoFrame) -> Pixels:
        width = round(picture.width * (self._stream.sample_aspect_ratio or 1))
        square = Size(min(max(width, 1), LONGEST_SIDE), picture.height)
        pixels = resize(to_rgb(picture, self._reformatter, quick=self._live), square)
        return np.ascontiguousarray(_upright(pixels, picture))


def _restamped(pictures: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """AVI stamps its frames in the order stored, which is not always the order shown."""
    held, stamps = deque[av.VideoFrame](), list[int]()

    def oldest() -> av.VideoFrame:
        if (picture := held.popleft()).pts is not None:
            picture.pts = heapq.heappop(stamps)
        return picture

    for picture in pictures:
        held.append(picture)
        if picture.pts is not None:
            heapq.heappush(stamps, picture.pts)
        if len(held) > REORDERED:
            yield oldest()
    while held:
        yield oldest()


def _upright(pixels: Pixels, picture: av.VideoFrame) -> Pixels:
    """Apply the display matrix, which also carries EXIF orientation: quarter turns and flips."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return pixels
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.transpose(1, 0, 2), c, b
    return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
