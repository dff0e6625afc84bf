"""Exports a graph to ONNX, which takes seconds, and keeps the result."""

import hashlib
import inspect
import logging
import secrets
import warnings
from contextlib import suppress
from pathlib import Path

import torch

from engines.contract import EngineError, Graph

OPSET = 24  # the first with TensorScatter


def find_export(graph: Graph, cache: Path) -> bytes | None:
    """A file's name ends in its own hash, so damage is noticed."""
    with suppress(OSError):
        for path in cache.glob(f"{graph.name}-{_identity(graph)}-*.onnx"):
            model = path.read_bytes()
            if path.stem.endswith(_hash(model)):
                return model
    return None


def exported(graph: Graph, cache: Path) -> bytes:
    """The graph's ONNX model."""
    if model := find_export(graph, cache):
        return model
    stem = f"{graph.name}-{_identity(graph)}"
    model = export(graph)
    with suppress(OSError):  # without a cache we only start more slowly
        cache.mkdir(parents=True, exist_ok=True)
        for stale in cache.glob(f"{graph.name}-*"):
            stale.unlink()
        draft = cache / f"{stem}-{secrets.token_hex(4)}.draft"
        draft.write_bytes(model)
        draft.replace(cache / f"{stem}-{_hash(model)}.onnx")
    return model


def refitted(model: bytes, old: torch.nn.Module, new: torch.nn.Module) -> bytes:
    """The export of `old`, with the weights of `new`. They are found by content: names get lost."""
    import onnx

    pairs = zip(old.state_dict().values(), new.state_dict().values(), strict=True)
    swaps = {before.numpy().tobytes(): after.numpy().tobytes() for before, after in pairs}
    proto, done = onnx.load_from_string(model), set()
    for tensor in proto.graph.initializer:
        if tensor.raw_data in swaps:
            done.add(tensor.raw_data)
            tensor.raw_data = swaps[tensor.raw_data]
    if len(done) != len(old.state_dict()):
        raise EngineError("the export does not hold each weight once, and as it was")
    return bytes(proto.SerializeToString())


def export_to(graph: Graph, path: Path) -> None:
    """The weights go in a second file beside it, since one ONNX file holds 2 GB at most."""
    _program(graph).save(path, external_data=True)


def export(graph: Graph) -> bytes:
    model = _program(graph).model_proto
    for value in model.graph.input:
        for axis in graph.free_axes.get(value.name, ()):
            value.type.tensor_type.shape.dim[axis].dim_param = f"{value.name}_{axis}"
    return bytes(model.SerializeToString())


def code_of(graph: Graph) -> str:
    """Changes with the layers, with torch, or with any source file beside those of the layers."""
    digest = hashlib.sha256(f"{torch.__version__} {graph.module} {list(graph.results)}".encode())
    files = {Path(inspect.getfile(type(layer))) for layer in graph.module.modules()}
    beside = Path(inspect.getfile(type(graph.module))).parent.glob("*.py")
    for content in sorted(file.read_bytes() for file in {Path(__file__), *files, *beside}):
        digest.update(content)
    return digest.hexdigest()[:16]


def _program(graph: Graph) -> torch.onnx.ONNXProgram:
    free = [
        dict.fromkeys(graph.free_axes.get(name, ()), torch.export.Dim.DYNAMIC)
        for name in graph.arguments
    ]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it would ask for torchvision
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # torch's, about itself
        program = torch.onnx.export(
            graph.module,
            tuple(graph.arguments.values()),
            input_names=list(graph.arguments),
            output_names=list(graph.results),
            dynamic_shapes=free if graph.free_axes else None,
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    return program


def _identity(graph: Graph) -> str:
    """Changes with anything that would change the export: code, weights, types or shapes."""
    digest = hashlib.sha256(code_of(graph).encode())
    for tensor in graph.module.state_dict().values():
        digest.update(tensor.numpy().tobytes())
    for name, tensor in graph.arguments.items():
        free = graph.free_axes.get(name, ())
        shape = [None if axis in free else size for axis, size in enumerate(tensor.shape)]
        digest.update(f"{name} {tensor.dtype} {shape}".encode())
    return digest.hexdigest()[:16]


def _hash(model: bytes) -> str:
    return hashlib.sha256(model).hexdigest()[:16]
