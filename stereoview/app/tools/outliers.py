"""Show the strangest samples, with the balance of space and time in hand."""

from pathlib import Path

import numpy as np
import pandas as pd

from stereoview.analysis.outliers import OutlierFinder
from stereoview.analysis.prediction.history import as_times
from stereoview.app.comparison import Comparison
from stereoview.app.marks import Label, Mark
from stereoview.app.page import Key
from stereoview.app.plot import Curve, Plot
from stereoview.app.running import Start
from stereoview.app.tools.base import SEARCHING, Result, Tool
from stereoview.data.quantity import number_text
from stereoview.data.samples import COLUMNS
from stereoview.data.writing import write_csv
from stereoview.errors import SettingError
from stereoview.files import unused_name
from stereoview.scene import colours
from stereoview.scene.drawables import Dots, Lines
from stereoview.scene.region import region_of
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.scene.ticks import place_text
from stereoview.workers import Progress

_LISTED, _MOST_STEMS, _MOST_DOTS = 8, 60, 20_000
_CROWDED = 0.03  # nearer than this in the scene, numbers share a label
_KINDS = {
    "place": (colours.OBJECTS[1], "Odd place"),
    "time": (colours.FALSE_ALARM, "Odd time"),
    "both": (colours.OBJECTS[4], "Odd place and time"),
    "combination": (colours.OBJECTS[0], "Odd time for its place"),
}
_AWAY = np.hypot(*(np.indices((52, 68)) - np.array([26, 34])[:, None, None]))
_RING = np.where(np.abs(_AWAY - 14)[..., None] < 3.5, colours.INK, colours.BACKGROUND).astype("u1")


def _finder(comparison: Comparison, settings: Settings) -> OutlierFinder:
    if not (points := comparison.points):
        raise SettingError("Outliers are found among samples. Open a table, or add --samples.")
    how = settings.tools.neighbours, settings.tools.weights

    def made() -> OutlierFinder:
        table = points.table.assign(time=as_times(points.table.time, "times of the samples"))
        if strays := table.attrs.get("strays"):  # gridding sets the very strangest aside
            table = pd.concat([table, pd.DataFrame(strays, columns=COLUMNS)], ignore_index=True)
        return OutlierFinder(table, *how)

    return comparison.findings.get("outlier finder", how, made)


def _found(comparison: Comparison, settings: Settings) -> tuple[pd.DataFrame, int]:
    """The certain and the possible outliers, the strangest first; and the number of samples."""
    which = settings.tools.strangest, settings.tools.space_share
    with SEARCHING:
        finder = _finder(comparison, settings)
        return comparison.findings.get(
            "outliers", (finder, which), lambda: (finder.table(*which, possible=True), len(finder))
        )


def outlier_frames(comparison: Comparison, settings: Settings) -> list[int]:
    """The first frame that holds each outlier."""
    times = _found(comparison, settings)[0].time.to_numpy("M8[s]")
    return np.searchsorted(comparison.times[:-1], times).tolist()


class Outliers(Tool):
    title = "Find outliers"

    def shown(
        self, comparison: Comparison, settings: Settings, progress: Progress
    ) -> tuple[Comparison, Settings]:
        return comparison, settings.but(eyes="truth")

    def result(
        self, comparison: Comparison, settings: Settings, start: Start | None, progress: Progress
    ) -> Result:
        (found, total), space, tools = (
            _found(comparison, settings),
            comparison.space,
            settings.tools,
        )
        chosen = min(tools.look_at, len(found)) - 1
        first = max(chosen, 0) // _LISTED * _LISTED
        listed = range(first, min(first + _LISTED, len(found)))
        spots, beyond = _spots(found, space)
        on_map, certain = settings["scene"] == "map", found.certain.to_numpy()
        in_view = region_of(space, settings.subject).holds(spots) | on_map
        spots[:, 2] *= not on_map

        marks = [] if settings["points"] else [self._others(comparison, settings)]
        keys = [Key(*key, "dot") for kind, key in _KINDS.items() if kind in set(found.unusual_in)]
        keys += [Key(_RING, "Hollow: only possible")] * (not certain.all())
        keys += [Key(colours.RULE, "Other samples", "dot")] * len(marks)
        marks += _dots(found, spots, in_view, chosen)
        if settings["overlay"]:
            marks += _labels(found, spots, beyond, [rank for rank in listed if in_view[rank]])

        def save(stem: str) -> list[Path]:
            write_csv(found, path := unused_name(f"{stem}-outliers", ".csv"))
            return [path]

        words = [_line(rank, found.iloc[rank]) for rank in listed]
        if chosen >= 0:
            words.append(_story(chosen, found.iloc[chosen], comparison))
        return Result(
            marks,
            keys,
            _plot(found, chosen),
            words,
            subtitle=f"{certain.sum():,} certain and {(~certain).sum():,} possible outliers among "
            f"{total:,} samples{', of all dates' * on_map}",
            hides_solids=tools.among == "samples",
            save=save,
        )

    def _others(self, comparison: Comparison, settings: Settings) -> Mark:
        space, subject, points = comparison.space, settings.subject, comparison.points
        assert points

        def thinned() -> Dots:
            spots = np.concatenate([dots.places for dots in points.dots(0, None, space)])
            if subject.scene == "map":
                spots = np.unique(spots[:, :2].round(3), axis=0)
            else:
                spots = spots[region_of(space, subject).holds(spots)]
            some = np.random.default_rng(0).permutation(len(spots))[:_MOST_DOTS]
            return Dots(spots[some], colours.RULE, 3)

        return self._memo.get("others", (space, subject.scene, subject.cut, subject.tilt), thinned)


