"""How the two eyes' pictures become the output: panes, each a mix of both in linear light."""

from dataclasses import dataclass, replace

import numpy as np

from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Picture
from stereoview.scene.modes import INTERLEAVED, SIDE_BY_SIDE, hdmi_gap, output_size
from stereoview.scene.room import Room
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
class Channel:
    """The light for one output: the mixes of both pictures plus the lift, where the warp says."""

    mix: np.ndarray  # (2, 3, 3): each picture's matrix
    lift: np.ndarray
    warp: np.ndarray  # from a pane's (u, v, 1), top left first, to the pictures'

    @property
    def main(self) -> int:
        """The picture that it shows most of."""
        return int(self.mix.sum(axis=(1, 2)).argmax())


@dataclass(frozen=True, eq=False)
class Pane:
    """A pixel shows the second channel, if there is one, where `weights` . (x, y, 1) is odd."""

    rect: Rect
    channels: tuple[Channel, ...]
    weights: tuple[int, int, int] = (0, 0, 0)

    def copy_of(self, size: tuple[int, int]) -> int | None:
        """The picture of this size that the pane shows unchanged, if there is one."""
        channel, *others = self.channels
        plain = not others and self.rect[2:] == size and not channel.lift.any()
        unchanged = np.array_equal(channel.mix, _only(channel.main)) and np.array_equal(
            channel.warp, _ONE
        )
        return channel.main if plain and unchanged else None


@dataclass(frozen=True, eq=False)
class Frame:
    """All that is shown at one moment."""

    size: tuple[int, int]
    pictures: tuple[Picture, Picture]
    panes: list[Pane]

    def to_picture(self, x: float, y: float) -> tuple[int, float, float]:
        """The eye, and the place in its picture, that a place in the output shows."""
        pane = next((pane for pane in self.panes if pane.rect.holds(x, y)), self.panes[0])
        rect, channel = pane.rect, pane.channels[0]
        u, v, w = channel.warp @ (
            (x - rect.x) / max(rect.width, 1),
            (y - rect.y) / max(rect.height, 1),
            1,
        )
        width, height = self.pictures[0].size
        return channel.main, u / w * width, v / w * height


def _only(eye: int) -> np.ndarray:
    return np.array([_ZERO, _ONE] if eye else [_ONE, _ZERO])


def faded(size: tuple[int, int], share: float) -> Pane:
    """Part of the way from the first picture to the second."""
    mix = (1 - share) * _only(0) + share * _only(1)
    return Pane(Rect(0, 0, *size), (Channel(mix, np.zeros(3), _ONE),))


def _channels(output: Output, fade: float) -> list[Channel]:
    """What each eye's projector must show: balance, crosstalk, gain, then warp."""
    room = output.room or Room()
    dimming = np.minimum(1, [1 - output.balance, 1 + output.balance])
    sent = [dimming[eye] * _only(eye) for eye in (0, 1)][:: -1 if output.swap else 1]
    if output.mode == "mono":
        sent = [(1 - fade) * _only(0) + fade * _only(1)] * 2
    # An eye sees its own light plus `leak` of the other's. Raising black to `leak` leaves room to
    # subtract that.
    leak = np.array(room.crosstalk) * (output.mode not in ("mono", "anaglyph", "left", "right"))
    channels = []
    for eye, projector in enumerate((room.left, room.right)):
        scale = np.array(projector.gain) / (1 + leak) * (not output.blank)
        mix = scale[:, None] * (sent[eye] - leak[:, None] * sent[1 - eye])
        channels.append(Channel(mix, scale * leak, projector.to_picture()))
    return channels


def frame_of(
    pictures: tuple[Picture, Picture],
    output: Output,
    comparing: bool,
    offset: tuple[int, int] = (0, 0),
) -> Frame:
    """Lay out the left and right picture.

    `mono` has no channels to dim, so there `balance` fades from the first picture to the second.

    Parameters
    ----------
    offset : (x, y)
        Where the output lies on its monitor, in physical pixels. Interleaved modes follow it.
    """
    (width, height), mode = pictures[0].size, output.mode
    size, whole = output_size(mode, (width, height)), Rect(0, 0, width, height)
    eyes = _channels(output, 0 if pictures[0] is pictures[1] else abs(output.balance))
    first, second = eyes[:: -1 if output.room and output.room.right_first else 1]
    if mode == "anaglyph":
        passed, *filters = map(np.array, _GLASSES[output.glasses])
        if comparing:
            filters = [np.outer(passed, _LUMINANCE), np.outer(1 - passed, _LUMINANCE)]
        mixed = replace(first, mix=filters[0] @ eyes[0].mix + filters[1] @ eyes[1].mix)
        return Frame(size, pictures, [Pane(whole, (mixed,))])
    if mode in INTERLEAVED:
        weights = (*INTERLEAVED[mode], int(np.dot(INTERLEAVED[mode], offset)) % 2)
        return Frame(size, pictures, [Pane(whole, (first, second), weights)])
    if mode in ("mono", "left", "right"):
        shown = first if mode == "mono" else eyes[mode == "right"]
        return Frame(size, pictures, [Pane(whole, (shown,))])

    along = 0 if mode in (*SIDE_BY_SIDE, "sbs-half") else 1
    extent, step, squeeze = [width, height], [0, 0], np.eye(3)
    if mode.endswith("-half"):
        # Each pixel is the mean of two. An odd one left over stays out, and the last pixel black.
        squeeze[along, along] = 1 - extent[along] % 2 / extent[along]
        extent[along] //= 2
    step[along] = extent[along] + (hdmi_gap(height) if mode == "hdmi" else 0)
    ordered = (second, first) if mode == "cross" else (first, second)
    panes = [
        Pane(
            Rect(place * step[0], place * step[1], *extent),
            (replace(shown, warp=shown.warp @ squeeze),),
        )
        for place, shown in enumerate(ordered)
    ]
    return Frame(size, pictures, panes)
