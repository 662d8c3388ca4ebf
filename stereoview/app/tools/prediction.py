"""Predict from the samples through time, in the simulation's place."""

from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from stereoview.analysis.prediction.maps import probability_map
from stereoview.app.comparison import Comparison
from stereoview.app.plot import Curve, Plot
from stereoview.app.running import Start
from stereoview.app.tools.base import Result, Tool, origin_frame
from stereoview.data.writing import write_netcdf
from stereoview.errors import SettingError
from stereoview.files import unused_name
from stereoview.predicting import NOTICE
from stereoview.scene import colours
from stereoview.scene.settings import Settings
from stereoview.workers import Progress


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
        return self._memo.get("shown", id(field), lambda: comparison.against(field)), settings

    def start(self, comparison: Comparison, settings: Settings, progress: Progress) -> Start | None:
        frame = origin_frame(comparison, settings, len(comparison.times))
        field = self._field(comparison, settings, comparison.times[[frame]], progress)
        return self._memo.get("start", (id(field), frame), lambda: Start(frame, field.values[0]))

    def result(
        self, comparison: Comparison, settings: Settings, start: Start | None, progress: Progress
    ) -> Result:
        times, truth = comparison.times, comparison.truth.field.values
        field = self._field(comparison, settings, times, progress)

        def shares() -> list[Curve]:
            sampled = ~np.isnan(truth + field.values[: len(truth)])
            with np.errstate(invalid="ignore"):
                predicted, observed = (
                    np.sum(values, (1, 2), where=sampled) / sampled.sum((1, 2))
                    for values in (
                        field.values[: len(truth)],
                        truth >= np.float32(settings["level"]),
                    )
                )
            return [
                Curve(times[: len(truth)], predicted, colours.FALSE_ALARM, "predicted", 2),
                Curve(times[: len(truth)], observed, colours.MISS, "observed", 2),
            ]

        def save(stem: str) -> list[Path]:
            write_netcdf(field, path := unused_name(f"{stem}-prediction", ".nc"))
            return [path]

        curves = self._memo.get("shares", id(field), shares)
        plot = Plot("Share of sampled water in bloom", "", curves, times[settings["time"]])
        return Result(plot=plot, words=[NOTICE], save=save)
