"""Keep xarray from loading dask's arrays and pint, only to ask whether an array is one of theirs.

They take a third of a second, and no array can be theirs until something else has loaded them.
"""

import sys
from typing import Any

_MODULES = {"dask": "dask.array", "pint": "pint"}


class _Deferred:
    """Stands in xarray's table of array libraries, until the library is really needed."""

    def __init__(self, library: str, lookup: Any) -> None:
        self._library, self._lookup = library, lookup

    def __getattr__(self, name: str) -> Any:
        if name == "type" and _MODULES[self._library] not in sys.modules:
            return ()
        table = self._lookup._cached_duck_array_modules
        table[self._library] = real = self._lookup.DuckArrayModule(self._library)
        return getattr(real, name)


def defer_array_libraries() -> None:
    """The table is private to xarray, so a release without it is left as it is."""
    lookup: Any = sys.modules.get("xarray.namedarray.pycompat")
    if hasattr(lookup, "_cached_duck_array_modules") and hasattr(lookup, "DuckArrayModule"):
        for library in _MODULES:
            lookup._cached_duck_array_modules.setdefault(library, _Deferred(library, lookup))
