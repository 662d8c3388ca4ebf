"""Where a place lies against the coast: in a bay, on a beach or out at sea."""

import zlib
from functools import cache, lru_cache
from itertools import product

import numpy as np
import pandas as pd
from PIL import Image
from scipy import ndimage

from stereoview.data.coast import coastline, land_share
from stereoview.reading import KM_PER_DEGREE

_TILE_DEGREES, _MARGIN_DEGREES = 4, 0.6
_PIXEL_KM, _FARTHEST_KM = 1.5, 60
_LAND_KM = (2, 6, 20)
_MANY_TILES = 100
_WORLD = (-180, -90, 180, 90)


def shore_at(lon: np.ndarray, lat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The setting of each place, shape (4, places), and the way to land, shape (2, places).

    The setting is the distance out to sea, on a logarithmic scale, and the share of land at three
    distances. The way is a unit vector, east and north, and is due east far from any coast. Both
    are read from tiles that are fixed to the Earth, so no other place can change them.
    """
    column, x = np.divmod((lon + 180) % 360, _TILE_DEGREES)
    row, y = np.divmod(np.minimum(lat + 90, 179.999), _TILE_DEGREES)
    shares = (np.array([y, x]) + _MARGIN_DEGREES) / (_TILE_DEGREES + 2 * _MARGIN_DEGREES)
    found = np.empty((6, len(lon)), np.float32)
    tiles = pd.DataFrame({"row": row, "column": column}).groupby(["row", "column"]).indices
    for tile, places in tiles.items():
        # The survey of the world gives the same answers, and pays only over many tiles.
        if len(tiles) > _MANY_TILES and (inland := _far_from_coast()[*map(int, tile)]) >= 0:
            found[:, places] = _featureless(inland)[:, None]
            continue
        for values, layer in zip(found, _layers(*tile), strict=True):
            pixels = shares[:, places] * np.c_[list(layer.shape)] - 0.5
            values[places] = ndimage.map_coordinates(layer, pixels, order=1, mode="nearest")
    return found[:4], found[4:]


def _featureless(land: int) -> np.ndarray:
    return np.array([np.arcsinh(_FARTHEST_KM * (1 - 2 * land) / 2), land, land, land, 1, 0], "f4")


@cache
def _far_from_coast() -> np.ndarray:
    """For each tile: 0 if it is all sea, 1 if all land, and -1 if a coast may cross it."""
    rows, columns = 180 // _TILE_DEGREES, 360 // _TILE_DEGREES
    middles = land_share(_WORLD, (3 * rows, 3 * columns), oversample=1)[1::3, 1::3]
    kinds = (middles > 127).astype(int)
    # No straight stretch of coast is long enough to cross a tile between its ends.
    ends = coastline(_WORLD, steps_across=40_000).reshape(-1, 2) - _WORLD[:2]
    for reach in product((-_MARGIN_DEGREES, _MARGIN_DEGREES), repeat=2):
        column, row = np.floor((ends + reach) / _TILE_DEGREES).astype(int).T
        kinds[row.clip(0, rows - 1), column % columns] = -1
    kinds[0] = kinds[:, [0, -1]] = -1  # where the polygons are cut open
    return kinds


@cache
def _packed_land(row: float, column: float) -> tuple[bytes, tuple[int, int]]:
    """A tile's share of land. Compressed, every coast of the world takes a few megabytes."""
    span = _TILE_DEGREES + 2 * _MARGIN_DEGREES
    west, south = np.array([column, row]) * _TILE_DEGREES - (180, 90) - _MARGIN_DEGREES
    height = span * KM_PER_DEGREE / _PIXEL_KM
    shape = round(height), round(height * np.cos(np.radians(south + span / 2)))
    land = land_share((west, south, west + span, south + span), shape)
    return zlib.compress(land.tobytes(), 1), shape


@lru_cache(maxsize=32)
def _layers(row: float, column: float) -> list[np.ndarray]:
    packed, shape = _packed_land(row, column)
    land = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(shape) / np.float32(255)
    ashore = land >= 0.5
    if ashore.all() or not ashore.any():
        return list(_featureless(int(ashore[0, 0]))[:, None, None])
    rim = np.pad(ashore, 1, "edge")
    inner = rim[:-2, 1:-1] & rim[2:, 1:-1] & rim[1:-1, :-2] & rim[1:-1, 2:]
    pixels = ndimage.distance_transform_edt(inner | ~ashore).astype(np.float32)
    km = (_PIXEL_KM * np.where(ashore, -1 - pixels, pixels)).clip(-_FARTHEST_KM, _FARTHEST_KM)
    around = [_blurred(land, reach / _PIXEL_KM) for reach in _LAND_KM]
    north, east = np.gradient(around[-1], *np.divide(shape, around[-1].shape))
    east += 1e-4
    slope = np.hypot(east, north).clip(1e-9)
    return [np.arcsinh(km / 2), *around, east / slope, north / slope]


def _blurred(land: np.ndarray, sigma: float) -> np.ndarray:
    """On pixels as coarse as the blur allows."""
    size = np.ceil(np.divide(land.shape, max(sigma / 2.5, 1))).astype(int)
    coarse = Image.fromarray(land).resize(tuple(size[::-1].tolist()), Image.Resampling.BOX)
    return ndimage.gaussian_filter(np.asarray(coarse), sigma * size / land.shape)
