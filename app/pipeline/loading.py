"""Chooses a model and a backend, and loads them. Importing this does not import torch."""

from importlib import import_module

from app.errors import UserError
from app.media.sizes import Size, parse_size
from app.pipeline.stylizer import Stylizer

MODELS = ("auto", "pocket")
BACKENDS = ("auto", "onnxruntime", "torch")


def load_stylizer(
    model: str = "auto", *, backend: str = "auto", size: tuple[int, int] | None = None
) -> Stylizer:
    """`size` is (width, height) of the painted frames; by default each keeps its own."""
    check_choice("model", model, MODELS)
    backend = check_choice("backend", backend, BACKENDS)
    painted: Size | None = parse_size(f"{size[0]}x{size[1]}") if size else None
    from app.pipeline.pocket import PocketStylizer

    fault = import_fault("onnxruntime") if backend != "torch" else None
    stylizer = PocketStylizer("torch" if backend == "torch" or fault else "onnxruntime", painted)
    if fault:
        stylizer.note = f"Painting on torch, which is slower: ONNX Runtime did not load ({fault})."
    return stylizer


def check_choice(kind: str, choice: str, known: tuple[str, ...]) -> str:
    if choice.lower() not in known:
        raise UserError(f'There is no {kind} "{choice}". Choose from {", ".join(known)}.')
    return choice.lower()


def import_fault(module: str) -> str | None:
    try:
        import_module(module)
    except (ImportError, OSError) as error:
        return str(error)
    return None
