import numpy as np
import pytest

from tests.clips import make_clip, played
from tests.pictures import distance, paint, scene
from tests.style_files import lora_for_the_small_model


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


@pytest.mark.slow
def test_a_cue_changes_live2diffs_loras(allaprima, shallow_model, tmp_path):
    lora_for_the_small_model(tmp_path / "felt.safetensors")
    (tmp_path / "felt.toml").write_text('prompt = "oil"\nloras = [{ path = "felt.safetensors" }]')
    (tmp_path / "cues.toml").write_text('[[cues]]\nat = 0.4\npreset = "felt.toml"')
    clip = make_clip(tmp_path / "in.mkv", [n / 25 for n in range(13)], (64, 64))
    options = "--model", shallow_model, "--size", "64x64", "--prompt", "oil"
    allaprima("convert", clip, tmp_path / "a.mkv", *options)
    allaprima("convert", clip, tmp_path / "b.mkv", *options, "--cues", tmp_path / "cues.toml")
    gaps = list(map(distance, *(played(tmp_path / x).pictures for x in ("a.mkv", "b.mkv"))))
    assert (len(gaps), max(gaps[:9]), min(gaps[10:]) > 1) == (13, 0, True)
