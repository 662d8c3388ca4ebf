"""What the panels list: the series that pass, or the means of their clusters."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stereoview.app.exhibits.explorer.selection import Selection
from stereoview.data.quantity import number_text
from stereoview.scene import colours
from stereoview.scene.drawables import Colour

PLAIN: Colour = colours.FALSE_ALARM
_MOST_KINDS = 3


def cluster_ink(label: int) -> Colour:
    return colours.CLUSTERS[label % len(colours.CLUSTERS)]


@dataclass(frozen=True, eq=False)
class Entries:
    selection: Selection
    series: np.ndarray  # the one that each entry gives the focus to
    current: int  # the entry in focus
    means: np.ndarray | None = None  # a row for each entry, if they are clusters

    def __len__(self) -> int:
        return len(self.series)

    def label(self, entry: int) -> int | None:
        clusters = self.selection.clusters
        return int(clusters.labels[self.series[entry]]) if clusters else None

    def ink(self, entry: int) -> Colour:
        return PLAIN if (label := self.label(entry)) is None else cluster_ink(label)

    def values(self, entry: int) -> np.ndarray:
        curves = self.selection.curves
        return curves.values[self.series[entry]] if self.means is None else self.means[entry]

    def name(self, entry: int) -> str:
        if self.means is not None:
            return f"Cluster {self.label(entry)}"
        return str(self.selection.level.series.names[self.series[entry]])

    def note(self, entry: int) -> str:
        """Beside its name."""
        if self.means is not None:
            return f"{len(self._members(entry)):,} series"
        distances = self.selection.distances
        return "" if distances is None or not entry else f"{distances[entry]:.3g}"

    def page(self, size: int) -> range:
        """The run of that many entries that holds the one in focus."""
        first = self.current // size * size
        return range(first, min(first + size, len(self)))

    def _members(self, entry: int) -> np.ndarray:
        listed, clusters = self.selection.listed, self.selection.clusters
        if self.means is None or not clusters:
            return self.series[entry : entry + 1]
        return listed[clusters.labels[listed] == self.label(entry)]

    def details(self) -> list[tuple[str, str]]:
        """What was given with the entry in focus, and then its own figures."""
        series, members = self.selection.level.series, self._members(self.current)
        rows = [(str(n), _summary(column)) for n, column in series.details.iloc[members].items()]
        if self.means is not None:
            rows.insert(0, ("Members", f"{len(members):,}"))
        elif (label := self.label(self.current)) is not None:
            rows.insert(0, ("Cluster", str(label)))
        if self.selection.distances is not None and self.means is None:
            rows.insert(0, ("Distance", number_text(self.selection.distances[self.current])))
        values = self.values(self.current)
        if (seen := values[~np.isnan(values)].astype(float)).size:
            figures = {"Mean": seen.mean(), "Deviation": seen.std()}
            figures |= {"Least": seen.min(), "Greatest": seen.max()}
            rows += [(name, number_text(round(value, 7))) for name, value in figures.items()]
        if self.means is None:
            length = series.lengths[members[0]]
            gaps = np.isnan(series.values[members[0], :length]).sum()
            rows += [("Points", f"{length:,}"), *[("Missing", f"{gaps:,}")] * bool(gaps)]
        return rows


def _summary(column: Any) -> str:
    """One value, the range of some numbers, or the commonest of some words."""
    if (column := column.dropna()).empty:
        return "unknown"
    if column.dtype.kind in "iuf":
        return " to ".join(dict.fromkeys(f"{end:.6g}" for end in (column.min(), column.max())))
    counts = column.astype(str).value_counts().head(_MOST_KINDS)
    return ", ".join(f"{word} ({n:,})" if len(column) > 1 else word for word, n in counts.items())


def entries_of(selection: Selection, patterns: bool) -> Entries:
    listed, focus, clusters = selection.listed, selection.focus, selection.clusters
    if not (patterns and clusters and len(listed)):
        return Entries(selection, listed, int((listed == focus).argmax()) if len(listed) else 0)
    curves, labels = selection.curves, clusters.labels[listed]

    def means() -> np.ndarray:
        """On a logarithmic axis they are geometric, and so lie amid their members."""
        heights = curves.values[listed]
        if curves.y.log:
            heights = np.log10(np.maximum(heights, np.float32(curves.y.at(0))))
        means = pd.DataFrame(heights, copy=False).groupby(labels).mean().to_numpy()
        return 10**means if curves.y.log else means

    present, first = np.unique(labels, return_index=True)
    current = int(np.searchsorted(present, clusters.labels[focus]))
    inputs = curves, clusters, listed.tobytes()
    return Entries(
        selection, listed[first], current, selection.level.memo.get("means", inputs, means)
    )
