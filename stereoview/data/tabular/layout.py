"""Which columns give each row's time and place, and what they say."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stereoview.data.tabular.cells import Cells, Column, Table, is_blank
from stereoview.data.tabular.clocks import offsets_at, to_clocks, zone_in, zone_offset
from stereoview.data.tabular.days import shifted, to_stamps
from stereoview.data.tabular.header import Names
from stereoview.data.tabular.names import ROLES, first, matches, named, no_column, role, words
from stereoview.data.tabular.numbers import decimal_mark, to_degrees, to_numbers
from stereoview.data.tabular.tally import Tally
from stereoview.reading import Tables

_SIDES = {"lon": "EW", "lat": "NS"}
_HEMISPHERES = {"lon": "east ?(or )?west", "lat": "north ?(or )?south"}
_NEGATIVE = {"lon": r"\b(w|west)\b", "lat": r"\b(s|south)\b"}
_POSITIVE = r"\b(e|east|n|north|negative|d m s)\b"


def date_columns(names: Names, tables: Tables) -> tuple[int, ...]:
    """One column of dates, or those of years, months and perhaps days; or none."""
    if tables.date_column:
        found = named(names, tables.date_column)
        return () if found is None else (found,)
    dates = matches(names, ROLES["date"][:3])
    parts = [role(names, part) for part in ("year", "month", "day")]
    split = () if None in parts[:2] else tuple(part for part in parts if part is not None)
    if (
        parts[0] is not None
        and not (dates or split)
        and (day := role(names, "ordinal")) is not None
    ):
        return parts[0], day
    return dates[:1] or (split if split[2:] else matches(names, ROLES["date"])[:1] or split)


def place_columns(names: Names, tables: Tables) -> dict[str, int]:
    """Both `lon` and `lat`, or neither."""
    found = {
        axis: named(names, wanted) if wanted else _degrees_column(names, axis)
        for axis, wanted in (("lon", tables.lon_column), ("lat", tables.lat_column))
    }
    if set(found.values()) == {None} and not (tables.lon_column or tables.lat_column):
        found = {"lon": role(names, "x"), "lat": role(names, "y")}
    places = {axis: index for axis, index in found.items() if index is not None}
    return places if len(set(places.values())) == 2 else {}


def _degrees_column(names: Names, axis: str) -> int | None:
    whole = (i for i in matches(names, ROLES[axis]) if not _part_of(names[i]))
    return next(whole, None)


def _part_of(name: str) -> str:
    found = re.fullmatch(r"l[a-z]+ (min|sec|hem|dir|ns|ew)[a-z]*", words(name))
    return found[1] if found else ""


def check_named(names: Names, tables: Tables, label: str) -> None:
    for wanted in (tables.date_column, tables.lon_column, tables.lat_column):
        if wanted and named(names, wanted) is None:
            raise no_column(label, wanted, names)


@dataclass(frozen=True)
class Layout:
    table: Table
    dates: tuple[int, ...]
    clock: dict[str, int]  # of clock, minute and zone, those that the table has
    places: dict[str, int]
    mark: str

    @classmethod
    def of(cls, table: Table, tables: Tables) -> "Layout":
        names = table.names
        dates, places = date_columns(names, tables), place_columns(names, tables)
        clock = {
            part: index
            for part in ("clock", "minute", "zone")
            for index in [i for i in matches(names, ROLES[part]) if i not in dates][:1]
        }
        degrees = [text for index in places.values() for text in table.preview(index)]
        return cls(table, dates, clock, places, decimal_mark(degrees))

    @property
    def columns(self) -> list[int]:
        parts = [index for axis in self.places for index in self._parts(axis).values()]
        return [*self.dates, *self.clock.values(), *self.places.values(), *parts]

    @property
    def date_name(self) -> str:
        return ", ".join(self.table.names[index] for index in self.dates)

    def _heading(self, index: int) -> str:
        return f"{self.table.names[index]} {self.table.units[index]}"

    def _parts(self, axis: str) -> dict[str, int]:
        """Columns of minutes, seconds and hemispheres, beside one of whole degrees."""
        names = self.table.names
        parts = {_part_of(names[i]): i for i in matches(names, ROLES[axis]) if _part_of(names[i])}
        sides = first(names, rf"^{' ?'.join(_SIDES[axis].lower())}$|^{_HEMISPHERES[axis]}$")
        parts |= {} if sides is None else {"hem": sides}
        if parts and re.search(r"[.,]\d*[1-9]", " ".join(self.table.preview(self.places[axis]))):
            return {part: index for part, index in parts.items() if part not in ("min", "sec")}
        return parts

    def date_cells(self, cells: Cells) -> Column:
        if len(self.dates) == 1:
            return cells[self.dates[0]]
        parts = [pc.replace_substring_regex(cells[i], r"\s|\.0$", "") for i in self.dates]
        if self.dates[1] == role(self.table.names, "ordinal"):
            years, days = (to_numbers(part) for part in parts)
            dates = (years - 1970).astype("M8[Y]") + (days * 86400 - 86400).round().astype("m8[s]")
            return pa.array(dates, mask=np.isnat(dates) | ~((days >= 1) & (days < 367))).cast(
                pa.string()
            )
        return pc.binary_join_element_wise(*parts, pa.scalar("-"))

    def times(self, cells: Cells, order: str, tally: Tally) -> np.ndarray:
        """In UTC. A zone applies to clock times only: a row without one keeps its date."""
        dates = self.date_cells(cells)
        stamps = to_stamps(dates, order, self.date_name)
        headed = [*self.dates, *(i for part, i in self.clock.items() if part == "clock")]
        zone = zone_in(" ".join(map(self._heading, headed[::-1])))
        if not self.clock and not zone:
            return stamps.utc
        local, dated = stamps.local, ~np.isnat(stamps.local)
        offsets = np.full(len(local), np.nan) if stamps.offsets is None else stamps.offsets
        timed = dated & (local.view(np.int64) % 86400 != 0)
        untimed = dated & ~timed
        if timed.any():  # among clock times, midnight is one too
            timed |= pc.match_substring(dates, ":").fill_null(False).to_numpy(zero_copy_only=False)
        if "clock" in self.clock:
            column = cells[self.clock["clock"]]
            seconds, own = to_clocks(column)
            if "minute" in self.clock:
                seconds += 60 * np.nan_to_num(to_numbers(cells[self.clock["minute"]]))
            joined = untimed & ~np.isnan(seconds)
            if np.count_nonzero(np.isnan(seconds)) > column.null_count:
                unread = untimed & ~joined & ~is_blank(column)
                tally.note("with an unreadable clock time, kept at their date", unread.sum())
            local = shifted(local, np.where(joined, seconds, 0))
            offsets, timed = np.where(joined, own, offsets), timed | joined
        if "zone" in self.clock:
            column, unzoned = cells[self.clock["zone"]], timed & np.isnan(offsets)
            offsets = np.where(unzoned, offsets_at(column, local), offsets)
            if (unknown := timed & np.isnan(offsets)).any() and not zone:
                unknown &= ~is_blank(column)
                tally.note("in an unknown time zone, taken as UTC", unknown.sum())
        if zone:
            offsets = np.where(np.isnan(offsets), zone_offset(zone), offsets)
        return shifted(local, np.where(timed, -offsets, 0))

    def degrees(self, cells: Cells, axis: str) -> np.ndarray:
        degrees = to_degrees(cells[self.places[axis]], self.mark, _SIDES[axis])
        for part, index in self._parts(axis).items():
            if part in ("min", "sec"):
                amount = np.nan_to_num(to_numbers(cells[index], self.mark))
                degrees = degrees + np.copysign(amount / (60 if part == "min" else 3600), degrees)
            else:
                negative = pc.match_substring_regex(cells[index], r"^\s*[SWsw]").fill_null(False)
                degrees = np.where(negative, -np.abs(degrees), degrees)
        heading = (self._heading(self.places[axis]),)
        if first(heading, _NEGATIVE[axis]) is not None and first(heading, _POSITIVE) is None:
            return -np.abs(degrees)
        return degrees


def on_earth(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    return (lat >= -90) & (lat <= 90) & (lon >= -360) & (lon <= 360)
