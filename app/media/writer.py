"""Writes frames to a video file at their own times."""

from fractions import Fraction
from pathlib import Path
from typing import Self

import av
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter

from app.errors import UserError
from app.media.frame import Frame
from app.media.sizes import Size, fill

CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
TICK = Fraction(1, 90_000)
SHORTEST_GAP = 90  # ticks: Matroska counts no finer
BT709 = 1


def is_lossless(path: Path) -> bool:
    return path.suffix.lower() == ".mkv"


def check_video_name(path: Path) -> None:
    if path.suffix.lower() not in CONTAINERS:
        raise UserError(
            f"{path.name} cannot be written as video. End its name in .mp4, .mov or .mkv."
        )


def size_in(path: Path, size: Size) -> Size:
    """H.264 that plays everywhere has even sides."""
    return size if is_lossless(path) else size.even()


class Writer:
    """H.264, or lossless RGB FFV1 if the name ends in .mkv. `live` saves time before bytes."""

    def __init__(self, path: Path, size: Size, rate: Fraction, *, live: bool = False) -> None:
        self._size = size_in(path, size)
        self._lossless = is_lossless(path)
        options = {} if self._lossless or live else {"movflags": "faststart"}
        self.container = av.open(
            f"file:{path.resolve()}",
            "w",
            CONTAINERS[path.suffix.lower()],
            container_options=options,
        )
        self._stream = self._add_ffv1(rate) if self._lossless else self._add_h264(rate, live)
        codec = self._stream.codec_context
        codec.width, codec.height = self._size
        codec.time_base = self._stream.time_base = TICK
        codec.color_primaries = codec.color_trc = BT709
        self._reformatter = VideoReformatter()
        self._last_tick = -SHORTEST_GAP
        self._held: av.Packet[av.VideoStream] | None = None  # until the next one tells its duration

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.container.close()

    def write(self, frame: Frame) -> None:
        picture = av.VideoFrame.from_ndarray(fill(frame.pixels, self._size), "rgb24")
        if not self._lossless:
            picture = self._reformatter.reformat(
                picture,
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                interpolation=Interpolation.BILINEAR | Interpolation.ACCURATE_RND,
                threads=1,
            )
        self._last_tick = max(round(frame.time / TICK), self._last_tick + SHORTEST_GAP)
        picture.pts, picture.time_base = self._last_tick, TICK
        self._encode(picture)

    def finish(self, end: float) -> None:
        """Write what the encoder still holds. The last frame stays on screen until `end`."""
        self._encode(None)
        self._release(max(round(end / TICK), self._last_tick + SHORTEST_GAP))

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            self._release(packet.pts or 0)
            self._held = packet

    def _release(self, until: int) -> None:
        if packet := self._held:
            packet.duration = until - (packet.pts or 0)
            self.container.mux(packet)

    def _add_ffv1(self, rate: Fraction) -> av.VideoStream:
        stream = self.container.add_stream("ffv1", rate, {"level": "3", "g": "1"})
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.pix_fmt = "bgr0"
        return stream

    def _add_h264(self, rate: Fraction, live: bool) -> av.VideoStream:
        # With no B-frames, packets come out in the order shown, so each can be given a duration.
        options = {"crf": "18", "preset": "superfast" if live else "veryfast", "bf": "0", "g": "60"}
        stream = self.container.add_stream("libx264", rate, options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.pix_fmt, codec.colorspace, codec.color_range = "yuv420p", BT709, ColorRange.MPEG
        return stream
