"""How values and angles move from one to another."""

from typing import Any


def smooth_step(share: Any) -> Any:
    """From 0 to 1 as `share` is, but at rest at both ends."""
    return share * share * (3 - 2 * share)


def shortest_turn(degrees: Any) -> Any:
    """The same angle, from -180 to 180."""
    return (degrees + 180) % 360 - 180
