"""The room around the scene: a floor and horizon that never move, the table, and the hands."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from stereoview.app.page import Page, ring
from stereoview.scene import colours
from stereoview.scene.camera import Rect, pixel_view
from stereoview.scene.drawables import Dots, Drawable, Layer, Patch, Picture, Signs
from stereoview.scene.poses import carry
from stereoview.scene.table import AHEAD, BLADE, RADIUS, Table

FLOOR, TOP = (44, 52, 68, 255), (30, 36, 48, 255)
HORIZON = 200.0  # metres away
_BEAM = (120, 220, 190, 220)
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_CIRCLE = ring(np.zeros(2), 96) / 96


def _loop(points: np.ndarray) -> np.ndarray:
    return np.stack([points, np.roll(points, 1, axis=0)], axis=1)


def _raised(segments: np.ndarray, height: float) -> np.ndarray:
    return np.insert(segments, 2, height, axis=-1)


@cache
def _floor_lines() -> np.ndarray:
    """Rings and spokes about the table's first place."""
    spokes = _CIRCLE[::8, :1] * np.array([[1], [16]])
    rings = [radius * _CIRCLE for radius in (1, 2, 4, 8, 16, HORIZON)]
    return _raised(np.concatenate([*rings, spokes]) + np.array([0, AHEAD]), 0)


def floor(page: Page) -> Drawable:
    return page.lines(_floor_lines(), FLOOR, 1.5)


@cache
def _disc() -> Picture:
    size = 512, 512
    away = np.hypot(*np.indices(size) - 255.5)
    image = np.full((*size, 4), TOP, np.uint8)
    image[..., 3] = 255 * np.clip(256 - away, 0, 1)
    whole = Patch(Rect(0, 0, *size), image)
    return Picture(size, colours.CLEAR, [Layer(pixel_view(size), [whole])])


def table_under(table: Table, head: np.ndarray, page: Page) -> list[Drawable]:
    """From below, only its legs and rim, so that it hides nothing."""
    radius, foot = RADIUS * table.zoom, table.foot
    legs = [[(*foot[:2] + 0.5 * radius * way, z) for z in (0, foot[2])] for way in _SQUARE]
    frame = np.array([np.add(foot, (-radius, radius, 0)), (2 * radius, 0, 0), (0, -2 * radius, 0)])
    top = Signs("table", _disc(), np.array([(0, 0, *_disc().size)]), frame[None])
    rim = page.lines(foot + _raised(radius * _CIRCLE, 0), colours.RULE, 3)
    return [page.lines(legs, colours.RULE, 3), *[top] * bool(head[2] > foot[2]), rim]


def hands(poses: Sequence[np.ndarray], page: Page) -> list[Drawable]:
    """A slim pyramid for each, with its tip where the hand points."""
    base, tip = _raised(0.014 * _SQUARE, 0.07), np.array([0, 0, -0.02])
    edges = np.concatenate([_loop(base), [(corner, tip) for corner in base]])
    segments = np.reshape([carry(edges, pose) for pose in poses], (-1, 2, 3))
    return [page.lines(segments, colours.INK, 2)]


def blade(pose: np.ndarray, page: Page) -> Drawable:
    rim = _raised(0.16 * _SQUARE, -BLADE)
    return page.lines(
        carry(np.concatenate([_loop(rim), [[(0, 0, 0), (0, 0, -BLADE)]]]), pose), _BEAM, 3
    )


def beam(start: np.ndarray, end: np.ndarray, page: Page) -> Drawable:
    return page.lines([(start, end)], _BEAM, 2.5)


def spot(place: np.ndarray, page: Page) -> Drawable:
    return Dots(place[None], _BEAM, max(14 * page.unit, 4))
