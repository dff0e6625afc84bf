import pytest

from app.media.frame import Frame
from app.pipeline.controls import Controls
from app.pipeline.fade import Dissolve, Fade
from tests.pictures import flat

OIL, NEON, CEL = (Controls(prompt=name) for name in ("oil", "neon", "cel"))


def test_a_fade_that_is_interrupted_does_not_jump():
    halfway = Fade(OIL, 10, 2).at(11, NEON)
    assert halfway.weighted_prompts() == {"oil": 0.5, "neon": 0.5}
    second = Fade(halfway, 11, 2)
    assert second.at(11, CEL).weighted_prompts() == {"oil": 0.5, "neon": 0.5, "cel": 0}
    assert second.at(12, CEL).weighted_prompts() == {"oil": 0.25, "neon": 0.25, "cel": 0.5}
    assert second.at(13, CEL) == CEL


@pytest.mark.parametrize(("seconds", "expected"), [(2, [0, 0, 100, 200]), (0, [0, 200, 200, 200])])
def test_a_new_painter_dissolves_in(seconds, expected):
    dissolve, turns = Dissolve(), [("a", 0), ("b", 200), ("b", 200), ("b", 200)]
    frames = [dissolve(Frame(flat(x), at), who, seconds) for at, (who, x) in enumerate(turns)]
    assert [frame.pixels.mean() for frame in frames] == expected
