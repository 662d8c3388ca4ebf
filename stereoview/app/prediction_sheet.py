"""A predicted map as a finished picture, with the samples that it mostly rests on."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.app.viewer import Viewer
from stereoview.data.field import on_grid_of
from stereoview.data.quantity import Quantity
from stereoview.predicting import NOTICE

_RECENT = pd.Timedelta(days=14)


def save_prediction(
    field: xr.DataArray, samples: pd.DataFrame, probability: float, path: Path
) -> None:
    due = field.time.values[-1]
    usable = samples[samples.time <= due - pd.Timedelta(days=field.attrs["lead"])]
    recent = usable[usable.time > usable.time.max() - _RECENT]
    nothing = on_grid_of(field, np.full_like(field.values, np.nan), field.time.values)
    nothing.attrs["units"] = samples.attrs.get("units", "")
    caption, shown = NOTICE, {}
    if len(recent):
        first, last = (f"{day.day} {day:%B %Y}" for day in (recent.time.min(), recent.time.max()))
        caption = f"Circles are the samples of {first} to {last}. {NOTICE}"
        shown = {"samples": recent.assign(time=due), "points": True}
    title = f"Chance of {Quantity(nothing).text(field.attrs['event_level'])} or more"
    settings = {"eyes": "sim", "probability": probability, "title": title, "caption": caption}
    with Viewer(nothing, field, **shown, **settings) as viewer:  # type: ignore[arg-type]
        viewer.save(path)
