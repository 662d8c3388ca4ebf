"""Where a face lies in a picture, and the cascade's vote on it."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from stereoview.analysis.faces.cascade import WINDOW, hits_in_each
from stereoview.errors import DataError

_WORTH_REPEATING = 8  # votes
_SLACK = 4  # pixels that the window moves each way in a poll
_SIZES = 1.1 ** np.arange(-2, 3)
_TILTS = np.radians([-24, -12, 0, 12, 24])


class Pose(NamedTuple):
    x: float  # of the centre, in pixels from the picture's left edge
    y: float
    side: float
    tilt: float = 0.0  # radians, clockwise

    def moved(self, right: float, down: float, scale: float = 1, turn: float = 0) -> "Pose":
        """Shifted along the face's own axes, by shares of its side."""
        shift = self.side * complex(right, down) * np.exp(1j * self.tilt)
        return Pose(self.x + shift.real, self.y + shift.imag, self.side * scale, self.tilt + turn)


def as_picture(image: np.ndarray) -> Image.Image:
    image = np.asarray(image)
    if (
        image.dtype != np.uint8
        or image.ndim < 2
        or image.shape[2:] not in ((), (3,))
        or not image.size
    ):
        raise DataError(
            f"A picture cannot be {image.dtype} of shape {image.shape}. "
            "Give uint8 of shape (height, width, 3) or (height, width)."
        )
    return Image.fromarray(image)


def greys(faces: np.ndarray) -> np.ndarray:
    """A stack of RGB or grey faces, as grey float32."""
    faces = np.asarray(faces, np.float32)
    return faces @ np.array([0.299, 0.587, 0.114], np.float32) if faces.ndim == 4 else faces


def cut(picture: Image.Image, pose: Pose, size: int) -> Image.Image:
    """The square at a pose, upright, `size` pixels wide. The picture's edge extends outwards."""
    reach = pose.side * (abs(np.cos(pose.tilt)) + abs(np.sin(pose.tilt))) / 2 + 2
    centre = np.array([pose.x, pose.y])
    low = np.clip(np.floor(centre - reach), 0, np.subtract(picture.size, 1)).astype(int)
    high = np.clip(np.ceil(centre + reach), low + 1, picture.size).astype(int)
    # Reduce first: turning alone would skip pixels.
    small = np.maximum(np.round((high - low) * min(size / pose.side, 1)), 1).astype(int)
    part = np.asarray(picture.crop((*low, *high)).resize(tuple(small), Image.Resampling.BICUBIC))
    edge = ((size, size), (size, size), (0, 0))[: part.ndim]
    zoom = small / (high - low)
    cos, sin = np.cos(pose.tilt), np.sin(pose.tilt)
    turn = zoom[:, None] * np.array([[cos, -sin], [sin, cos]]) * pose.side / size
    origin = (centre - low) * zoom + size - turn.sum(axis=1) * size / 2
    return Image.fromarray(np.pad(part, edge, "edge")).transform(
        (size, size),
        Image.Transform.AFFINE,
        np.column_stack([turn, origin]).ravel().tolist(),
        Image.Resampling.BICUBIC,
    )


def polled(grey: Image.Image, near: Pose) -> tuple[int, Pose]:
    """How many windows around a pose, or their mirror images, hold a face; and their mean pose.

    The poll moves to that mean, and is taken again while it gains votes.
    """
    votes, pose = _poll(grey, near)
    for _ in range(2 if votes >= _WORTH_REPEATING else 0):
        before, (votes, pose) = votes, _poll(grey, pose)
        if votes < 1.2 * before:
            break
    return votes, pose


def _poll(grey: Image.Image, near: Pose) -> tuple[int, Pose]:
    size = WINDOW + 2 * _SLACK
    wide = size / WINDOW * _SIZES[-1]
    patches = []
    for tilt in _TILTS:
        around = cut(grey, near.moved(0, 0, wide, tilt), 2 * size)
        for inset in (size * (1 - _SIZES / _SIZES[-1])).tolist():
            box = inset, inset, 2 * size - inset, 2 * size - inset
            patches.append(around.resize((size, size), Image.Resampling.BILINEAR, box).tobytes())
    stack = np.frombuffer(b"".join(patches), np.uint8).reshape(-1, size, size)
    # In one call, which leaves other threads more of the interpreter.
    patch, centres = hits_in_each(np.concatenate([stack, stack[..., ::-1]]))
    if not len(patch):
        return 0, near
    mirrored, turn, step = np.unravel_index(patch, (2, len(_TILTS), len(_SIZES)))
    (x, y), tilts, scales = (centres - size / 2).T, _TILTS[turn], _SIZES[step]
    shifts = (np.where(mirrored, -x, x) + 1j * y) * np.exp(1j * tilts) * scales / WINDOW
    return len(patch), near.moved(*np.mean([shifts.real, shifts.imag, scales, tilts], axis=1))
