import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.media.sizes import Size
from app.pipeline.diffusion.framing import Framing
from tests.pictures import scene


@pytest.mark.parametrize(
    ("camera", "canvas"),
    [((1280, 720), (640, 384)), ((640, 480), (576, 448)), ((99, 99), (512, 512))],
)
def test_usual_cameras_paint_near_the_native_area(camera, canvas):
    assert Framing.native(Size(*camera)).canvas == canvas


@given(st.integers(16, 8192), st.integers(16, 8192))
def test_no_shape_is_stretched(width, height):
    framing = Framing.native(Size(width, height))
    scale = max(framing.inner) / max(width, height)
    assert framing.inner == pytest.approx((scale * width, scale * height), abs=1)
    assert all(side % 64 == 0 for side in framing.canvas)
    assert framing.canvas.area <= 1.2 * 512 * 512


def test_the_picture_comes_off_the_canvas_as_it_went_on():
    framing, picture = Framing(Size(72, 50), Size(72, 50)), scene(72, 50)
    image = framing.to_image(picture, "cpu")
    assert image.shape == (1, 3, 64, 128)
    assert np.array_equal(framing.to_pixels(image), picture)
