"""Every backend passes the same tests."""

import pytest
import torch
from torch import nn

from engines import Graph, open_engine


class Tally(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = nn.Parameter(torch.tensor([2.0, 3.0]))

    def forward(self, x, gain, total):
        total = total + x * self.scale * gain
        return total.relu(), total


@pytest.fixture(params=["torch", "onnxruntime"])
def engine(request, home):
    inputs = {"x": torch.zeros(1, 2), "gain": torch.ones(1)}
    graph = Graph(
        "tally", Tally().eval(), inputs, {"sum": torch.zeros(1, 2)}, {"total": torch.zeros(1, 2)}
    )
    return open_engine(graph, request.param, home / "cache" / "engines")


def test_named_tensors_go_in_and_come_out(engine):
    assert engine(x=torch.tensor([[1.0, 10.0]]))["sum"].tolist() == [[2, 30]]


def test_state_lasts_between_calls_and_can_be_cleared(engine):
    for _ in range(3):
        result = engine(x=torch.ones(1, 2))
    assert result["sum"].tolist() == engine.graph.state["total"].tolist() == [[6, 9]]
    engine.graph.state["total"].zero_()
    assert engine()["sum"].tolist() == [[2, 3]]


def test_an_input_left_out_keeps_its_value(engine):
    engine(gain=torch.tensor([5.0]))
    assert engine(x=torch.ones(1, 2))["sum"].tolist() == [[10, 15]]


def test_buffers_are_allocated_once(engine):
    def addresses():
        return [t.data_ptr() for t in (engine.graph.arguments | engine.graph.results).values()]

    before = addresses()
    assert engine(x=torch.ones(1, 2))["sum"].data_ptr() in before
    assert addresses() == before


def test_another_shape_is_refused_rather_than_broadcast(engine):
    with pytest.raises(ValueError, match=r"x must be \[1, 2\], not \[1, 1\]"):
        engine(x=torch.ones(1, 1))
