"""Run independent pieces of work on this machine's cores, or on a dask.distributed cluster."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from stereoview.errors import SettingError
from stereoview.extras import optional

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[float], object] | None

_MOST_THREADS = 8  # each holds a piece in memory
_CONNECT_SECONDS = 10


def spread(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    scheduler: str | None = None,
    progress: Progress = None,
    light: bool = False,
) -> Iterator[Result]:
    """`function` of each item, in order. Only a few results wait in memory at a time.

    With a `scheduler` address, the function is sent to each of the cluster's workers once.
    `light` work holds little memory: it gets every core, and runs further past a slow item.
    """
    items, waiting = list(items), deque[Any]()
    pool = _cluster(function, scheduler) if scheduler else _threads(function, light)
    with pool as (submit, width):
        try:
            for done in range(len(items)):
                waiting.extend(map(submit, items[done + len(waiting) : done + width + 1]))
                yield waiting.popleft().result()
                if progress:
                    progress((done + 1) / len(items))
        finally:
            for job in waiting:
                job.cancel()


@contextmanager
def _threads(function: Callable[..., Any], light: bool) -> Iterator[tuple[Callable[..., Any], int]]:
    # Threads of its own, since work that waits on a shared pool from inside it would deadlock.
    cores = os.cpu_count() or 1
    count = cores if light else min(cores, _MOST_THREADS)
    pool = ThreadPoolExecutor(count, "stereoview-worker")
    try:
        yield partial(pool.submit, function), 8 * count if light else count
    finally:
        pool.shutdown(wait=not isinstance(sys.exception(), KeyboardInterrupt))


@contextmanager
def _cluster(
    function: Callable[..., Any], address: str
) -> Iterator[tuple[Callable[..., Any], int]]:
    distributed = optional("distributed", "distributed", "A cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingError(
            f"No dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise SettingError(f"The cluster has no workers. Start some: dask worker {address}")
        (sent,) = client.scatter([partial(function)], broadcast=True, hash=False)
        yield partial(client.submit, _call, sent, pure=False), 2 * threads


def _call(function: Callable[[Item], Result], item: Item) -> Result:
    return function(item)
