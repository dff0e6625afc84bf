from types import SimpleNamespace

import pytest

from app.media import recorder
from app.media.frame import Frame
from tests.clips import played
from tests.pictures import flat


def test_a_take_keeps_the_cameras_rhythm_between_press_and_release(tmp_path, monkeypatch):
    now, problems = 100, []
    monkeypatch.setattr(recorder, "time", SimpleNamespace(perf_counter=lambda: now))
    (tmp_path / "a.mp4").touch()
    monkeypatch.setattr(recorder, "REPEAT", 100)
    take = recorder.Recorder(
        tmp_path / "a.mp4", Frame(flat(0), 99.9), lambda _, p: problems.append(p)
    )
    take.start()
    # The first was captured before the take began. The rest arrive unevenly.
    for captured, now in ((91, 100.1), (100.2, 100.3), (100.4, 100.55), (100.6, 100.71)):  # noqa: B007
        take.add(Frame(flat(99), captured))
    now = 102
    take.stop()
    take.wait()
    assert problems == [""]
    assert played(take.path).times == pytest.approx([0, 0.2, 0.4, 0.6], abs=0.001)
    assert played(take.path).duration == pytest.approx(2, abs=0.001)
