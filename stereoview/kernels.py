"""Compiled kernels, and the one thread pool that runs them.

Kernels are serial and release the interpreter lock. numba's own `parallel=True` aborts when two
threads call it under the work-queue layer, which macOS gets.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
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
    return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))
