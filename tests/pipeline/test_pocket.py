"""Pocket as users meet it, with the shipped weights."""

from itertools import combinations, islice

import cv2
import numpy as np
import pytest

from allaprima import Controls, Frame, UserError, load_stylizer
from app.media.reader import Reader
from app.media.sizes import Size, fill, resize
from app.models.pocket.looks import LOOKS
from tests.pictures import colour_matched, distance, flat, flicker, noisy, paint, scene
from tests.shared import shared
from tests.slow import slow_cases

NAMES = [look.name for look in LOOKS]


def stream(stylizer, pictures, **controls):
    return [stylizer.push(Frame(pixels), Controls(**controls))[0].pixels for pixels in pictures]


def footage(name):
    if name == "demo":
        return scene()
    with Reader(shared(f"media/clips/{name}.mp4")) as reader:
        return fill(next(islice(reader.frames(), 30, None)).pixels, Size(640, 360))


def test_a_frame_comes_back_with_its_time_and_source(pocket):
    [frame] = pocket.push(Frame(scene(), 12.5), Controls())
    assert (frame.time, distance(frame.source, scene())) == (12.5, 0)
    assert pocket.flush() == []


def test_onnx_runtime_paints_what_torch_does(pocket):
    reference = load_stylizer("pocket", backend="torch")
    assert (pocket.backend, reference.backend) == ("onnxruntime", "torch")
    for prompt in ("swirl", "comic neon"):
        ours, theirs = (paint(model, scene(), prompt=prompt) for model in (pocket, reference))
        assert cv2.absdiff(ours, theirs).max() <= 1


def test_strength_runs_from_the_source_to_the_look(pocket):
    none, half, full = (paint(pocket, scene(), strength=strength) for strength in (0, 0.5, 1))
    assert np.array_equal(none, scene())
    assert distance(half, none) == pytest.approx(distance(full, none) / 2, rel=0.05)


def test_the_blend_runs_from_one_prompt_to_the_other(pocket):
    oil, neon, both = (paint(pocket, scene(), prompt=p) for p in ("oil", "neon", "oil and neon"))
    for blend, expected in ((0, oil), (0.5, both), (1, neon)):
        blended = paint(pocket, scene(), prompt="oil", second_prompt="neon", blend=blend)
        assert np.array_equal(blended, expected)
    assert distance(both, cv2.addWeighted(oil, 0.5, neon, 0.5, 0)) < 0.15 * distance(oil, neon)


def test_a_new_prompt_shows_whole_on_the_next_frame(pocket):
    stream(pocket, [scene()] * 3, prompt="oil")
    [changed] = stream(pocket, [scene()], prompt="pencil")
    assert np.array_equal(changed, paint(pocket, scene(), prompt="pencil"))


def test_a_prompt_that_names_nothing_keeps_the_look(pocket):
    assert np.array_equal(*(paint(pocket, scene(), prompt=text) for text in ("neon", "a cat")))


@pytest.mark.parametrize("size", [(1, 1), (17, 301), (641, 481), (4000, 8)])
def test_any_size_is_painted_at_that_size(pocket, size):
    assert paint(pocket, scene(*size)).shape == (size[1], size[0], 3)


def test_a_look_has_the_same_character_at_360p_and_1080p(pocket):
    for name in NAMES:
        small = paint(pocket, scene(), prompt=name)
        large = resize(paint(pocket, scene(1920, 1080), prompt=name), Size(640, 360))
        assert distance(small, large) < 0.3 * distance(small, scene()), name


@pytest.mark.parametrize(
    "clip",
    [
        "demo",
        *slow_cases("webcam_signing", "outdoor_rooftop_pan"),
    ],
)
def test_no_look_is_a_tint_of_another_or_of_the_source(pocket, clip):
    source = footage(clip)
    pictures = {name: paint(pocket, source, prompt=name) for name in NAMES}
    tint = cv2.LUT(source[..., ::-1], (255 * np.linspace(0, 1, 256) ** 1.5).astype(np.uint8))
    assert distance(colour_matched(source, tint), tint) < 1  # the measure does see through tints
    for (a, first), (b, second) in combinations(({"source": source} | pictures).items(), 2):
        assert distance(colour_matched(first, second), second) > 4, (a, b)


@pytest.mark.parametrize("name", [*NAMES[1::3], *slow_cases(*NAMES[0::3], *NAMES[2::3])])
def test_a_noisy_still_scene_does_not_flicker(pocket, name):
    rng, still = np.random.default_rng(0), scene()
    filmed = [noisy(still, rng) for _ in range(20)]
    assert flicker(stream(pocket, filmed, prompt=name)) <= 0.25 * flicker(filmed)


def test_a_cut_leaves_no_ghost(pocket):
    after = np.ascontiguousarray(scene()[::-1, ::-1] // 2)
    assert np.array_equal(stream(pocket, [scene()] * 4 + [after])[-1], paint(pocket, after))


def test_motion_leaves_no_ghost(pocket):
    moving = [scene(time=step / 10) for step in range(15)]
    last = stream(pocket, moving, prompt="oil")[-1]
    alone, before = (paint(pocket, picture, prompt="oil") for picture in (moving[-1], moving[-2]))
    assert distance(last, alone) < 0.6 * distance(before, alone)
    visible, moved = (np.count_nonzero(cv2.absdiff(x, alone) > 10) for x in (last, before))
    assert visible < 0.03 * moved


def test_a_dim_picture_is_painted_much_like_a_bright_one(pocket):
    bright, dim = (paint(pocket, pixels, prompt="cel") for pixels in (scene(), scene() // 2))
    assert dim.mean() > 0.75 * bright.mean()


@pytest.mark.parametrize("pixels", [flat(0).astype(float), flat(0)[..., 0], flat(0, 9000, 2)])
def test_a_frame_of_the_wrong_kind_is_refused(pocket, pixels):
    with pytest.raises(UserError, match="A frame"):
        paint(pocket, pixels)


@pytest.mark.parametrize("wrong", [{"strength": 1.1}, {"blend": np.nan}, {"prompt": "a" * 1001}])
def test_controls_out_of_range_are_refused(wrong):
    with pytest.raises(UserError, match=next(iter(wrong))):
        Controls(**wrong)
