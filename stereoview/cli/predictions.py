"""What `predict` prints."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.analysis.prediction.predictor import TRUSTED_SUPPORT
from stereoview.cli.results import print_json, print_table
from stereoview.data.axes import wrapped
from stereoview.data.field import cell_degrees
from stereoview.data.quantity import number_text
from stereoview.dates import duration_text, iso, span_of
from stereoview.predicting import NOTICE, Prediction
from stereoview.reading import KM_PER_DEGREE
from stereoview.scene.settings import Subject

_MOST_POINTS_SHOWN = 40
_PEAKS, _PEAK_CELLS_APART = 5, 4


@dataclass(frozen=True)
class Report:
    samples: pd.DataFrame
    options: Prediction
    subject: Subject
    as_json: bool

    def points(self, table: pd.DataFrame) -> None:
        if self.as_json:
            return print_json(self._heading() | {"points": table})
        likely = (table.probability >= self.subject.probability).sum()
        lines = [f"{likely:,} of {len(table):,} points reach {self.subject.probability:g}."]
        if blind := int((table.support < TRUSTED_SUPPORT).sum()):
            lines.append(f"With no recent sample nearby, and so no all-clear: {blind:,}.")
        if len(table) > _MOST_POINTS_SHOWN:
            table = table.nlargest(_MOST_POINTS_SHOWN // 2, "probability")
            lines.append(f"These are the likeliest {len(table)}. For all, add -o FILE.csv.")
        self._print(table.round({"probability": 3, "support": 2}), *lines)

    def scores(self, table: pd.DataFrame) -> None:
        if self.as_json:
            return print_json(self._heading() | table.attrs | {"scores": table})
        # Eleven scores fit a terminal only as rows.
        turned = table.set_index("method").T.rename(lambda name: name.replace("_", " "))
        turned = turned.rename({"brier": "Brier", "auc": "AUC", "heidke": "Heidke"})
        self._print(
            turned.round(4).rename_axis(index="score", columns=None).reset_index(),
            f"Tested from {table.attrs['start'][:10]} to {table.attrs['end'][:10]}, saying yes at "
            f"{self.subject.probability:g}.",
        )

    def map(self, field: xr.DataArray) -> None:
        frame, (width, height) = field[-1], cell_degrees(field)
        cell_km2 = width * height * KM_PER_DEGREE**2 * np.cos(np.radians(frame.lat))
        supported = frame.support >= TRUSTED_SUPPORT
        likely = supported & (frame >= self.subject.probability)
        time = frame.time.values[()]
        area, near = (round(float((cell_km2 * cells).sum())) for cells in (likely, supported))
        peaks = _peaks(frame.where(supported))
        newest = field.attrs["newest_sample"]
        if self.as_json:
            found = {"time": iso(time), "newest_sample": newest, "likely_km2": area}
            return print_json(self._heading() | found | {"supported_km2": near, "peaks": peaks})
        if peaks.empty:
            lines = [
                f"On {iso(time)[:10]}, no place is near a recent sample, so nothing can be said of "
                "any. This is no all-clear."
            ]
        else:
            lines = [
                f"On {iso(time)[:10]}, {_km2(area, likely)} reach {self.subject.probability:g}, of "
                f"the {_km2(near, supported)} near recent samples.",
                "These are the likeliest places. For the map, add -o FILE.png or -o FILE.nc.",
            ]
        self._print(peaks, *lines, newest=newest)

    def _heading(self) -> dict[str, Any]:
        return {
            "model": self.options.model,
            "level": self.subject.level,
            "units": self.samples.attrs.get("units", ""),
            "lead": self.options.lead,
            "probability": self.subject.probability,
            "last_sample": self.samples.time.max(),
            "notice": NOTICE,
        }

    def _print(self, table: pd.DataFrame, *lines: str, newest: str = "") -> None:
        heading = self._heading()
        level = f"{number_text(heading['level'])} {heading['units']}".strip()
        lead = duration_text(span_of(self.options.lead))
        sample = "newest usable" if newest else "last"
        print(
            f"The probability of {level} or more, {lead} ahead. "
            f"The {sample} sample is from {str(newest or heading['last_sample'])[:10]}.",
            *lines,
            sep="\n",
            end="\n\n",
        )
        if len(table):
            print_table(table)
        print(f"\n{NOTICE}")


def _km2(area: int, cells: xr.DataArray) -> str:
    return "under 1 km²" if not area and cells.any() else f"{area:,} km²"


def _peaks(frame: xr.DataArray) -> pd.DataFrame:
    """The likeliest cells, no two of them close together."""
    values = frame.values.astype(float)
    rows: list[tuple[float, ...]] = []
    while len(rows) < _PEAKS and np.isfinite(values).any():
        y, x = np.unravel_index(np.nanargmax(values), values.shape)
        lon, lat = wrapped(frame.lon.values[x], 0), frame.lat.values[y]
        rows.append((lon, lat, values[y, x], frame.support.values[y, x]))
        around = (slice(max(i - _PEAK_CELLS_APART, 0), i + _PEAK_CELLS_APART + 1) for i in (y, x))
        values[tuple(around)] = np.nan
    table = pd.DataFrame(rows, columns=["lon", "lat", "probability", "support"], dtype=float)
    return table.round({"lon": 4, "lat": 4, "probability": 3, "support": 2})
