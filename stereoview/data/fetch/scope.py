"""The area and the dates that a download covers."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from stereoview.data.axes import wrapped
from stereoview.data.coast import Box
from stereoview.data.selection import box_near
from stereoview.dates import iso, period
from stereoview.errors import SettingError
from stereoview.fetching import DEFAULT_DAYS, Extract


def now() -> pd.Timestamp:
    return pd.Timestamp.now("UTC").tz_localize(None).floor("s")


@dataclass(frozen=True)
class Area:
    """West lies from -180 to 180. East lies beyond it: past 180, across the antimeridian."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def of(cls, extract: Extract) -> "Area":
        if extract.box is None:
            raise SettingError("Say where with --box WEST,SOUTH,EAST,NORTH, as in -84,25,-81,29.")
        west, south, east, north = box_near(extract.box, extract.box)
        # Rounded, so that turning by a circle does not move an edge off a sample that lies on it.
        start = wrapped(extract.box[0], 0)
        return cls(round(float(start), 9), south, round(float(start + east - west), 9), north)

    @property
    def box(self) -> Box:
        return self.west, self.south, self.east, self.north

    def turned(self, lon: Any) -> Any:
        """The same longitudes, counted as this area counts them."""
        return wrapped(lon, (self.west + self.east) / 2)

    def holds(self, places: pd.DataFrame) -> pd.Series:
        across = self.turned(places.lon).between(self.west, self.east)
        return across & places.lat.between(self.south, self.north)


@dataclass(frozen=True)
class Span:
    """From one second to another in UTC, both included."""

    first: pd.Timestamp
    last: pd.Timestamp

    @classmethod
    def of(cls, extract: Extract) -> "Span":
        today = now().date()
        last = pd.Timestamp(min(period(extract.end or today)[1], period(today)[1]))
        if extract.start:
            first = pd.Timestamp(period(extract.start)[0])
        else:
            first = last.normalize() - pd.Timedelta(DEFAULT_DAYS, "D").as_unit("s")
        if first > last:
            limit = f"the end, {extract.end}" if first.date() <= today else "today"
            raise SettingError(f"The start, {extract.start}, is after {limit}. Make it earlier.")
        if first.year < 1900:
            raise SettingError(f"The start, {first.date()}, is before 1900. Make it later.")
        return cls(first, last)

    def split(self, unit: str) -> list["Span"]:
        """Its part of each calendar year ("Y") or month ("M")."""
        return [
            Span(max(self.first, part.start_time), min(self.last, part.end_time.floor("s")))
            for part in pd.period_range(self.first, self.last, freq=unit)
        ]

    def holds(self, times: Any) -> Any:
        return (times >= self.first) & (times <= self.last)

    def ended(self, days: float, before: pd.Timestamp) -> bool:
        return bool(self.last + pd.Timedelta(days=days) < before)

    def __str__(self) -> str:
        return f"{self.first:%Y-%m-%d} to {self.last:%Y-%m-%d}"


def dates_of(times: Any) -> dict[str, str]:
    return {"start": iso(times.min().to_datetime64()), "end": iso(times.max().to_datetime64())}
