"""How far apart the two cameras stand, so that any zoom or cut is comfortable in the room."""

import math

from stereoview.scene.room import Room

_ADULT_EYES = 0.063  # metres
_CHILD_EYES = 0.050
_LARGE_WALL = Room(screen_width=4, nearest_seat=3)


def parallax_at_infinity(
    room: Room | None, focus: float, near: float, far: float, depth: float = 1
) -> float:
    """The cameras' separation, as the parallax of a far point in shares of the picture's width.

    A point at distance z then has this times (1 - focus / z). At `depth` 1 all that lies from
    `near` to `far` stays within one degree of the screen, and even a child's eyes do not diverge.
    No `depth` makes an adult's diverge.

    Without a room the limits are a large wall's, which are safe on any smaller screen.

    Examples
    --------
    >>> round(1920 * parallax_at_infinity(Room(screen_width=0.53, nearest_seat=0.65), 3, 2, 4), 1)
    82.2
    """
    screen = room or _LARGE_WALL
    one_degree = 2 * screen.nearest_seat * math.tan(math.radians(0.5))
    ahead, behind = focus / near - 1, 1 - focus / far
    limits = [
        one_degree / ahead if ahead > 0 else math.inf,
        min(one_degree, _CHILD_EYES) / behind if behind > 0 else math.inf,
        # On an unknown screen the eyes' own spacing means nothing, so this only keeps it finite.
        _ADULT_EYES if room else 4 * _ADULT_EYES,
    ]
    diverging = _ADULT_EYES / behind if behind > 0 else math.inf
    return min(depth * min(limits), diverging) / screen.screen_width
