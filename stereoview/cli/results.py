"""Results on standard output, as text or JSON, and progress on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec
from cyclopts import Parameter
from rich.console import Console

AsJson = Annotated[bool, Parameter(name="--json", negative=(), help="Print JSON.")]

console = Console(stderr=True)


def print_json(results: Any) -> None:
    """A table becomes a list of its rows, a date ISO 8601, and NaN null."""

    def plain(value: Any) -> Any:
        if hasattr(value, "columns"):
            return value.to_dict("records")
        if hasattr(value, "isoformat"):
            return value.isoformat() if value == value else None
        return value.tolist()

    encoded = msgspec.json.encode(results, enc_hook=plain)
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(encoded) + b"\n")


def print_table(table: Any) -> None:
    """A pandas table in aligned columns, to four significant figures."""
    from stereoview.data.quantity import number_text

    print(table.to_string(index=False, na_rep="-", float_format=number_text))


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share done. The bar shows only on a terminal."""
    from rich.progress import Progress

    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda share: bar.update(task, total=1, completed=share)
