import numpy as np
import pytest

from tests.clips import make_clip, played
from tests.pictures import distance, paint, scene


@pytest.fixture
def convert(allaprima, tmp_path):
    def run(cues):
        (tmp_path / "cues.toml").write_text(cues)
        clip = make_clip(tmp_path / "in.mkv", [0, 1, 2, 3, 61], pictures=[scene()] * 5)
        out = tmp_path / "out.mkv"
        return allaprima("convert", clip, out, "--prompt", "oil", "--cues", tmp_path / "cues.toml")

    return run


def test_cues_change_the_painting_at_their_times(convert, pocket, tmp_path):
    (tmp_path / "night.toml").write_text('prompt = "neon"')
    convert(
        '[[cues]]\nat = "1:01"\nstrength = 0\n[[cues]]\nat = 1\nfade = 2\npreset = "night.toml"'
    )
    *painted, last = played(tmp_path / "out.mkv").pictures
    for found, blend in zip(painted, (0, 0, 0.5, 1), strict=True):
        assert (
            distance(found, paint(pocket, scene(), prompt="oil", second_prompt="neon", blend=blend))
            < 0.01
        )
    assert np.array_equal(last, scene())


@pytest.mark.parametrize(
    ("cue", "cause"),
    [
        ('at = 1\npromt = "oil"', 'did you mean "prompt"'),
        ('prompt = "oil"', '"cues.1.at" is missing'),
        ("at = 2\nstrength = 80", "at 2 s: The strength must be from 0 to 1"),
        ('at = 1\npreset = "nightt"', 'no preset "nightt"'),
        ('at = 1\nprompt = "a cat"', 'no look in "a cat"'),
    ],
)
def test_a_bad_cue_is_named_before_anything_is_painted(convert, tmp_path, cue, cause):
    status, _, messages = convert(f"[[cues]]\n{cue}")
    assert (status, cause in " ".join(messages.split())) == (1, True)
    assert not (tmp_path / "out.mkv").exists()
