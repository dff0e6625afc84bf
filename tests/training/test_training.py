from itertools import islice

import cv2
import numpy as np
import pytest
import torch

from app.errors import UserError
from app.models.pocket.canvas import make_canvas
from app.models.pocket.looks import LOOKS
from app.models.pocket.network import Pocket
from app.pipeline.easel import Easel
from app.training import lessons, loop
from app.training.pocket.painters import PAINTERS, paint_all
from tests.pictures import distance, scene


@pytest.fixture
def few_lessons(tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "SCENES_PER_CANVAS", 2)
    monkeypatch.setattr(loop, "BATCH", 2)
    cv2.imwrite(tmp_path / "photo.png", scene())
    return lessons.prepare(tmp_path, canvases=1)


def newborn():
    torch.manual_seed(0)
    return Pocket(len(PAINTERS))


def test_the_shipped_weights_paint_as_these_painters_do():
    assert list(PAINTERS) == [look.name for look in LOOKS]
    easel, picture = Easel("torch"), scene(320, 176)
    taught = paint_all(picture, make_canvas((320, 176))) | {"the source": picture}
    for name in PAINTERS:
        learnt = easel.paint(picture, easel.mix((name,)))
        assert min(taught, key=lambda painter: distance(learnt, taught[painter])) == name


def test_training_lowers_the_loss(few_lessons, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "WARM_UP", 5)
    losses = [loss for _, loss in loop.train(newborn(), few_lessons, 30, tmp_path / "c.pt")]
    assert np.mean(losses[-5:]) < 0.8 * np.mean(losses[:5])


def test_a_resumed_run_ends_as_an_unbroken_one(few_lessons, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_EVERY", 2)
    whole, resumed = newborn(), newborn()
    list(loop.train(whole, few_lessons, 4, tmp_path / "whole.pt"))
    list(islice(loop.train(newborn(), few_lessons, 4, tmp_path / "broken.pt"), 3))
    steps = [step for step, _ in loop.train(resumed, few_lessons, 4, tmp_path / "broken.pt")]
    assert steps == [3, 4]
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


def test_an_unreadable_photo_is_named(tmp_path):
    (tmp_path / "bad.jpg").write_text("words")
    with pytest.raises(UserError, match=r"bad\.jpg"):
        lessons.prepare(tmp_path, canvases=1)
