"""How kernels are compiled, and where the machine code is kept."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, cast

import numba
import numpy as np

from app.arrays import Array
from app.pipeline.pocket.kernel_cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without Numba's reference counts (its "NRT"), which
# would cost an atomic operation each time that an array is passed on.
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    folder = cache_folder()
    usual = vars(numba.config)["CACHE_DIR"]
    vars(numba.config)["CACHE_DIR"] = str(folder)  # Numba reads it here, and not again
    try:
        return cast(Function, numba.njit(cache=folder is not None, **OPTIONS)(function))
    finally:
        vars(numba.config)["CACHE_DIR"] = usual


def inline(function: Function) -> Function:
    """Compile a function into each kernel that calls it."""
    wrappers: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(forceinline=True, **wrappers, **OPTIONS)(function))


def as_record(settings: Any, base: type | None = None) -> Array:
    """Nested dataclasses of numbers, as a structured array of one float32 record.

    A kernel reads that record by the dataclasses' own attribute names. With a `base` class, it
    has only the fields of that.
    """
    dtype, values = _describe(settings, base)
    return np.array([values], dtype)


def _describe(value: Any, base: Any = None) -> tuple[np.dtype[Any], Any]:
    if not is_dataclass(value):
        return np.dtype((np.float32, np.shape(value))), value
    parts = {field.name: _describe(getattr(value, field.name)) for field in fields(base or value)}
    dtype = np.dtype([(name, part[0]) for name, part in parts.items()], align=True)
    return dtype, tuple(part[1] for part in parts.values())
