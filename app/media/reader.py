"""Reads a video or a picture as upright RGB frames with square pixels."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter

from app.arrays import Pixels
from app.errors import UserError
from app.media.frame import Frame
from app.media.sizes import LONGEST_SIDE, Size, resize

SHORTEST_GAP = 0.001  # between frames, in seconds: Matroska counts no finer
UNSPECIFIED = 2  # FFmpeg's code for a colour matrix that the file does not name
EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def open_file(path: Path) -> InputContainer:
    """Open by name alone: FFmpeg would otherwise read `:` as a protocol and `%` as a pattern."""
    if not path.is_file():
        raise UserError(f"There is no file at {path}.")
    if path.stat().st_size == 0:
        raise UserError(f"{path} is empty.")
    options = {"protocol_whitelist": "file", "pattern_type": "none"}
    try:
        return av.open(
            f"file:{path.resolve()}", container_options=options, metadata_errors="ignore"
        )
    except PermissionError as error:
        raise UserError(f"You are not allowed to read {path}.") from error
    except av.FFmpegError as error:
        raise UserError(f"{path} is not a video or a picture, or it is damaged.") from error


def start_of(container: InputContainer) -> float:
    """The time in the file that counts as zero, for picture and sound alike."""
    return (container.start_time or 0) / av.time_base


class Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._container = open_file(path)
        try:
            self._stream = self._picture_stream()
        except UserError:
            self._container.close()
            raise
        self._stream.thread_type = "AUTO"
        self._reformatter = VideoReformatter()
        self.rate = Fraction(self._stream.guessed_rate or self._stream.average_rate or 30)
        self.duration = (self._container.duration or 0) / av.time_base
        """As the file states it, or 0."""
        self.end = 0.0
        """When the last frame read so far leaves the screen."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def frames(self) -> Iterator[Frame]:
        """Every frame, at least one, at strictly rising times."""
        start, last = start_of(self._container), None
        try:
            for picture in self._container.decode(self._stream):
                time = self.end if picture.pts is None else max(picture.time - start, 0)
                last = time if last is None else max(time, last + SHORTEST_GAP)
                self.end = last + float(
                    picture.duration * (picture.time_base or 0) or 1 / self.rate
                )
                yield Frame(self._pixels(picture), last)
        except av.FFmpegError as error:
            raise UserError(f"{self.path} is damaged or cut short at {self.end:.1f} s.") from error
        if last is None:
            raise UserError(f"{self.path} holds no frame that can be read.")

    def _picture_stream(self) -> av.VideoStream:
        cover_art = av.stream.Disposition.attached_pic
        streams = [s for s in self._container.streams.video if not s.disposition & cover_art]
        if not streams or self._container.format.name == "tty":  # FFmpeg can draw text files
            raise UserError(f"{self.path} has no picture in it. Choose a video or a picture.")
        stream = streams[0]
        if stream.codec_context is None:
            raise UserError(f"{self.path} uses an unknown codec. Export it again as H.264.")
        size = Size(stream.codec_context.width, stream.codec_context.height)
        if max(size) > LONGEST_SIDE:
            raise UserError(f"{self.path} is {size}. The limit is {LONGEST_SIDE} pixels a side.")
        return stream

    def _pixels(self, picture: av.VideoFrame) -> Pixels:
        # Like players, take untagged HD video for BT.709. JPEG is always BT.601, and says so.
        untagged_hd = picture.colorspace == UNSPECIFIED and picture.height >= 720
        clear = picture.format.has_palette or any(c.is_alpha for c in picture.format.components)
        pixels = self._reformatter.reformat(
            picture,
            format="rgba" if clear else "rgb24",
            src_colorspace=Colorspace.ITU709 if untagged_hd else None,
            interpolation=EXACT,
            threads=1,
        ).to_ndarray()
        if clear:
            pixels = _on_white(pixels)
        width = round(picture.width * (self._stream.sample_aspect_ratio or 1))
        pixels = resize(pixels, Size(min(max(width, 1), LONGEST_SIDE), picture.height))
        return np.ascontiguousarray(_upright(pixels, picture))


def _on_white(rgba: Pixels) -> Pixels:
    cover = cv2.cvtColor(rgba[..., 3], cv2.COLOR_GRAY2RGB)
    return 255 - cv2.multiply(255 - rgba[..., :3], cover, scale=1 / 255)


def _upright(pixels: Pixels, picture: av.VideoFrame) -> Pixels:
    """Apply the display matrix, which also carries EXIF orientation: quarter turns and flips."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return pixels
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        pixels, a, d = pixels.transpose(1, 0, 2), c, b
    return pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
