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
# Each red tide's first day, its length, its first and last latitude, and its peak's power of ten.
_RED_TIDES = (
    ("2019-09-10", 95, 27.2, 26.3, 6.0),
    ("2020-09-25", 80, 26.4, 26.9, 5.4),
    ("2021-08-20", 110, 27.8, 27.0, 6.2),
    ("2022-08-01", 170, 27.9, 26.0, 7.2),
    ("2023-09-15", 85, 26.6, 27.3, 5.7),
    ("2024-08-25", 120, 27.6, 26.5, 6.4),
)
_STATIONS = 70

_LON = _BOX[0] + (np.arange(_SHAPE[1]) + 0.5) * (_BOX[2] - _BOX[0]) / _SHAPE[1]
_LAT = _BOX[1] + (np.arange(_SHAPE[0]) + 0.5) * (_BOX[3] - _BOX[1]) / _SHAPE[0]
_TIMES = np.datetime64("2024-08-15", "s") + np.arange(_DAYS) * np.timedelta64(1, "D")


def demo_observations() -> xr.DataArray:
    """Daily chlorophyll as a satellite would see it: NaN over land and under cloud."""
    values = _chlorophyll(_SEEDINGS, dieback=0.3, wind_error=0)
    cloud = _smooth_noise(np.random.default_rng(2), (_DAYS, 7, 13), values.shape)
    cloud += 0.3 * _smooth_noise(np.random.default_rng(3), (_DAYS, 24, 44), values.shape)
    values[cloud > 1.6] = np.nan
    attrs = {"long_name": "Chlorophyll-a off west Florida", "units": "mg m-3", "synthetic": "true"}
    return make_field(values, _TIMES, _LON, _LAT, "chlor_a", attrs)


def demo_model() -> xr.DataArray:
    """The same bloom from a model with coarser cells, other units and three faults.

    It lacks the northern patch, its bloom does not die back in October, and its wind is a little
    wrong.
    """
    southern = tuple(seeding for seeding in _SEEDINGS if seeding[2] < 28)
    fine = xr.DataArray(
        _chlorophyll(southern, dieback=0.1, wind_error=0.03),
        {"lat": _LAT, "lon": _LON + 360},
        ("time", "lat", "lon"),
    )
    coarse = (fine * np.float32(1e-6)).coarsen(lat=2, lon=2).mean()
    attrs = {"long_name": "Modelled chlorophyll-a", "units": "kg m-3", "synthetic": "true"}
    return make_field(coarse.values, _TIMES, coarse.lon.values, coarse.lat.values, "chl", attrs)


def demo_samples() -> pd.DataFrame:
    """Six years of cell counts, from visits to stations on the shelf in most weeks.

    Each autumn a red tide drifts along the coast. The table ends during the last.
    """
    random = np.random.default_rng(4)
    offshore = ndimage.distance_transform_edt(_water())
    coast = (_LON > -83.6) & (_LON < -81.7) & (_LAT[:, None] > 25.8) & (_LAT[:, None] < 28.6)
    shelf = np.argwhere(coast & (offshore > 1) & (offshore < 10))
    rows, columns = shelf[np.sort(random.choice(len(shelf), _STATIONS, replace=False))].T
    weeks = np.arange("2019-01-07", "2024-10-08", 7, dtype="M8[D]")
    dates = weeks[:, None] + random.integers(0, 4, _STATIONS)
    lat, exponent = _LAT[rows], np.zeros(dates.shape)
    for first_day, days, first_lat, last_lat, peak in _RED_TIDES:
        age = ((dates - np.datetime64(first_day)).astype(int) / days).clip(0, 1)
        strength = np.sin(np.pi * age).clip(0) ** 0.5
        along = (lat - first_lat - age * (last_lat - first_lat)) / (0.5 + 0.4 * strength)
        exponent += peak * strength * np.exp(-(along**2) / 2 - (offshore[rows, columns] / 30) ** 2)
    counts = 10 ** (exponent + random.normal(0, 0.5, dates.shape))
    visits = {
        "date": dates,
        "site": [f"Station {number}" for number in range(1, _STATIONS + 1)],
        "longitude": _LON[columns].round(4),
        "latitude": lat.round(4),
        "synthetic_cells_per_l": counts.round(-2).astype(int),
    }
    table = pd.DataFrame({n: np.broadcast_to(c, dates.shape).ravel() for n, c in visits.items()})
    return table.sample(frac=0.8, random_state=random).sort_values(["date", "latitude"])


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


def _chlorophyll(
    seedings: tuple[tuple[int, float, float], ...], dieback: float, wind_error: float
) -> np.ndarray:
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
        for first_day, lon, lat in seedings:
            if day == first_day:
                bloom += 6 * np.exp(-((_LON - lon) ** 2 + (_LAT[:, None] - lat) ** 2) / 0.06)
        season = np.cos(np.pi * day / 46)
        rise, run = np.gradient(7 * eddies[max(day, 0)] + 60 * (season + 0.25) * shelf)
        wind = np.array([wind_error, 0.12 - wind_error])[:, None, None]
        flow = np.array([-run, rise]) + wind
        rate = 0.27 * nutrients * texture[max(day, 0)] - 0.09 - dieback * (day / _DAYS) ** 3
        for _ in range(_STEPS_A_DAY):
            bloom = ndimage.map_coordinates(
                bloom, cells - flow / _STEPS_A_DAY, order=1, mode="nearest"
            )
            bloom = ndimage.gaussian_filter(bloom * water, 0.45) / np.maximum(wet_share, 0.1)
            bloom *= 1 + (rate - 0.16 * bloom / _PEAK) / _STEPS_A_DAY
        if day >= 0:
            frames.append(np.where(water, bloom + background * texture[day], np.nan))
    return np.array(frames, np.float32)
