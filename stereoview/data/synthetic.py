"""The demo's data: an invented bloom off Florida's real west coast.

It is made by advection, diffusion and logistic growth, none of which the automaton does, and is
then hidden behind drifting cloud.
"""

import numpy as np
import pandas as pd
import xarray as xr
from scipy import ndimage

from stereoview.data.coast import land_share
from stereoview.data.field import make_field

LEVEL = 3.0
_BOX = (-90.6, 24.3, -77.7, 30.6)
_SHAPE = (140, 254)
_DAYS, _STEPS_A_DAY = 72, 2
_PEAK = 24.0  # mg m-3
# Each patch's first day, longitude and latitude.
_SEEDINGS = ((-6, -83.3, 27.0), (8, -84.9, 29.0), (26, -82.7, 25.7), (40, -84.0, 27.7))

_LON = _BOX[0] + (np.arange(_SHAPE[1]) + 0.5) * (_BOX[2] - _BOX[0]) / _SHAPE[1]
_LAT = _BOX[1] + (np.arange(_SHAPE[0]) + 0.5) * (_BOX[3] - _BOX[1]) / _SHAPE[0]
_TIMES = np.datetime64("2024-08-15", "s") + np.arange(_DAYS) * np.timedelta64(1, "D")


def demo_observations() -> xr.DataArray:
    """Daily chlorophyll as a satellite would see it: NaN over land and under cloud."""
    values = _chlorophyll(wind_error=0)
    cloud = _smooth_noise(np.random.default_rng(2), (_DAYS, 7, 13), values.shape)
    cloud += 0.3 * _smooth_noise(np.random.default_rng(3), (_DAYS, 24, 44), values.shape)
    values[cloud > 1.6] = np.nan
    return _field(values, "chlor_a", "Chlorophyll-a off west Florida")


def demo_model() -> xr.DataArray:
    """The same bloom from a model whose wind is a little wrong."""
    return _field(_chlorophyll(wind_error=0.12), "chl_model", "Modelled chlorophyll-a")


def demo_samples(observations: xr.DataArray) -> pd.DataFrame:
    """Cell counts from twice-weekly visits to stations on the shelf."""
    random = np.random.default_rng(4)
    offshore = ndimage.distance_transform_edt(_water())
    shelf = np.argwhere((offshore > 1) & (offshore < 22) & (_LON > -85) & (_LON < -81.6))
    rows, columns = shelf[random.choice(len(shelf), 160, replace=False)].T
    days = np.arange(0, _DAYS, 3)[:, None]
    bloom = np.maximum(observations.values[days, rows, columns] - 2, 0)
    counts = 4e4 * bloom**1.5 * random.lognormal(0, 0.5, bloom.shape)
    table = np.broadcast_arrays(
        _TIMES[days], _LON[columns].round(4), _LAT[rows].round(4), counts.round(-2)
    )
    names = "date", "longitude", "latitude", "synthetic_cells_per_l"
    return pd.DataFrame({name: c.ravel() for name, c in zip(names, table, strict=True)}).dropna()


def _field(values: np.ndarray, name: str, long_name: str) -> xr.DataArray:
    attrs = {"long_name": long_name, "units": "mg m-3", "synthetic": "true"}
    return make_field(values, _TIMES, _LON, _LAT, name, attrs)


def _water() -> np.ndarray:
    return land_share(_BOX, _SHAPE, 4) < 200


def _smooth_noise(
    random: np.random.Generator, coarse: tuple[int, ...], shape: tuple[int, ...]
) -> np.ndarray:
    noise = random.standard_normal(coarse)
    for axis, length in enumerate(shape):
        stretch = ndimage.zoom(np.eye(coarse[axis]), (length / coarse[axis], 1), mode="reflect")
        noise = np.moveaxis(np.tensordot(stretch, noise, (1, axis)), 0, axis)
    return noise / noise.std()


def _chlorophyll(wind_error: float) -> np.ndarray:
    random, water = np.random.default_rng(1), _water()
    offshore = ndimage.distance_transform_edt(water)
    # Flow along the contours of a stream function is free of divergence, and follows the coast.
    eddies = _smooth_noise(random, (6, 8, 15), (_DAYS, *_SHAPE)) * np.tanh(offshore / 14)
    shelf = ndimage.gaussian_filter(np.tanh(offshore / 45), 2)
    nutrients = np.exp(-(((offshore - 10) / 26) ** 2))
    background = 0.12 + 1.1 * np.exp(-offshore / 9)
    texture = np.exp(0.22 * _smooth_noise(random, (10, 22, 40), (_DAYS, *_SHAPE)))
    cells = np.indices(_SHAPE, dtype=float)
    wet_share = ndimage.gaussian_filter(water.astype(float), 0.45)

    bloom, frames = np.zeros(_SHAPE), []
    for day in range(_SEEDINGS[0][0], _DAYS):
        for first_day, lon, lat in _SEEDINGS:
            if day == first_day:
                bloom += 6 * np.exp(-((_LON - lon) ** 2 + (_LAT[:, None] - lat) ** 2) / 0.06)
        season = np.cos(np.pi * day / 46)
        rise, run = np.gradient(7 * eddies[max(day, 0)] + 60 * (season + 0.25) * shelf)
        wind = np.array([wind_error, 0.12 - wind_error])[:, None, None]
        flow = np.array([-run, rise]) + wind
        rate = 0.27 * nutrients * texture[max(day, 0)] - 0.09 - 0.3 * (day / _DAYS) ** 3
        for _ in range(_STEPS_A_DAY):
            bloom = ndimage.map_coordinates(
                bloom, cells - flow / _STEPS_A_DAY, order=1, mode="nearest"
            )
            bloom = ndimage.gaussian_filter(bloom * water, 0.45) / np.maximum(wet_share, 0.1)
            bloom *= 1 + (rate - 0.16 * bloom / _PEAK) / _STEPS_A_DAY
        if day >= 0:
            frames.append(np.where(water, bloom + background * texture[day], np.nan))
    return np.array(frames, np.float32)
