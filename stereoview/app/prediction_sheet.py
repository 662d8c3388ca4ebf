"""A predicted map as a finished picture, with the samples that it mostly rests on."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.analysis.prediction.predictor import TRUSTED_SUPPORT
from stereoview.app.captions import days_text
from stereoview.app.comparison import Comparison
from stereoview.app.content import Content
from stereoview.app.map_scene import map_view
from stereoview.app.marks import Label, Mark
from stereoview.app.page import Key, page_of
from stereoview.app.points import Points
from stereoview.app.tools.base import Result
from stereoview.app.viewer import Viewer
from stereoview.predicting import NOTICE
from stereoview.scene import colours
from stereoview.scene.drawables import Dots
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.workers import Progress

_RECENT = pd.Timedelta(days=14)
_SIZE = 1700, 1400  # a coast is seldom as wide as a screen
_WELL_SAMPLED = 0.25
_MARGIN_CELLS = 6
_MOST_NAMED, _MOST_LETTERS = 20, 28
_DOT_SIZES = 5, 6, 8  # small, since most samples are taken at the beaches


class _Sheet(Viewer):
    """A viewer with marks of its own."""

    notes = Result()

    def _content(
        self, settings: Settings, progress: Progress = None, draft: bool = False
    ) -> Content:
        return replace(super()._content(settings, progress, draft), tool=self.notes)


def save_prediction(
    field: xr.DataArray,
    samples: pd.DataFrame,
    probability: float,
    path: Path,
    sites: pd.DataFrame | None = None,
) -> None:
    """`sites` are places with their own `probability`. The map then shows the water round them."""
    due, space = field.time.values[-1], Comparison(field, None).space
    usable = samples[samples.time <= due - pd.Timedelta(days=field.attrs["lead"])]
    recent = usable[usable.time > usable.time.max() - _RECENT]
    recent = recent[_inside(_floor(recent, space), space.cell_edges)]
    box = _framed(field, space, recent, sites)

    marks: list[Mark] = []
    keys: list[Key] = []
    told = [f"The newest sample used is from {_day(usable.time.max())}."] if len(usable) else []
    if _inside(_floor(recent, space), box).any():
        points, level = Points(recent.assign(time=due), field, space), field.attrs["event_level"]
        sized = zip(points.dots(level, 0, space), _DOT_SIZES, strict=True)
        marks += [replace(dots, width=size) for dots, size in sized]
        keys += points.keys(level)
        told.append(f"Small circles are the samples since {_day(recent.time.min())}.")
    if sites is not None:
        shown = sites[_inside(_floor(sites, space), box)]
        marks += _site_marks(shown, due, space)
        keys += [Key(colours.EVENT, "Site, with its chance", "dot")] * bool(len(shown))
        told += [f"Only the {_MOST_NAMED} likeliest sites are shown."] * (len(shown) > _MOST_NAMED)
        told += [f"Sites off the map: {len(sites) - len(shown)}."] * (len(shown) < len(sites))
    view: dict[str, Any] = {"size": _SIZE, "caption": " ".join([*told, NOTICE])}
    view |= _camera(box, space, Settings().but(**view))
    subtitle = f"Prediction {days_text(field.attrs['lead'])} ahead"
    if not (field[-1] >= probability).any():
        subtitle += f". No cell of the map reaches {probability:g}"
    with _Sheet(field, None, probability=probability, **view) as sheet:
        sheet.notes = Result(marks, keys, subtitle=subtitle)
        sheet.save(path)


def _day(time: Any) -> str:
    return f"{time.day} {time:%B %Y}"


def _floor(table: pd.DataFrame, space: Space) -> np.ndarray:
    return space.on_floor(np.column_stack(space.near((table.lon, table.lat))))


def _inside(places: np.ndarray, box: np.ndarray) -> np.ndarray:
    return ((places >= box[0]) & (places <= box[1])).all(axis=1)


def _framed(
    field: xr.DataArray, space: Space, recent: pd.DataFrame, sites: pd.DataFrame | None
) -> np.ndarray:
    """The box on the floor round the sites; with none, round the sampled water."""
    whole, places = space.cell_edges, np.empty((0, 2))
    if sites is not None:
        places = _floor(sites, space)
        places = places[_inside(places, whole)]
    if not len(places):
        sampled = np.argwhere(field.support.values[-1] >= _WELL_SAMPLED)[:, ::-1]
        places = np.vstack([space.cell_places(sampled), _floor(recent, space)])
    if not len(places):
        return whole
    margin = _MARGIN_CELLS * np.ptp(whole, axis=0) / field.shape[:0:-1]
    return np.clip([places.min(axis=0) - margin, places.max(axis=0) + margin], *whole)


def _camera(box: np.ndarray, space: Space, settings: Settings) -> dict[str, Any]:
    page = page_of(settings)
    corners, room = map_view(space, settings, page).pixels(np.c_[box, (0, 0)]), np.array(page.map)
    away = room[:2] + room[2:] / 2 - corners.mean(axis=0)
    return {"zoom": np.min(room[2:] / np.ptp(corners, axis=0)), "pan": away * (1, -1) / page.height}


def _site_marks(sites: pd.DataFrame, due: np.datetime64, space: Space) -> list[Mark]:
    def text(row: Any) -> str:
        name = getattr(row, "site", "")
        name = "" if pd.isna(name) else " ".join(str(name).split())
        name = name if len(name) <= _MOST_LETTERS else f"{name[: _MOST_LETTERS - 1]}…"
        chance = "none" if pd.isna(row.probability) else f"{row.probability:.2f}"
        when = f" on {_day(row.time)}" * (row.time.date() != pd.Timestamp(due).date())
        far = ", far from samples" * (row.support < TRUSTED_SUPPORT)
        return f"{name}: " * bool(name) + chance + when + far

    named = sites.sort_values("probability", ascending=False).head(_MOST_NAMED)
    named = named.sort_values("lat", ascending=False)
    labels = [
        Label(text(row), np.r_[place, 0], colours.EVENT, aside=True)
        for row, place in zip(named.itertuples(), _floor(named, space), strict=True)
    ]
    return [Dots(_floor(named, space), colours.EVENT, 13), *labels]
