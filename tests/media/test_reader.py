import cv2
import numpy as np
import pytest

from app.errors import UserError
from app.media.reader import Reader
from tests.clips import make_clip
from tests.pictures import scene
from tests.shared import shared


def read(path):
    with Reader(path) as reader:
        return list(reader.frames())


def test_frames_keep_their_uneven_times(tmp_path):
    times = [0, 0.04, 0.3, 0.31]
    assert [f.time for f in read(make_clip(tmp_path / "a.mkv", times))] == pytest.approx(times)


@pytest.mark.parametrize("name", ["plain.png", "café 100%d.png", "no suffix"])
def test_a_picture_is_one_exact_frame(tmp_path, name):
    (tmp_path / name).write_bytes(cv2.imencode(".png", scene(65, 33)[..., ::-1])[1])
    [frame] = read(tmp_path / name)
    assert np.array_equal(frame.pixels, scene(65, 33))


def test_transparency_is_laid_on_white(tmp_path):
    cv2.imwrite(tmp_path / "clear.png", np.zeros((8, 8, 4), np.uint8))
    assert read(tmp_path / "clear.png")[0].pixels.min() == 255


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no file"), (b"", "is empty"), (b"words\n" * 99, "not a video")]
)
def test_what_is_not_a_video_is_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read(tmp_path / "a.mp4")


@pytest.mark.parametrize(
    ("name", "size", "frames"),
    [
        ("bear-vp9-odd-dimensions.webm", (161, 121), 30),
        ("head-pose-face-detection-female.gif", (480, 270), 23),
        ("roadtrip-vp92-10bit.webm", (426, 240), 72),
        ("video_2.mp4", (288, 352), 24),
    ],
)
def test_real_files_give_every_frame_upright(name, size, frames):
    found = read(shared(f"media/formats/{name}"))
    assert (found[0].size, len(found)) == (size, frames)
    assert (np.diff([frame.time for frame in found]) > 0).all()
