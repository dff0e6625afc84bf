"""Runs one network fast, behind one contract. Knows nothing of the app."""

from pathlib import Path

from engines.contract import Engine, Graph

__all__ = ["Engine", "Graph", "open_engine"]


def open_engine(graph: Graph, backend: str, cache: Path) -> Engine:
    """`cache` is a folder for whatever the backend has to build. Its library loads only now."""
    if backend == "torch":
        from engines.torch_engine import TorchEngine

        return TorchEngine(graph)
    if backend == "onnxruntime":
        from engines.export import exported
        from engines.onnx_engine import OnnxEngine

        return OnnxEngine(graph, exported(graph, cache))
    raise ValueError(f"unknown backend: {backend}")
