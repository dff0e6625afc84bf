"""The reference backend: the module itself."""

from torch import Tensor

from engines.contract import Engine


class TorchEngine(Engine):
    def _run(self) -> None:
        returned = self.graph.module(*self.graph.arguments.values())
        values = (returned,) if isinstance(returned, Tensor) else returned
        for buffer, value in zip(self.graph.results.values(), values, strict=True):
            if value is not buffer:
                buffer.copy_(value)
