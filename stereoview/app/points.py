"""Samples drawn as dots, over the map and in the cube."""

from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from stereoview.app.page import Key
from stereoview.data.axes import wrapped
from stereoview.data.field import is_placed, make_field, on_grid_of
from stereoview.data.quantity import Quantity
from stereoview.data.spans import SECOND, spans_of
from stereoview.dates import is_dated, span_text, typical_step
from stereoview.errors import DataError
from stereoview.scene import colours
from stereoview.scene.drawables import Dots
from stereoview.scene.space import Space

_SIZES = {"map": (7, 10, 15), "cube": (2.5, 3.5, 6)}  # none found, below the level, at or above
_COLOURS = colours.SAMPLE_NONE, colours.SAMPLE_LOW, colours.SAMPLE_HIGH
_NEARBY = np.hypot(*np.indices((5, 5)) - 2) < 2.5  # the cells within two of a sample's
_MOST_SITES, _SITES_APART = 30, 0.05  # on a floor that is about 1 wide


class Points:
    def __init__(self, samples: pd.DataFrame, truth: xr.DataArray, space: Space) -> None:
        if not {"time", "lon", "lat", "value"} <= set(getattr(samples, "columns", ())):
            raise DataError("samples must be a table with the columns time, lon, lat and value.")
        if not is_placed(truth) or not is_dated(truth.time.values):
            raise DataError("Samples can be drawn only on data that has a place and dates.")
        self.table, self._truth, self._space = samples, truth, space
        self.are_truth = "gridding_cell" in truth.attrs and all(
            samples.attrs.get(key, own) == own
            for key, own in {"name": truth.name, "units": truth.attrs.get("units")}.items()
        )
        starts, ends = self._spans
        times = self._sorted[0]
        if not self.are_truth and not ((times >= starts[0]) & (times < ends[-1])).any():
            raise DataError(
                "None of the samples lies within the observations' area and dates "
                f"({span_text(truth.time.values)}). Give samples of the same place and time."
            )

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The times, places on the floor and values of the samples over the field, by time."""
        table = self.table.dropna(subset=["time", "lon", "lat", "value"])
        times = pd.to_datetime(table.time, utc=True).dt.tz_localize(None).to_numpy("datetime64[s]")
        lon = wrapped(table.lon.to_numpy(), self._space.x.mean())
        places, (low, high) = self._space.on_floor(np.c_[lon, table.lat]), self._space.cell_edges
        kept = np.flatnonzero(((places >= low) & (places <= high)).all(axis=1))
        kept = kept[np.argsort(times[kept], kind="stable")]
        return times[kept], places[kept], table.value.to_numpy(np.float32)[kept]

    @cached_property
    def _spans(self) -> tuple[np.ndarray, np.ndarray]:
        times = self._truth.time.values
        half = typical_step(times).astype("timedelta64[s]") // 2
        return spans_of(self._truth) or (times - half, times + half + SECOND * (not half))

    @cached_property
    def _quantity(self) -> Quantity:
        values = self._sorted[2][None, None]
        units = {"units": self.table.attrs.get("units", "")}
        return Quantity(
            make_field(values, np.arange(1), name=self.table.attrs.get("name"), attrs=units)
        )

    def _level(self, level: float) -> float:
        """Samples of another quantity than the field's have a level of their own."""
        units = self._quantity.field.attrs["units"]
        same = self.are_truth or units == self._truth.attrs.get("event_units")
        same = same or (units and units == self._truth.attrs.get("units"))
        return level if same else self._quantity.default_level

    def dots(self, level: float, frame: int | None, space: Space) -> list[Dots]:
        """Those of one frame, or with None those in the cube; the highest last."""
        times, places, values = self._sorted
        if frame is not None and frame >= len(self._truth):
            return []
        first, last = (0, -1) if frame is None else (frame, frame)
        some = slice(*np.searchsorted(times, [self._spans[0][first], self._spans[1][last]]))
        heights = np.clip(space.position(2, times[some]), 0, space.extent[2]) * (frame is None)
        spots = np.column_stack([places[some], heights])
        classes = np.where(values[some] >= np.float32(self._level(level)), 2, values[some] != 0)
        sizes = _SIZES["cube" if frame is None else "map"]
        return [Dots(spots[classes == i], _COLOURS[i], size) for i, size in enumerate(sizes)]

    @cached_property
    def _sites(self) -> np.ndarray:
        """The most visited first."""
        places, visits = np.unique(self._sorted[1].round(3), axis=0, return_counts=True)
        return places[np.argsort(-visits, kind="stable")]

    def sites(self, every: bool) -> Dots:
        """All of them, or the few most visited, far enough apart to leave a map in view."""
        places = self._sites
        if not every:
            firsts = np.unique(places // _SITES_APART, axis=0, return_index=True)[1]
            places = places[np.sort(firsts)[:_MOST_SITES]]
        return Dots(places, colours.SAMPLE_LOW, 4 if every else 6)

    def unseen(self, lead: float) -> "Points":
        """With each frame cut to its own period, less the days that a prediction for it knows."""
        every = self._truth.attrs["gridding_every"]
        truth = self._truth.assign_attrs(gridding_window=min(every, lead or every))
        return Points(self.table, truth, self._space)

    def busiest_frame(self, level: float) -> int:
        """The one in which most samples reach the level."""
        table = self.by_frame()
        reached = table.frame[table.value >= np.float32(level)]
        return int(np.bincount(reached, minlength=1).argmax())

    def shares(self, level: float) -> xr.DataArray:
        """The share of each frame's samples near a cell that reach the level; NaN with none."""
        from scipy.ndimage import convolve

        truth, attrs = self._truth, self._truth.attrs
        shares = np.full(truth.shape, np.nan, np.float32)
        for frame, rows in self.by_frame().groupby("frame"):
            counts = np.zeros((2, *truth.shape[1:]))
            np.add.at(counts[0], (rows.row, rows.column), rows.value >= np.float32(level))
            np.add.at(counts[1], (rows.row, rows.column), 1)
            reached, taken = convolve(counts, _NEARBY[None], mode="constant")
            # The truth's own gridding knows which cells are water that a sample can reach.
            near = (taken > 0) & ~np.isnan(truth[frame].values)
            np.divide(reached, taken, shares[frame], where=near)
        return on_grid_of(truth, shares, truth.time.values).assign_attrs(
            long_name=Quantity(truth).title,
            units="1",
            event_level=level,
            event_units=attrs.get("units", ""),
            gridding_window=attrs["gridding_window"],
            gridding_reduce="share",
        )

    def by_frame(self) -> pd.DataFrame:
        """The `frame`, `row`, `column` and `value` of each sample that lies in a frame's period."""
        (times, places, values), (starts, ends) = self._sorted, self._spans
        frames = np.searchsorted(ends, times, "right").clip(max=len(ends) - 1)
        low, high = self._space.cell_edges
        counts = np.array(self._truth.shape[:0:-1])
        columns, rows = np.minimum((places - low) / (high - low) * counts, counts - 1).astype(int).T
        table = pd.DataFrame({"frame": frames, "row": rows, "column": columns, "value": values})
        return table[(times >= starts[frames]) & (times < ends[frames])]

    def keys(self, level: float) -> list[Key]:
        high = f"Sample ≥ {self._quantity.text(self._level(level))}"
        labels = (
            "Sample of zero" if (self._sorted[2] == 0).any() else "",
            "Sample below that",
            high,
        )
        return [Key(c, label, "dot") for c, label in zip(_COLOURS, labels, strict=True) if label][
            ::-1
        ]
