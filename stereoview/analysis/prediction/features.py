"""What the default model is told about a place and a time.

Every weight of the regression has the same penalty, so a feature's scale says how far it is
trusted. The wide and the long-lived are scaled down: they vary from bloom to bloom, and a record
of any length holds few blooms.
"""

from collections.abc import Iterator

import numpy as np

from stereoview.analysis.prediction.history import History, Places, days_of
from stereoview.analysis.prediction.shore import shore_at
from stereoview.analysis.prediction.surroundings import Surroundings
from stereoview.reading import KM_PER_DEGREE

_STATION_KM, _KM = 0.1, (1, 3, 8, 20, 50, 150, 400)
_LIVES = (1, 3, 10, 30, 120, 1500)  # days
_WIDE_KM, _WIDE_SCALE = 150, 0.6
# Of the samples, the events, the graded values and the high values.
_FLOORS = np.array([0.1, 0.05, 0.05, 0.05], np.float32)[:, None]
_SCALES = np.array([0.6, 0.7, 1.3, 1.0], np.float32)[:, None]
_FLANKS = ((8, 14), (20, 40))  # km: the reach, and how far to the side
_STATES = ((3, 10), (20, 4), (50, 30))  # km, days


class Features:
    """With `stations`, they include the record of the very spot.

    That helps at a point. A cell's centre is seldom a station, so with it every cell would be
    taken for a place that nobody has thought worth sampling.
    """

    def __init__(self, history: History, surroundings: Surroundings, stations: bool) -> None:
        self._history, self._sums = history, surroundings.sums
        self._station_km = (_STATION_KM,) if stations else ()
        ones, ratio = np.ones(len(history.time)), history.ratio.clip(0, 1500)
        # Counts under the level warn of a bloom, and those far over it last.
        graded = np.log10(1 + 20 * ratio) / 2
        self._amounts = np.column_stack([ones, history.events, graded, ratio >= 20])
        self._graded = np.column_stack([ones, graded])
        self._peaks = np.column_stack([ones, ratio**0.6])
        self._excess = self._excess_over_neighbours()
        year = np.array([ones, *_season(history.time)])
        self._seasonal = np.vstack([year, year * history.events]).T.copy()

    def at(self, places: Places) -> Iterator[np.ndarray]:
        """Blocks of shape (features, places)."""
        setting, landward = shore_at(places.lon, places.lat)
        yield from self._record(places)
        yield from self._strength(places)
        yield from self._flanks(places, landward)
        yield from self._coast(places, setting[:, places.site])
        yield from self._tendency(places)
        yield from self._time_of_year(places)

    def _record(self, places: Places) -> Iterator[np.ndarray]:
        """Logarithms of sums, whose differences can express any share or trend."""
        for km in (*self._station_km, *_KM):
            wide = km >= _WIDE_KM  # where years of samples tell only the date
            sums = self._sums(self._amounts, places, km, _LIVES[:-1] if wide else _LIVES)
            sums += _FLOORS
            np.log(sums, out=sums)
            sums *= _SCALES * (_WIDE_SCALE if wide else 1)
            yield from sums

    def _strength(self, places: Places) -> Iterator[np.ndarray]:
        """A mean that leans towards the highest values."""
        for km in (1, 3, 8, 20, 50, 150):
            sums = self._sums(self._peaks, places, km, (3, 10))
            yield 0.5 * np.log(0.01 + sums[:, 1] / (sums[:, 0] + 0.2))

    def _flanks(self, places: Places, landward: np.ndarray) -> Iterator[np.ndarray]:
        """Inshore, offshore and both ways along the coast: blooms tend to arrive from one side."""
        x, y = landward
        for km, offset in _FLANKS:
            for east, north in ((x, y), (-x, -y), (y, -x), (-y, x)):
                flank = _moved(places, offset * east, offset * north)
                yield 2.5 * _mean(self._sums(self._graded, flank, km, (4, 15)))

    def _coast(self, places: Places, setting: np.ndarray) -> Iterator[np.ndarray]:
        """A bloom nearby means one thing on a beach, and another at the head of a bay."""
        yield 3.5 * setting
        for km, life in _STATES:
            yield 2.5 * setting * _mean(self._sums(self._graded, places, km, [life]))

    def _tendency(self, places: Places) -> Iterator[np.ndarray]:
        """How far a site has run above or below its neighbours during blooms."""
        for km in (*self._station_km, 1, 3, 8):
            sums = self._sums(self._excess, places, km, (20, 150, 3000))
            yield 4 * sums[:, 1] / (sums[:, 0] + 1)

    def _time_of_year(self, places: Places) -> Iterator[np.ndarray]:
        """The season, and the share of events around here at this season in other years."""
        sine, cosine = season = _season(places.time)
        yield season
        usual = self._history.base_rate(places.known).astype(np.float32)
        for km in (8, 50, 150):
            sums = self._sums(self._seasonal, places, km, [3000]).reshape(2, 3, -1)
            # Each sample weighs 1 + the cosine of its distance round the year.
            weight, events = (sums[:, 0] + sine * sums[:, 1] + cosine * sums[:, 2]).clip(0)
            yield 3 * np.log((events + 12 * usual) / (weight + 12))[None]

    def _excess_over_neighbours(self) -> np.ndarray:
        """For each sample, how much bloom was around it, and that times its own excess."""
        time, graded = self._history.time, self._graded[:, 1]
        then = self._history.own._replace(cutoff=time, known=np.searchsorted(time, time, "right"))
        sums = self._sums(self._graded, then, 20, [5])[0]
        weight, total = (sums - 0.9 * self._graded.T).clip(0)  # less the sample itself
        around = (total / (weight + 0.3)).clip(max=2)
        bloom = np.minimum(around / 2, 0.3)
        return np.column_stack([bloom, bloom * (graded - around)])


def _mean(sums: np.ndarray) -> np.ndarray:
    """For each life; near 0 where there are few samples."""
    return sums[:, 1] / (sums[:, 0] + 0.5)


def _moved(places: Places, east: np.ndarray | float, north: np.ndarray | float) -> Places:
    km_per_degree_east = KM_PER_DEGREE * np.cos(np.radians(places.lat)).clip(0.01)
    return places._replace(
        lon=places.lon + east / km_per_degree_east, lat=places.lat + north / KM_PER_DEGREE
    )


def _season(time: np.ndarray) -> np.ndarray:
    angle = 2 * np.pi * days_of(time) / 365.2425
    return np.array([np.sin(angle), np.cos(angle)], np.float32)
