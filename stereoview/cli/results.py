"""Results on standard output, as text or JSON, and progress on standard error."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from cyclopts import Parameter
from rich.console import Console

if TYPE_CHECKING:
    from rich.progress import Task

AsJson = Annotated[bool, Parameter(name="--json", negative=(), help="Print JSON.")]

_FIRST_LINE_SECONDS, _LONGEST_SILENCE = 5.0, 60.0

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
    """Yield a function that takes the share done. A terminal gets a bar, and a log some lines."""
    from rich.progress import Progress, TimeElapsedColumn

    bar = Progress(
        *Progress.get_default_columns()[:3],
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_interactive,
    )
    task = bar.add_task(doing, total=None)
    with bar if console.is_interactive else _lines_about(bar.tasks[0]):
        yield lambda share: bar.update(task, total=1, completed=share)


@contextmanager
def _lines_about(task: "Task") -> Iterator[None]:
    def tell() -> None:
        pause = _FIRST_LINE_SECONDS
        while not done.wait(pause):
            share = f" {task.percentage:.0f}%," if task.total else ""
            print(f"{task.description}:{share} {task.elapsed:.0f} s so far", file=sys.stderr)
            pause = min(2 * pause, _LONGEST_SILENCE)

    done = threading.Event()
    threading.Thread(target=tell, daemon=True).start()
    try:
        yield
    finally:
        done.set()
