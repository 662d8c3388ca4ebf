"""The cameras through which others follow a headset's wearer."""

import math
from dataclasses import dataclass

import numpy as np

from stereoview.scene.easing import shortest_turn
from stereoview.scene.poses import (
    Sight,
    ahead_of,
    heading_of,
    looking,
    pitch_of,
    place_of,
    placed,
)

EYES_APART = 0.063
_LAG = 0.45  # seconds in which the camera makes up most of the way
_SLACK_METRES, _SLACK_DEGREES = 0.03, 3.0  # a head moves this far before the camera does
_STEEPEST = 80.0
_FRAMED = (
    35,
    65,
)  # degrees from the gaze: the subject is framed within one, and left beyond the other
_DRAWN_BACK = 0.2  # metres


@dataclass(frozen=True, eq=False)
class Steadied:
    """A camera that trails a head: it never rolls, and passes over tremor and glances."""

    place: np.ndarray
    heading: float
    pitch: float

    @classmethod
    def at(cls, head: np.ndarray) -> "Steadied":
        return cls(place_of(head), heading_of(head), pitch_of(head))

    @property
    def pose(self) -> np.ndarray:
        return looking(self.place, self.heading, self.pitch)

    def towards(self, head: np.ndarray, seconds: float) -> "Steadied":
        """Itself, if it need not move."""
        pitch = min(max(pitch_of(head), -_STEEPEST), _STEEPEST)
        turns = np.array([shortest_turn(heading_of(head) - self.heading), pitch - self.pitch])
        step, turn = (
            _beyond(place_of(head) - self.place, _SLACK_METRES),
            _beyond(turns, _SLACK_DEGREES),
        )
        if not (step.any() or turn.any()):
            return self
        share = -math.expm1(-seconds / _LAG)
        return Steadied(
            self.place + share * step, self.heading + share * turn[0], self.pitch + share * turn[1]
        )


def framing(head: np.ndarray, subject: np.ndarray, radius: float) -> np.ndarray:
    """A head's pose, drawn back and turned towards a ball that it nearly faces from outside.

    Eyes make up the rest of the way to what they look at, and a camera has to.
    """
    way = subject - place_of(head)
    distance = float(np.linalg.norm(way)) + 1e-9
    aside = math.degrees(math.acos(min(max(ahead_of(head) @ way / distance, -1), 1)))
    share = np.interp(aside, _FRAMED, (1, 0)) * np.interp(distance / radius, (1, 1.4), (0, 1))
    place = place_of(head) - share * _DRAWN_BACK * way / distance
    x, y, z = way
    turn = shortest_turn(math.degrees(math.atan2(-x, y)) - heading_of(head))
    rise = math.degrees(math.atan2(z, math.hypot(x, y))) - pitch_of(head)
    return looking(place, heading_of(head) + share * turn / 2, pitch_of(head) + share * rise)


def _beyond(way: np.ndarray, slack: float) -> np.ndarray:
    """Nothing once it is all but made up, so that the camera comes to rest."""
    length = float(np.linalg.norm(way))
    return way * (1 - slack / length) if length > 1.05 * slack else 0 * way


def sights_from(
    head: np.ndarray,
    size: tuple[int, int],
    half_height: float,
    apart: float,
    focus: float = math.inf,
    middle: float = 0.5,
) -> tuple[Sight, Sight]:
    """Two parallel cameras, whose pictures agree at the distance `focus`.

    `half_height` is the tangent of half their field of view. What lies straight ahead is `middle`
    of the way across the picture.
    """
    width = 2 * half_height * size[0] / size[1]
    start, end = -middle * width, (1 - middle) * width
    left, right = (
        Sight(
            placed((aside, 0, 0)) @ head,
            (start - aside / focus, end - aside / focus, -half_height, half_height),
            size,
        )
        for aside in (-apart / 2, apart / 2)
    )
    return left, right
