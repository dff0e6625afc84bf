"""The shipped network's own paintings, and look files made from it, which need no baking."""

import torch

from app.media.sizes import size_of
from app.models.pocket.graph import pocket_graph
from app.models.pocket.weights import WEIGHTS, load_pocket, only_look, save_look
from engines.torch_engine import TorchEngine


def write_look(path, name, *words, like="neon"):
    network, looks = load_pocket(WEIGHTS)
    save_look(only_look(network, list(looks).index(like)), name, words, path)
    return path


def as_learnt(pixels, name):
    """`pixels` must have sides that are multiples of 8."""
    network, looks = load_pocket(WEIGHTS)
    engine = TorchEngine(pocket_graph(network, size_of(pixels)))
    mix = torch.eye(len(looks))[looks.index(name), None]
    return engine(pixels=torch.from_numpy(pixels)[None], mix=mix)["painting"][0].numpy()
