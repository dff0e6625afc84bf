"""Makes and inspects video files with PyAV alone, so that the app is not its own judge."""

from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np

from tests.pictures import scene


def make_clip(path, times=(0, 0.04, 0.08), size=(160, 96), *, sound=None, pictures=None):
    """`sound` names a codec for a tone that lasts as long as the pictures."""
    pictures = pictures or [scene(*size, time=5 * time) for time in times]
    with path.open("wb") as file, av.open(file, "w", "matroska") as container:
        video = container.add_stream("ffv1", 25, pix_fmt="bgr0", time_base=Fraction(1, 1000))
        video.height, video.width, _ = pictures[0].shape
        video.codec_context.time_base = Fraction(1, 1000)
        audio = sound and container.add_stream(sound, 48000, layout="mono")
        for time, pixels in zip(times, pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = round(1000 * time), Fraction(1, 1000)
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
        if audio:
            wave = 8000 * np.sin(np.arange(round(48000 * (times[-1] + 0.04))) / 20)
            tone = av.AudioFrame.from_ndarray(wave.astype(np.int16)[None], "s16", "mono")
            tone.sample_rate, tone.pts = 48000, 0
            container.mux(audio.encode(tone) + audio.encode(None))
    return path


def played(path):
    """What a player finds in the file."""
    with path.open("rb") as file, av.open(file) as container:
        decoded = list(container.decode())
        frames = [frame for frame in decoded if isinstance(frame, av.VideoFrame)]
        sounds = [frame for frame in decoded if isinstance(frame, av.AudioFrame)]
        return SimpleNamespace(
            codec=container.streams.video[0].codec_context.name,
            duration=container.duration / av.time_base,
            times=[frame.time for frame in frames],
            pictures=[frame.to_ndarray(format="rgb24") for frame in frames],
            size=(frames[0].width, frames[0].height),
            sound_seconds=sum(sound.samples / sound.sample_rate for sound in sounds),
        )
