"""The map: a dot for each picture that has a place, and some of the pictures tied to theirs."""

from functools import lru_cache

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from stereoview.app.exhibits.photos.board import FAINT, Board
from stereoview.app.page import outline_of, ring
from stereoview.data.coast import Box, coastline, land_share
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Patch
from stereoview.scene.ticks import degree_ticks

_LEAST_SPAN = 0.004  # degrees
_PICTURES = 10, 24  # the fewest and the most
_LOCAL = 15  # a map of fewer degrees than this gets a wider one in its corner


def unwrapped(lon: np.ndarray) -> np.ndarray:
    """Longitudes in one run, which leaves out the widest gap between them.

    Examples
    --------
    >>> unwrapped(np.array([179.0, -179.0])).tolist()
    [179.0, 181.0]
    """
    ordered = np.sort(lon)
    west = ordered[np.diff(ordered, prepend=ordered[-1] - 360).argmax()]
    return np.where(lon < west, lon + 360, lon)


def _fitted(places: np.ndarray, room: Rect, least: float) -> tuple[Box, Rect]:
    """A box around the places, true to shape in its middle; and the part of the room it fills."""
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    stretch = np.array([max(np.cos(np.radians(middle[1])), 0.2), 1])
    size = np.maximum(room[2:], 1)
    scale = (size / np.maximum(1.35 * np.ptp(places, axis=0) * stretch, least)).min()
    spans = np.minimum(size / scale / stretch, (360, 180))
    middle[1] = np.clip(middle[1], spans[1] / 2 - 90, 90 - spans[1] / 2)
    west, south, east, north = np.r_[middle - spans / 2, middle + spans / 2].tolist()
    return (west, south, east, north), room.fitting(tuple(spans * stretch * scale))


def _pixels(places: np.ndarray, box: Box, frame: Rect) -> np.ndarray:
    shares = (places - box[:2]) / np.subtract(box[2:], box[:2])
    return (frame.x, frame.bottom) + shares * (frame.width, -frame.height)


@lru_cache(4)
def _ground(box: Box, frame: Rect) -> tuple[np.ndarray, np.ndarray]:
    """Kept, since new weights change only the colours on it."""
    shape = max(round(frame.height), 1), max(round(frame.width), 1)
    ramp = np.linspace(colours.WATER, colours.LAND, 256).astype(np.uint8)
    return ramp[land_share(box, shape, 1)[::-1]], _pixels(coastline(box, shape[1]), box, frame)


def _draw_ground(board: Board, box: Box, frame: Rect) -> None:
    image, coast = _ground(box, frame)
    board.drawables.append(Patch(frame, image))
    board.lines(coast, colours.COAST, 1)
    board.lines(outline_of(frame))


def show_map(board: Board) -> None:
    assert board.selection
    shelf, photos, unit = board.shelf, board.selection.photos, board.page.unit
    room = board.tray(photos[~shelf.is_placed[photos]], "place")
    if not len(photos := photos[shelf.is_placed[photos]]):
        return
    places = np.c_[unwrapped(shelf.places[photos, 0]), shelf.places[photos, 1]]
    room = Rect(room.x + 100 * unit, room.y, room.width - 100 * unit, room.height - 40 * unit)
    room = Rect(round(room.x), room.y, max(round(room.width), 2), max(round(room.height), 2))
    box, frame = _fitted(places, room, _LEAST_SPAN)
    _draw_ground(board, box, frame)
    for lon, words in degree_ticks(box[0], box[2], 6, "EW"):
        x = _pixels(np.array([lon, 0]), box, frame)[0]
        board.lines([((x, frame.y), (x, frame.bottom))], FAINT, 1)
        board.text(words, x, frame.bottom + 20 * unit, 20, anchor="mm")
    for lat, words in degree_ticks(box[1], box[3], 6, "NS"):
        y = _pixels(np.array([0, lat]), box, frame)[1]
        board.lines([((frame.x, y), (frame.right, y))], FAINT, 1)
        board.text(words, frame.x - 8 * unit, y, 20, anchor="rm")
    if box[3] - box[1] < _LOCAL:
        _draw_whereabouts(board, places)
    dots = _pixels(places, box, frame)
    _tie_pictures(board, photos, dots, frame)
    board.dots(photos, dots, board.selection.inks[photos])
    board.words.append("The wheel goes into a picture's group, and out.")


def _draw_whereabouts(board: Board, places: np.ndarray) -> None:
    """In the column, where it hides no picture."""
    column, unit = board.page.column, board.page.unit
    if not board.settings.subject.overlay:
        return
    room = Rect(column.x, column.y + 0.38 * column.height, column.width, 0.28 * column.height)
    box, frame = _fitted(places, Rect(*(max(round(each), 2) for each in room)), 2 * _LOCAL)
    _draw_ground(board, box, frame)
    board.lines(ring(_pixels(places.mean(axis=0), box, frame), 10 * unit), colours.EVENT, 3)


def _tie_pictures(board: Board, photos: np.ndarray, dots: np.ndarray, frame: Rect) -> None:
    """One from each spot before a second from any, each in a cell nearby that hides few dots."""
    assert board.selection
    shape = np.array([9, 5] if len(photos) <= 12 else [15, 9]) * frame[2:] / board.room[2:]
    shape = np.maximum(shape.round(), 1).astype(int)
    pitch = np.maximum(frame[2:], 1) / shape
    cells = np.ravel_multi_index(tuple(((dots - frame[:2]) // pitch).astype(int).T), shape, "clip")
    luck = board.shelf.luck[photos]
    # A group counts as a spot of its own, but after the first in its cell.
    spots = cells * len(board.selection.groups) + board.selection.labels[photos]
    turns = _turns(spots, luck) + (_turns(cells, luck) > 0)
    count = min(np.clip(2 * np.count_nonzero(turns == 0), *_PICTURES), max(shape.prod() // 3, 1))
    chosen = np.lexsort((luck, turns))[:count]
    slots = frame[:2] + (np.indices(shape).reshape(2, -1).T + 0.5) * pitch
    hides = np.bincount(cells, minlength=len(slots)) > 0
    cost = cdist(dots[chosen], slots) + 8 * pitch[0] * hides
    middles = slots[linear_sum_assignment(cost)[1]]
    board.lines(np.stack([dots[chosen], middles], axis=1), (*colours.INK[:3], 150))
    board.pictures(photos[chosen], middles, 0.86 * pitch.min())


def _turns(keys: np.ndarray, luck: np.ndarray) -> np.ndarray:
    """For each, how many with the same key come before it."""
    order = np.lexsort((luck, keys))
    return (np.arange(len(keys)) - np.searchsorted(keys[order], keys[order]))[order.argsort()]
