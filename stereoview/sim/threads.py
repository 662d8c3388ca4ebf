"""Share out work that reads frames, except where it must stay on the calling thread.

Whoever reads a lazy simulation may hold the NetCDF lock, as a writer does. Another thread that
then read an observation would wait for that lock for ever.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from stereoview.kernels import pool

Result = TypeVar("Result")

_stays = ContextVar("stays", default=False)


@contextmanager
def on_this_thread() -> Iterator[None]:
    token = _stays.set(True)
    try:
        yield
    finally:
        _stays.reset(token)


def each(function: Callable[..., Result], *arguments: Iterable[Any]) -> list[Result]:
    return list(map(function, *arguments) if _stays.get() else pool.map(function, *arguments))
