"""Where a place lies against the coast: in a bay, on a beach or out at sea."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import ndimage

from stereoview.data.coast import land_share
from stereoview.reading import KM_PER_DEGREE

_TILE_DEGREES, _MARGIN_DEGREES = 4, 0.6
_PIXEL_KM, _FARTHEST_KM = 1.5, 60
_LAND_KM = (2, 6, 20)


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
        layers = _tile(*tile)
        pixels = shares[:, places] * np.c_[list(layers.shape[1:])] - 0.5
        for values, layer in zip(found, layers, strict=True):
            values[places] = ndimage.map_coordinates(layer, pixels, order=1, mode="nearest")
    return found[:4], found[4:]


@lru_cache(maxsize=32)
def _tile(row: float, column: float) -> np.ndarray:
    span = _TILE_DEGREES + 2 * _MARGIN_DEGREES
    west, south = np.array([column, row]) * _TILE_DEGREES - (180, 90) - _MARGIN_DEGREES
    height = span * KM_PER_DEGREE / _PIXEL_KM
    shape = round(height), round(height * np.cos(np.radians(south + span / 2)))
    land = land_share((west, south, west + span, south + span), shape) / np.float32(255)
    ashore = land >= 0.5
    if ashore.all() or not ashore.any():
        land = ashore[:1, :1].astype(np.float32).repeat(2, 0).repeat(2, 1)
        km = _FARTHEST_KM * (1 - 2 * land)
    else:
        to_land, to_sea = map(ndimage.distance_transform_edt, (~ashore, ashore))
        km = (_PIXEL_KM * (to_land - to_sea)).clip(-_FARTHEST_KM, _FARTHEST_KM)
    around = [ndimage.gaussian_filter(land, reach / _PIXEL_KM) for reach in _LAND_KM]
    north, east = np.gradient(around[-1])
    east += 1e-4
    slope = np.hypot(east, north).clip(1e-9)
    return np.array([np.arcsinh(km / 2), *around, east / slope, north / slope], np.float32)
