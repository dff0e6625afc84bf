"""`convert` at strength 0, so that what comes out can be held against what went in."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from tests.clips import encode, make_clip, played
from tests.pictures import distance, flat
from tests.shared import shared


def sound_of(played):
    """Each sample of the first channel at its own time, 8000 to the second."""
    heard = np.zeros(8000 * round(played.duration + 2))
    for sound in played.sounds:
        step = 1 if sound.format.is_planar else sound.layout.nb_channels
        samples = sound.to_ndarray()[0, ::step].astype(float)
        times = 8000 * (sound.time + np.arange(len(samples)) / sound.sample_rate)
        ticks = np.arange(max(np.ceil(times[0]), 0), times[-1], dtype=int)
        heard[ticks] = np.interp(ticks, times, samples)
    return heard


def lag(a, b):
    """Seconds by which `b` is behind `a`."""
    size = 2 * max(len(a), len(b))
    match = np.fft.irfft(np.fft.rfft(b, size) * np.fft.rfft(a, size).conj())
    return ((match.argmax() + size // 2) % size - size // 2) / 8000


@pytest.mark.parametrize(
    ("name", "size", "turns", "frames", "has_sound"),
    [
        ("bear-vp9-odd-dimensions.webm", (160, 120), 0, 30, False),
        ("head-pose-face-detection-female.gif", (480, 270), 0, 23, False),
        ("roadtrip-vp92-10bit.webm", (426, 240), 0, 72, False),
        pytest.param("sample_edit_list.mp4", (720, 1280), -1, 77, True, marks=pytest.mark.slow),
        ("sample_twos_pcm.mp4", (1080, 720), 0, 30, True),
        pytest.param("sowt-with-video.mov", (1280, 720), 0, 100, True, marks=pytest.mark.slow),
        ("video_2.mp4", (288, 352), 1, 24, True),
        ("video_desks.3gp", (384, 288), 0, 71, True),
    ],
)
def test_frames_orientation_timing_and_sound(
    allaprima, tmp_path, name, size, turns, frames, has_sound
):
    clip, target = shared(f"media/formats/{name}"), tmp_path / "out.mp4"
    assert allaprima("convert", clip, target, "--strength", "0")[0] == 0
    before, after = played(clip, every=20), played(target, every=20)
    assert (after.size, len(after.times), after.rotation, after.tags) == (
        size,
        frames,
        0,
        (1, 1, 1),
    )
    assert after.times == pytest.approx(before.times, abs=0.0011)
    assert after.duration == pytest.approx(before.duration, abs=0.05)
    for old, new in zip(before.pictures, after.pictures, strict=True):
        pair = (np.ascontiguousarray(np.rot90(old, turns)), new)
        small = [cv2.resize(x, (32, 32), interpolation=cv2.INTER_AREA).ravel() for x in pair]
        assert distance(*small) < 2 or np.corrcoef(small)[0, 1] > 0.97  # HDR has other levels
    assert bool(after.sounds) == has_sound
    if has_sound:
        assert abs(lag(sound_of(before), sound_of(after))) < 0.002


@pytest.mark.parametrize(("codec", "suffix"), [("aac", ".mp4"), ("pcm_s16le", ".mov")])
def test_sound_is_in_step_after_a_minute_at_29_97(allaprima, tmp_path, codec, suffix):
    rate, flash = Fraction(30_000, 1001), 1800
    with av.open(clip := tmp_path / "in.mov", "w") as container:
        video = container.add_stream("libx264", rate, width=16, height=16)
        audio = container.add_stream(codec, 22050, layout="mono")
        for index in range(flash + 5):
            picture = av.VideoFrame.from_ndarray(flat(255 * (index == flash), 16, 16), "rgb24")
            picture.pts = index
            container.mux(video.encode(picture))
        samples = np.zeros((1, round(22050 * (flash + 5) / rate)), np.int16)
        samples[0, round(22050 * flash / rate) :][:20] = 20_000
        sound = av.AudioFrame.from_ndarray(samples, "s16", "mono")
        sound.sample_rate, sound.pts = 22050, 0
        container.mux(video.encode(None) + audio.encode(sound) + audio.encode(None))
    allaprima("convert", clip, tmp_path / f"out{suffix}", "--strength", "0")
    found = played(tmp_path / f"out{suffix}")
    seen = found.times[np.argmax([picture.max() for picture in found.pictures])]
    assert seen == pytest.approx(flash / rate, abs=0.001)
    assert sound_of(found).argmax() / 8000 == pytest.approx(seen, abs=0.003)


@pytest.mark.parametrize(("suffix", "size"), [(".mp4", (640, 480)), (".mkv", (641, 481))])
def test_an_odd_size_and_a_repeated_stamp(allaprima, tmp_path, suffix, size):
    clip = make_clip(tmp_path / "12:30 %03d.mkv", [0, 0.04, 0.04, 0.12], (641, 481))
    allaprima("convert", clip, target := tmp_path / f"a:b{suffix}", "--strength", "0")
    assert played(target).size == size
    assert played(target).times == pytest.approx([0, 0.04, 0.041, 0.12])


def test_a_file_that_is_mostly_unreadable_leaves_the_old_output(allaprima, tmp_path):
    clip = encode(tmp_path / "in.mov", "png", [flat(9 * n) for n in range(9)], stored="rgb24")
    clip.write_bytes(b"RDHI".join(clip.read_bytes().rsplit(b"IHDR", 5)))
    (target := tmp_path / "out.mp4").write_text("old")
    status, _, messages = allaprima("convert", clip, target, "--strength", "0")
    assert (status, "damaged or cut short at 0.2 s" in messages) == (1, True)
    assert (target.read_text(), set(tmp_path.iterdir())) == ("old", {clip, target})


def test_the_input_is_not_overwritten_through_a_link(allaprima, tmp_path):
    (link := tmp_path / "link.mkv").symlink_to(clip := make_clip(tmp_path / "in.mkv"))
    assert "is the input" in allaprima("convert", clip, link)[2]
