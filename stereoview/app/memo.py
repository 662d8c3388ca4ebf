"""Keep the latest result of each kind of work."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    """One result per slot, made again when its inputs change. Memory stays bounded."""

    def __init__(self) -> None:
        self._slots: dict[Hashable, tuple[object, Any]] = {}

    def get(self, slot: Hashable, inputs: object, make: Callable[[], Result]) -> Result:
        if slot not in self._slots or self._slots[slot][0] != inputs:
            self._slots.pop(slot, None)  # freed first, since two large ones may not fit
            self._slots[slot] = inputs, make()
        return self._slots[slot][1]
