"""Fields whose pictures geometry predicts, and ways to measure those pictures."""

import numpy as np
import xarray as xr

from stereoview.app.staging import Moment
from stereoview.scene.drawables import Text

DISTANCE = 3.4


def ball(radius=0.3, centre=(0.5, 0.5, 0.5), cells=48):
    """At least 1 within `radius` of an (x, y, time) point of the unit cube."""
    t, y, x = np.indices((cells,) * 3) / (cells - 1)
    distance = np.sqrt((x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (t - centre[2]) ** 2)
    return (1 + radius - distance).astype(np.float32)


def discs(frames=10, shape=(60, 80), start=(30, 20), step=(0, 2), radius=7, growth=0):
    """A disc of 2 on 0, which moves by `step` (rows, columns) and widens by `growth` a frame."""
    t, y, x = np.indices((frames, *shape))
    distance = np.hypot(y - start[0] - step[0] * t, x - start[1] - step[1] * t)
    return np.where(distance <= radius + growth * t, 2, 0).astype(np.float32)


def placed(values, west=-86.0, south=25.0, cell=0.05, name="chlor_a", **attrs):
    frames, rows, columns = values.shape
    coords = {
        "time": np.datetime64("2020-01-01", "s") + np.arange(frames) * np.timedelta64(1, "D"),
        "lat": south + cell * np.arange(rows),
        "lon": west + cell * np.arange(columns),
    }
    return xr.DataArray(values, coords, ("time", "lat", "lon"), name, {"units": "mg m-3"} | attrs)


def probability(values, level=1):
    return xr.DataArray(values.astype("f4"), dims=("time", "y", "x"), attrs={"event_level": level})


def focal(height):
    return height / 2 / np.tan(np.radians(15))


def lit(picture):
    return picture.any(axis=2)


def centroid(picture):
    """Of the lit pixels, as (x, y) from the top left corner."""
    return np.argwhere(lit(picture)).mean(axis=0)[::-1] + 0.5


def halves(picture):
    return np.split(picture.astype(int), 2, axis=1)


def words(viewer, eye=0, live=False):
    """Those of a saved picture, or with `live` those of the window."""
    layers = viewer._frame(viewer.settings, Moment(live=live)).pictures[eye].layers
    return [d.text for layer in layers for d in layer.drawables if isinstance(d, Text)]


def to_linear(srgb):
    c = np.asarray(srgb) / 255
    return np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)
