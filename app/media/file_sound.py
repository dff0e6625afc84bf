"""A file's sound, read in step with its playback."""

from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import av

from app.media.frame import Sound
from app.media.opening import open_file
from app.media.reader import timing_of


def sounds_of(path: Path) -> Generator[Sound]:
    """The first track, if there is one, at the file's own times. Damage ends it."""
    with open_file(path) as container, suppress(av.FFmpegError, ValueError):
        if streams := [stream for stream in container.streams.audio if stream.codec_context]:
            timing, stereo = timing_of(container, 0), av.AudioResampler("fltp", "stereo")
            for decoded in container.decode(streams[0]):
                time = timing.place(decoded.time, decoded.samples / decoded.sample_rate)
                for frame in stereo.resample(decoded):
                    yield Sound(frame.to_ndarray(), frame.sample_rate, time)
