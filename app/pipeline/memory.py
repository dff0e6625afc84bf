"""Returns what a model held to the system, for whatever else the user is running."""

import ctypes
import gc
import sys
from contextlib import suppress


def give_back_memory() -> None:
    gc.collect()
    if cuda := sys.modules.get("torch.cuda"):
        with suppress(RuntimeError):  # after a CUDA fault, every call to CUDA fails
            cuda.empty_cache()
    if sys.platform == "linux":  # where each thread's heap keeps its peak
        with suppress(AttributeError):  # musl has no such call
            ctypes.CDLL(None).malloc_trim(0)
