"""Predict from the samples through time, in the simulation's place."""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from stereoview.analysis.prediction.maps import probability_map
from stereoview.app.comparison import Comparison
from stereoview.app.plot import Curve, Plot
from stereoview.app.points import Points
from stereoview.app.running import Start
from stereoview.app.tools.base import Result, Tool, origin_frame
from stereoview.data.writing import write_netcdf
from stereoview.errors import SettingError
from stereoview.files import unused_name
from stereoview.predicting import NOTICE
from stereoview.scene import colours
from stereoview.scene.settings import Settings
from stereoview.workers import Progress

_MOST_PLOTTED = 60


class Predicting(Tool):
    title = "Predict from samples"

    def _field(
        self, comparison: Comparison, settings: Settings, times: np.ndarray, progress: Progress
    ) -> xr.DataArray:
        points, tools = comparison.points, settings.tools
        if not (points and points.are_truth):
            raise SettingError("A prediction is made from samples. Open a table of them.")
        options: dict[str, Any] = {
            "lead": tools.lead,
            "model": tools.model,
            "evidence": tools.evidence,
        }
        options |= {"level": settings["level"]}
        return self._memo.get(
            len(times) > 1,
            (options, times.tobytes()),
            lambda: probability_map(
                points.table, times=times, like=comparison.truth.field, progress=progress, **options
            ),
        )

    def shown(
        self, comparison: Comparison, settings: Settings, progress: Progress
    ) -> tuple[Comparison, Settings]:
        field = self._field(comparison, settings, comparison.times, progress)

        def compared() -> Comparison:
            assert comparison.points
            points = comparison.points.unseen(settings["lead"])
            return comparison.against(field, points.shares(settings["level"]), points)

        return self._memo.get("shown", id(field), compared), settings

    def start(self, comparison: Comparison, settings: Settings, progress: Progress) -> Start | None:
        frame = origin_frame(comparison, settings, len(comparison.times))
        field = self._field(comparison, settings, comparison.times[[frame]], progress)
        return self._memo.get("start", (id(field), frame), lambda: Start(frame, field.values[0]))

    def result(
        self, comparison: Comparison, settings: Settings, start: Start | None, progress: Progress
    ) -> Result:
        times = comparison.times
        field = self._field(comparison, settings, times, progress)
        points = self.shown(comparison, settings, progress)[0].points
        assert points

        def save(stem: str) -> list[Path]:
            write_netcdf(field, path := unused_name(f"{stem}-prediction", ".nc"))
            return [path]

        curves, words = self._memo.get("scores", points, lambda: _at_samples(field, points))
        plot = Plot("Share of samples at the level", "", curves, times[settings["time"]])
        return Result(plot=plot, words=[*words, NOTICE], save=save)


def _at_samples(field: xr.DataArray, points: Points) -> tuple[list[Curve], list[str]]:
    """The prediction in each sample's cell, beside what those samples held."""
    table = points.by_frame()
    table = table.assign(
        predicted=field.values[table.frame, table.row, table.column],
        observed=table.value >= np.float32(field.attrs["event_level"]),
        time=field.time.values[table.frame],
    ).dropna()
    if table.empty:
        return [Curve(field.time.values, np.full(len(field), np.nan), colours.MISS)], []
    # A few samples make a ragged share, so a long record's frames are pooled.
    pooled = table.frame // (len(field) // _MOST_PLOTTED + 1)
    means = table.groupby(pooled)[["time", "predicted", "observed"]].mean()
    curves = [
        Curve(means.time.to_numpy("M8[s]"), means[name], colour, name, 2)
        for name, colour in (("predicted", colours.FALSE_ALARM), ("observed", colours.MISS))
    ]
    return curves, [
        f"Of {len(table):,} samples that it had not seen, {table.predicted.mean():.0%} were "
        f"predicted to reach the level, and {table.observed.mean():.0%} did."
    ]
