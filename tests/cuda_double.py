"""Stands in for CUDA's streams, events and graphs, over CPU tensors, and records their use."""

from contextlib import contextmanager, nullcontext

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

READS_A_VALUE = {"item", "_local_scalar_dense", "is_nonzero", "nonzero", "equal"}


class Operations(TorchDispatchMode):
    def __init__(self, note):
        super().__init__()
        self.note = note

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        self.note(function, args, kwargs or {}, result)
        return result


class Cuda:
    def __init__(self, monkeypatch):
        cuda = self
        self.log, self.streams, self.capture, self.free = [], [], None, 10**10

        class Stream:
            def __init__(self, device=None):
                self.cuda_stream = len(cuda.streams)  # 0 is the default stream
                cuda.streams.append(self)

            def wait_stream(self, other):
                pass

            def synchronize(self):
                cuda.synchronise()

        class Event:
            def __init__(self, blocking=False):
                self.stream = None

            def record(self, stream):
                self.stream = stream

            def synchronize(self):
                assert self.stream is cuda.current
                cuda.synchronise()

        class CUDAGraph(list):
            def replay(self):
                cuda.log.append("replay")
                assert cuda.current is self.stream
                for work in self:
                    work()

        self.current = Stream()
        doubles = {"Stream": Stream, "Event": Event, "CUDAGraph": CUDAGraph, "graph": self.graph}
        doubles |= {
            "stream": self.on,
            "device": nullcontext,
            "current_stream": lambda _: self.current,
        }
        doubles |= {"synchronize": self.synchronise, "mem_get_info": lambda _: (self.free, 10**10)}
        for name, double in doubles.items():
            monkeypatch.setattr(torch.cuda, name, double)
        monkeypatch.setattr(
            torch.Tensor, "pin_memory", lambda x: self.log.append(x.dtype) or x.clone()
        )

    def synchronise(self, device=None):
        assert self.capture is None, "a wait cannot be captured"
        self.log.append("wait")

    @contextmanager
    def on(self, stream):
        before, self.current = self.current, stream
        try:
            yield
        finally:
            self.current = before

    @contextmanager
    def graph(self, graph, stream, capture_error_mode="global"):
        """A replay repeats each operation on the very same memory, and no Python between them."""
        assert stream.cuda_stream != 0
        assert capture_error_mode == "thread_local"

        def note(function, args, kwargs, result):
            assert function.__name__.split(".")[0] not in {
                *READS_A_VALUE,
                "lift_fresh",
            }  # an upload

            def again():
                for old, new in zip(
                    *map(tree_leaves, (result, function(*args, **kwargs))), strict=True
                ):
                    if isinstance(old, torch.Tensor) and old.data_ptr() != new.data_ptr():
                        old.copy_(new)

            graph.append(again)

        self.log.append("capture")
        graph.stream, self.capture = stream, graph
        try:
            with self.on(stream), Operations(note):
                yield
        finally:
            self.capture = None

    @contextmanager
    def watching(self):
        """Gives the set of streams that tensor work goes to. Reading a value counts as a wait."""
        used = set()

        def note(function, *_):
            used.add(self.current.cuda_stream)
            if function.__name__.split(".")[0] in READS_A_VALUE:
                self.synchronise()

        self.log.clear()
        with Operations(note):
            yield used
