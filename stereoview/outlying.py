"""The options of the search for outliers, which Python, the command and the viewer share."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from stereoview.options import listed, option

MOST_NEIGHBOURS = 200


def column_names(value: Any) -> tuple[str, ...]:
    if not (names := listed(value)):
        raise ValueError("expected the names of columns, as in depth,salinity")
    return names


@dataclass(frozen=True)
class Outlying:
    n: Annotated[int, Meta(ge=1)] = option(20, "How many outliers to find.")
    space_share: Annotated[float, Meta(ge=0, le=1)] = option(
        0.5, "The balance of space and time: 1 judges by place alone, and 0 by time alone."
    )
    neighbours: Annotated[int, Meta(ge=1, le=MOST_NEIGHBOURS)] | None = option(
        None,
        "The neighbours that each row is measured against: 5, or 10 with the paper's weights. "
        "Raise it to find strange groups.",
    )
    weights: Literal["joint", "paper"] = option(
        "joint",
        "The paper adds distances in space to distances in time. Joint also finds a usual place "
        "at a time that is unusual there.",
    )
    columns: tuple[str, ...] | None = option(
        None, "Judge by these columns, in place of space and time; or by `all`.", column_names
    )
    by: tuple[str, ...] | None = option(
        None,
        "Rows equal in these columns cannot be told apart: an outlier is certain only if all "
        "such rows are outliers.",
        column_names,
    )
    bins: Annotated[int, Meta(ge=1, le=1_000_000)] | None = option(
        None, "Cut each of those columns' numbers or dates into this many equal ranges first."
    )
    possible: bool = option(False, "Also give the possible outliers beyond the first `n`.")
