"""Look files that need no baking."""

from app.models.pocket.weights import load_pocket, only_look, save_look
from app.pipeline.easel import WEIGHTS


def write_look(path, name, *words, like="neon"):
    network, looks = load_pocket(WEIGHTS)
    save_look(only_look(network, list(looks).index(like)), name, words, path)
    return path
