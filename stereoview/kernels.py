"""Compiled kernels, and the one thread pool that runs them.

Kernels are serial and release the interpreter lock. numba's own `parallel=True` aborts when two
threads call it under the work-queue layer, which macOS gets.
"""

import os
import re
import sys
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

CORES: int = numba.config.NUMBA_NUM_THREADS
pool = ThreadPoolExecutor(CORES, thread_name_prefix="stereoview")


def _replace_pool() -> None:
    # A forked child inherits the pool's books but none of its threads, and would wait forever.
    ThreadPoolExecutor.__init__(pool, CORES, "stereoview")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_replace_pool)


def kernel(function: Function) -> Function:
    """Compile a function on first use, and keep the result on disk."""
    # numba notices a change only in the function's own file, but builds in what that imports.
    stamp = sum(zlib.crc32(_source(name)) for name in _with_imports(function.__module__))
    function.__qualname__ += f"_{stamp:x}"
    return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))


@cache
def _source(module: str) -> bytes:
    return Path(sys.modules[module].__file__ or "").read_bytes()


@cache
def _with_imports(module: str) -> frozenset[str]:
    imported = re.findall(rb"^from (stereoview\.\S+) import", _source(module), re.MULTILINE)
    return frozenset([module]).union(*(_with_imports(name.decode()) for name in imported))
