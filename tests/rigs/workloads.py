"""Made-up inputs of any size, and each command on them, for timing and for interrupting."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
from PIL import Image
from scipy import ndimage
from shapes import placed
from snapshots import snap

COMMANDS = (
    "info field.nc",
    "info samples.csv",
    "render field.nc --level 2 -o out.png",
    "render samples.csv -o out.png",
    "render field.nc --level 2 --scene cube --mode sbs -o out.png",
    "render field.nc --level 2 --size 640x360 --speed 30 -o out.mp4",
    "simulate field.nc --level 2 -o out.nc",
    "forecast field.nc --level 2 -o out.nc",
    "fit field.nc --level 2 --members 2 -o out.toml",
    "score field.nc --sim model.nc --level 2",
    "track field.nc --level 2 -o out.geojson",
    "periods samples.csv",
    "periods field.nc --period 10 -o out.nc",
    "seasons samples.csv",
    "predict samples.csv --points points.csv -o out.csv",
    "predict samples.csv -o out.nc",
    "outliers samples.csv -o out.csv",
    "regions a.nc --against b.nc -o out.csv",
    "similar series.csv -o out.csv",
    "cluster series.csv -n 4 -o out.csv",
    "photos pictures -o out.xml",
)


def field(random, frames, side):
    """Smooth patches that drift east beside a coast, under passing cloud."""

    def smooth(frames_each, cells_each):
        steps = frames_each, cells_each, cells_each
        noise = random.standard_normal(np.array([frames, side, side]) // steps + 2, np.float32)
        return ndimage.zoom(noise, steps, order=1)[:frames, :side, :side]

    values = np.exp([np.roll(frame, t, axis=1) for t, frame in enumerate(smooth(8, 14))])
    values[smooth(1, 20) > 1] = values[:, :, -side // 10 :] = np.nan
    return placed(values, cell=4 / side)


def samples(random, rows):
    """A bloom that swings north and south each year."""
    lon, lat, day = random.uniform((-85, 25, 0), (-83, 28, 1500), (rows, 3)).T
    away = np.hypot(lon + 84, lat - 26.5 - 1.5 * np.sin(2 * np.pi * day / 365.25))
    counts = 10 ** (6.5 - 3 * away + random.normal(0, 0.5, rows))
    dates = np.datetime64("2020-01-01") + day.astype(int)
    table = {"date": dates, "lon": lon.round(4), "lat": lat.round(4), "cellcount": counts.round()}
    return pd.DataFrame(table)


def series(random, count, steps=128):
    """Waves of four lengths, each with its own wandering."""
    waves = np.sin(np.arange(steps) / random.choice([3, 5, 9, 15], (count, 1)))
    values = waves + random.normal(0, 0.1, (count, steps)).cumsum(axis=1)
    days = pd.date_range("2020-01-01", periods=steps).strftime("%Y-%m-%d")
    return pd.DataFrame(
        values.round(3), pd.Index(map("s{}".format, range(count)), name="name"), days
    )


def cases(random, side, bump):
    y, x = np.indices((side, side)) / side
    return placed(
        np.float32(random.normal(bump * (np.hypot(x - 0.4, y - 0.6) < 0.15), 1, (20, side, side))),
        cell=4 / side,
    )


def wind(random, hours):
    times = pd.date_range("2000-01-01", periods=hours, freq="h")
    speed, bearing = random.uniform((0, 0), (15, 360), (hours, 2)).round(1).T
    columns = {"wind speed (m/s)": speed, "wind direction": bearing}
    return pd.DataFrame({"time": times, "lon": -84.5, "lat": 27.0, **columns})


def write_pictures(random, folder, count):
    for number in range(count):
        pixels = Image.fromarray(random.integers(0, 256, (4, 5, 3), np.uint8)).resize((320, 240))
        time = datetime(2020, 1, 1) + timedelta(days=9 * (number // 10), minutes=7 * number)
        place = 25 + number // 10 % 30, -80.0
        snap(folder / f"{number}.jpg", np.asarray(pixels), time, place)


def write_inputs(folder, scale, seed=0):
    """Each input is `scale` times the least. A field grows along all three of its axes."""
    random, along = np.random.default_rng(seed), scale ** (1 / 3)
    truth = field(random, round(32 * along), round(80 * along))
    truth.to_netcdf(folder / "field.nc")
    model = truth.roll(lon=3).fillna(1).coarsen(lat=2, lon=2, boundary="trim").mean()
    model.to_netcdf(folder / "model.nc")
    samples(random, 10_000 * scale).to_csv(folder / "samples.csv", index=False)
    samples(random, 200 * scale).drop(columns="cellcount").to_csv(
        folder / "points.csv", index=False
    )
    series(random, 500 * scale).to_csv(folder / "series.csv")
    wind(random, 10_000 * scale).to_csv(folder / "wind.csv", index=False)
    for name, bump in ("a", 1), ("b", 0):
        cases(random, round(128 * scale**0.5), bump).to_netcdf(folder / f"{name}.nc")
    write_pictures(random, folder / "pictures", 10 * scale)
