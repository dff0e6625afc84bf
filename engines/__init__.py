"""Runs one network fast, behind one contract. Knows nothing of the app."""

from dataclasses import replace
from pathlib import Path

from torch import nn

from engines.contract import Engine, Graph

__all__ = ["Engine", "Graph", "open_engine"]


def open_engine(graph: Graph, backend: str, cache: Path, refit: nn.Module | None = None) -> Engine:
    """`cache` is a folder for whatever the backend has to build. Its library loads only now.

    `refit` runs in place of the graph's module, from which it differs only in its weights.
    """
    if backend == "torch":
        from engines.torch_engine import TorchEngine

        return TorchEngine(replace(graph, module=refit or graph.module))
    if backend == "onnxruntime":
        from engines.export import exported, refitted
        from engines.onnx_engine import OnnxEngine

        model = exported(graph, cache)
        return OnnxEngine(graph, refitted(model, graph.module, refit) if refit else model)
    raise ValueError(f"unknown backend: {backend}")
