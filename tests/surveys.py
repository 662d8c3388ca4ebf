"""Samples of a made-up bloom, for the tests of prediction."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2020-01-01")


def day(number):
    return START + pd.to_timedelta(number, "D")


def survey(rows=1200, days=300, seed=0, lon=-85.0):
    """A bloom that swings north and south over open water, sampled at any hour."""
    random = np.random.default_rng(seed)
    x, y, when = random.uniform((-0.3, -0.8, 0), (0.3, 0.8, days), (rows, 3)).T
    away = np.abs(y - 0.6 * np.sin(when / 40))
    return pd.DataFrame(
        {
            "time": day(when).round("min"),
            "lon": lon + x,
            "lat": 26 + y,
            "value": 10 ** (5.5 - 6 * away + random.normal(0, 0.5, rows)),
            "salinity": random.uniform(25, 37, rows),
        }
    )


def points(days, lon=-85.0, lat=26.0, **more):
    columns = np.broadcast_arrays(np.atleast_1d(days), lon, lat)
    return pd.DataFrame({"time": day(columns[0]), "lon": columns[1], "lat": columns[2], **more})
