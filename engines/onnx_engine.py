"""ONNX Runtime on the CPU, reading and writing the graph's buffers by address."""

from pathlib import Path

import onnxruntime
import torch

from engines.contract import Engine, Graph


class OnnxEngine(Engine):
    def __init__(self, graph: Graph, model: bytes | Path) -> None:
        super().__init__(graph)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = torch.get_num_threads()
        # Threads that spin between frames would take the cores from capture and encoding.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        for name, axes in graph.free_axes.items():
            for axis in axes:  # known sizes let it fold away the shape arithmetic
                size = graph.inputs[name].shape[axis]
                options.add_free_dimension_override_by_name(f"{name}_{axis}", size)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

        self._binding = self._session.io_binding()
        sides = (
            (self._binding.bind_input, graph.arguments),
            (self._binding.bind_output, graph.results),
        )
        for bind, tensors in sides:
            for name, tensor in tensors.items():
                if not tensor.is_contiguous():
                    raise ValueError(f"{name} must be contiguous")
                bind(name, "cpu", 0, tensor.numpy().dtype, tuple(tensor.shape), tensor.data_ptr())

    def _run(self) -> None:
        self._session.run_with_iobinding(self._binding)
