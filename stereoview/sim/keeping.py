"""Keep the results of slow methods, within a limit on memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])

_MOST_BYTES = 250_000_000
_LEAST_BYTES = 1000  # counted for every result, so that small ones are bounded too


class Store:
    """Results by key. The least recently used go first, and none travels to another process."""

    def __init__(self, most_bytes: int = _MOST_BYTES) -> None:
        self._most_bytes = most_bytes
        self._results: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._making: dict[Hashable, threading.Lock] = {}
        self._bytes, self._lock = 0, threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Store, (self._most_bytes,)

    def get(self, key: Hashable, make: Callable[[], Any]) -> Any:
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
                return self._results[key][0]
            making = self._making.setdefault(key, threading.Lock())
        with making:  # a second thread waits for the first one's result
            with self._lock:
                if key in self._results:
                    return self._results[key][0]
            result = make()
            with self._lock:
                self._making.pop(key, None)
                if key not in self._results:
                    self._results[key] = result, _bytes_of(result) + _LEAST_BYTES
                    self._bytes += self._results[key][1]
                while self._bytes > self._most_bytes and len(self._results) > 1:
                    self._bytes -= self._results.popitem(last=False)[1][1]
            return result


def kept(method: Method) -> Method:
    """Keep a method's results in its object's `store`."""

    @wraps(method)
    def remembering(self: Any, *arguments: Hashable) -> Any:
        return self.store.get((method.__qualname__, *arguments), lambda: method(self, *arguments))

    return cast(Method, remembering)


def _bytes_of(result: Any) -> int:
    if hasattr(result, "nbytes"):
        return int(result.nbytes)
    parts = result if isinstance(result, tuple | list) else getattr(result, "__dict__", {}).values()
    return sum(map(_bytes_of, parts))
