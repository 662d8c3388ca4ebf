"""How the two eyes' pictures become the output: panes, each a mix of both in linear light."""

from dataclasses import dataclass

import numpy as np

from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Picture
from stereoview.scene.settings import Output

_ONE, _ZERO = np.eye(3), np.zeros((3, 3))
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
# Per pair of glasses: the channels that the left filter passes, then Dubois' least-squares
# matrices for the left and the right picture.
_GLASSES = {
    "red-cyan": (
        (1, 0, 0),
        [[0.437, 0.449, 0.164], [-0.062, -0.062, -0.024], [-0.048, -0.050, -0.017]],
        [[-0.011, -0.032, -0.007], [0.377, 0.761, 0.009], [-0.026, -0.093, 1.234]],
    ),
    "green-magenta": (
        (0, 1, 0),
        [[-0.062, -0.158, -0.039], [0.284, 0.668, 0.143], [-0.015, -0.027, 0.021]],
        [[0.529, 0.705, 0.024], [-0.016, -0.015, -0.065], [0.009, 0.075, 0.937]],
    ),
    "amber-blue": (
        (1, 1, 0),
        [[1.062, -0.205, 0.299], [-0.026, 0.908, 0.068], [-0.038, -0.173, 0.022]],
        [[-0.016, -0.123, -0.017], [0.006, 0.062, -0.017], [0.094, 0.185, 0.911]],
    ),
}


@dataclass(frozen=True, eq=False)
class Pane:
    rect: Rect
    mix: np.ndarray  # (2, 3, 3): each picture's matrix

    @property
    def copy_of(self) -> int | None:
        """The picture that this pane shows unchanged, if there is one."""
        unchanged = (np.array_equal(self.mix, _only(eye)) for eye in (0, 1))
        return next((eye for eye, same in enumerate(unchanged) if same), None)


@dataclass(frozen=True, eq=False)
class Frame:
    """All that is shown at one moment."""

    size: tuple[int, int]
    pictures: tuple[Picture, Picture]
    panes: list[Pane]

    def to_picture(self, x: float, y: float) -> tuple[float, float]:
        """The place in either eye's picture that an output pixel shows."""
        rect = next((pane.rect for pane in self.panes if pane.rect.holds(x, y)), self.panes[0].rect)
        return x - rect.x, y - rect.y


def _only(eye: int) -> np.ndarray:
    return np.array([_ZERO, _ONE] if eye else [_ONE, _ZERO])


def pictures_across(mode: str) -> int:
    return 2 if mode in ("sbs", "dual") else 1


def frame_of(pictures: tuple[Picture, Picture], output: Output, comparing: bool) -> Frame:
    """Lay out the left and right picture.

    `mono` has no channels to dim, so there `balance` fades from the first picture to the second.
    """
    width, height = pictures[0].size
    gains = np.minimum(1, [1 - output.balance, 1 + output.balance])
    channels = [gains[eye] * _only(eye) for eye in (0, 1)][:: -1 if output.swap else 1]
    if output.mode == "mono":
        fade = 0 if pictures[0] is pictures[1] else abs(output.balance)
        mixes = [(1 - fade) * _only(0) + fade * _only(1)]
    elif output.mode == "anaglyph":
        passed, *filters = map(np.array, _GLASSES[output.glasses])
        if comparing:
            filters = [np.outer(passed, _LUMINANCE), np.outer(1 - passed, _LUMINANCE)]
        mixes = [filters[0] @ channels[0] + filters[1] @ channels[1]]
    else:
        mixes = channels
    panes = [Pane(Rect(place * width, 0, width, height), mix) for place, mix in enumerate(mixes)]
    return Frame((width * len(panes), height), pictures, panes)
