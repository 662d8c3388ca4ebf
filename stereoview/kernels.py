"""Compiled kernels, and the one thread pool that runs them.

Kernels are serial and release the interpreter lock. numba's own `parallel=True` aborts when two
threads call it under the work-queue layer, which macOS gets.
"""

import os
import re
import sys
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., object])

CORES: int = numba.config.NUMBA_NUM_THREADS


class _Pool(ThreadPoolExecutor):
    """What the main thread asks for has threads of its own: no frame queues behind a simulation."""

    def __init__(self) -> None:
        super().__init__(CORES, "stereoview")
        self._for_main = ThreadPoolExecutor(CORES, "stereoview-main")

    def submit(self, *work, **keywords):  # type: ignore[no-untyped-def]
        is_main = threading.current_thread() is threading.main_thread()
        return (self._for_main if is_main else super()).submit(*work, **keywords)


pool = _Pool()


def _replace_pool() -> None:
    # A forked child inherits the pool's books but none of its threads, and would wait forever.
    _Pool.__init__(pool)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_replace_pool)


class _Cache(FunctionCache):
    """What `cache=True` gives, except that a full disk does not stop the work."""

    def save_overload(self, *overload: Any) -> None:
        with suppress(OSError):
            super().save_overload(*overload)


def kernel(function: Function) -> Function:
    """Compile a function on first use, and keep the result on disk."""
    # numba notices a change only in the function's own file, but builds in what that imports.
    stamp = sum(zlib.crc32(_source(name)) for name in _with_imports(function.__module__))
    function.__qualname__ += f"_{stamp:x}"
    compiled: Any = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # no folder can be written to
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


@cache
def _source(module: str) -> bytes:
    return Path(sys.modules[module].__file__ or "").read_bytes()


@cache
def _with_imports(module: str) -> frozenset[str]:
    imported = re.findall(rb"^from (stereoview\.\S+) import", _source(module), re.MULTILINE)
    return frozenset([module]).union(*(_with_imports(name.decode()) for name in imported))
