"""What a field measures, and the defaults that follow: its title, level, scale and best frame."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from stereoview.data.lazy import Frames, frames_of, is_lazy

CELLS_PER_LITRE = "cells/L"
# Florida Fish and Wildlife's classes of Karenia brevis, by their lower bound in cells per litre.
ABUNDANCE_CLASSES = (
    (0, "not present"),
    (1, "background"),
    (1e3, "very low"),
    (1e4, "low"),
    (1e5, "medium"),
    (1e6, "high"),
)
_SAMPLE_SIZE = 200_000
_GLIMPSE_CELLS = 16_000_000
_MOST_GLIMPSED = 12
_SUPERSCRIPTS = str.maketrans("23", "²³")


def is_founding_quantity(words: str) -> bool:
    """Chlorophyll or a count of cells, which span orders of magnitude."""
    return bool(re.search(r"chl|cells|cell_?count|karenia", words.lower()))


def words_of(field: xr.DataArray) -> str:
    """All that a field is called, in lower case."""
    told = (field.attrs.get(key, "") for key in ("long_name", "standard_name"))
    return " ".join(map(str, (field.name, *told))).lower()


def is_probability(field: xr.DataArray) -> bool:
    return "event_level" in field.attrs


def number_text(value: float) -> str:
    """Four significant figures at most, with thousands grouped.

    Examples
    --------
    >>> [number_text(value) for value in (0.1 + 0.2, 100000, 12.3456, 2e-7)]
    ['0.3', '100,000', '12.35', '2e-07']
    """
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e10 else f"{value + 0:.4g}"


@dataclass(frozen=True, eq=False)
class Quantity:
    field: xr.DataArray

    @property
    def title(self) -> str:
        default = "cell count" if self.classes else self.field.name or ""
        title = str(self.field.attrs.get("long_name") or default).replace("_", " ").strip()
        # A long name runs on into its level and method. The heading needs only its start.
        for mark in (" @ ", " (", ", "):
            title = title.partition(mark)[0] if len(title) > 48 else title
        return title[:1].upper() + title[1:]

    @property
    def units(self) -> str:
        """As an audience reads them: `mg m-3` is mg/m³."""
        units = str(self.field.attrs.get("units", "")).strip()
        units = re.sub(r"[ .]([a-zA-Z]+)(?:\^|\*\*)?-([123])\b", r"/\1\2", units)
        units = re.sub(
            r"(?<=[a-zA-Z])\^?([123])\b", lambda m: m[1].strip("1").translate(_SUPERSCRIPTS), units
        )
        return re.sub(
            r"(?i)^((deg(rees?)?[ _]?)c(elsius)?|celsius)$", "°C", "" if units == "1" else units
        )

    def text(self, value: float) -> str:
        return f"{number_text(value)} {self.units}".strip()

    @property
    def classes(self) -> tuple[tuple[float, str], ...]:
        attrs = self.field.attrs
        is_count = attrs.get("units") == CELLS_PER_LITRE and "is_anomaly" not in attrs
        return ABUNDANCE_CLASSES if is_count else ()

    @cached_property
    def frames(self) -> np.ndarray | Frames:
        return frames_of(self.field)

    @cached_property
    def glimpse(self) -> tuple[np.ndarray, np.ndarray]:
        """The frames that defaults come from, and their indices: all, or a few of an archive's."""
        if not is_lazy(self.field):
            return self.field.values, np.arange(len(self.field))
        # A prepared frame is made from many.
        cost = self.field[0].size * (30 if "prepared" in self.field.attrs else 1)
        count = np.clip(_GLIMPSE_CELLS // cost, 1, _MOST_GLIMPSED)
        # Steps of the golden ratio fall in step with no season.
        places = (0.5 + np.arange(count) * (5**0.5 - 1) / 2) % 1
        indices = np.unique((places * len(self.field)).astype(int))
        values = [self.frames[index] for index in indices]
        return np.stack(values) if values[1:] else values[0][None], indices

    @property
    def is_glimpsed(self) -> bool:
        return len(self.glimpse[1]) < len(self.field)

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """The least and greatest value in the glimpse; NaN if all are missing."""
        values = self.glimpse[0]
        return float(np.fmin.reduce(values, None)), float(np.fmax.reduce(values, None))

    @cached_property
    def sample(self) -> np.ndarray:
        """Observed values, sorted: all of a small field, a fixed random choice of a large one."""
        values = self.glimpse[0].ravel()
        if values.size > 10 * _SAMPLE_SIZE:
            picked = values[np.random.default_rng(0).integers(values.size, size=_SAMPLE_SIZE)]
            # Too few of the picks show anything in a field that is nearly empty.
            if np.count_nonzero(picked > self.extremes[0]) >= 1000:
                values = picked
        return np.sort(values[~np.isnan(values)])

    @cached_property
    def above_floor(self) -> np.ndarray:
        """The sample without its least value, such as the zeros of dry land or clear water."""
        return self.sample[self.sample > self.extremes[0]]

    @cached_property
    def is_logarithmic(self) -> bool:
        words, values = words_of(self.field), self.above_floor
        if not values.size or values[0] < 0 or is_probability(self.field):
            return False
        if self.classes or (is_founding_quantity(words) and not re.search(r"anom|^log", words)):
            return True
        skewed = np.quantile(values, 0.99) / 10 > np.median(values)
        return self.field.name is not None and bool(skewed)

    @property
    def is_factor(self) -> bool:
        """Whether two values are better compared by their ratio than by their difference."""
        return self.is_logarithmic and self.extremes[0] > 0

    @cached_property
    def default_level(self) -> float:
        """A round level that about a tenth of the values reach, or an agency's class."""
        low, high = self.extremes
        if not self.above_floor.size:
            return 1.0 if np.isnan(low) or low == 0 else low
        if self.classes and (usable := [b for b in (1e5, 1e4, 1e3) if low < b <= high]):
            return usable[0]
        tenth = float(np.quantile(self.sample, 0.9))
        target = max(tenth, float(np.median(self.above_floor)))
        target = target if target < high else (low + high) / 2
        for figures in range(1, 8):
            level = float(f"{target:.{figures}g}")
            if low < level < high and abs(level - target) <= 0.25 * min(
                target - low, high - target
            ):
                return level
        return target

    def fullest_frame(self, level: float, among: np.ndarray) -> int:
        """The frame, of those marked in `among`, in which the most cells reach `level`."""
        values, indices = self.glimpse
        places = np.flatnonzero(among[indices])
        if not places.size:
            return int(among.argmax())
        areas = [np.count_nonzero(values[place] >= level) for place in places]
        return int(indices[places[np.argmax(areas)]])