def _spots(found: pd.DataFrame, space: Space) -> tuple[np.ndarray, np.ndarray]:
    """Where the rows lie in the cube, and which lie so far out that they are put on its side."""
    floor = space.on_floor(np.column_stack(space.near((found.lon, found.lat))))
    spots = np.column_stack([floor, space.position(2, found.time.to_numpy("M8[s]"))])
    inside = spots.clip(0, space.extent)
    return inside, np.abs(spots - inside).max(axis=1) > 0.1


def _dots(found: pd.DataFrame, spots: np.ndarray, in_view: np.ndarray, chosen: int) -> list[Mark]:
    """Each has a stem down to its place on the floor, which shows depth without glasses too."""
    certain, ranks = found.certain.to_numpy(), np.arange(len(found))
    size = float(np.interp(np.log10(len(found)), (1.5, 3), (20, 9)))
    stems: list[Mark] = []
    possible: list[Mark] = []
    sure: list[Mark] = []
    for kind, (ink, _) in _KINDS.items():
        own = in_view & (found.unusual_in == kind).to_numpy()
        tops = spots[own & certain & (ranks < _MOST_STEMS) & (spots[:, 2] > 0)]
        stems.append(Lines(np.stack([tops, tops * (1, 1, 0)], axis=1), (*ink[:3], 110), 1.5))
        possible.append(Dots(spots[own & ~certain], ink, 0.85 * size))
        sure.append(Dots(spots[own & certain], ink, size))
    holes = Dots(spots[in_view & ~certain], colours.BACKGROUND, 0.42 * size)
    halo = Dots(spots[in_view & (ranks == chosen)], colours.INK, size + 18)
    return [*stems, halo, *possible, holes, *sure]


def _labels(
    found: pd.DataFrame, spots: np.ndarray, beyond: np.ndarray, ranks: list[int]
) -> list[Mark]:
    crowds: dict[int, list[str]] = {}
    for rank in ranks:
        near = (first for first in crowds if np.linalg.norm(spots[first] - spots[rank]) < _CROWDED)
        crowds.setdefault(next(near, rank), []).append(
            f"{rank + 1}{' (far off)' * int(beyond[rank])}"
        )
    return [
        Label(", ".join(names), spots[first], _KINDS[found.unusual_in.iloc[first]][0])
        for first, names in reversed(crowds.items())
    ]


def _line(rank: int, row: pd.Series) -> str:
    return f"{rank + 1}. {row.time:%Y-%m-%d}, {place_text(row.lon, row.lat)}"


def _story(rank: int, row: pd.Series, comparison: Comparison) -> str:
    assert comparison.points
    value = f"{number_text(row.value)} {comparison.points.table.attrs.get('units', '')}".strip()
    sureness = "certain" if row.certain else "possible"
    return f"Number {rank + 1}, of value {value}, is {sureness}. {_KINDS[row.unusual_in][1]}."


def _plot(found: pd.DataFrame, chosen: int) -> Plot:
    ranks, weights = np.arange(1, len(found) + 1), found.strangeness.to_numpy()
    curves = [
        Curve(ranks[rows], weights[rows], ink, label, dots=7 * (len(found) <= 60))
        for rows, ink, label in (
            (found.certain.to_numpy(), colours.INK, "certain"),
            (~found.certain.to_numpy(), colours.RULE, "possible"),
        )
    ]
    return Plot("Strangeness", "rank", curves, chosen + 1 if chosen >= 0 else None)
