"""Which series the settings choose, and in which clusters. Each step is kept until it changes."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from stereoview.analysis.arranging import Items, Layout, layout_of
from stereoview.analysis.series.comparison import Comparison
from stereoview.analysis.series.querying import passing
from stereoview.analysis.series.trees import Tree
from stereoview.app.exhibits.explorer.curves import BOXES, Curves, boxes_of, curves_of
from stereoview.app.memo import Memo
from stereoview.comparing import Likeness
from stereoview.data.series.collection import Collection
from stereoview.errors import SettingError
from stereoview.options import options_of
from stereoview.scene.exploring import ExplorerSettings
from stereoview.workers import Progress


@dataclass(frozen=True, eq=False)
class Clusters:
    labels: np.ndarray
    tree: Tree
    linkage: str

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels)


class Names:
    """The whole collection's series, as the settings `focus` and `like` name them."""

    def __init__(self, series: Collection) -> None:
        self._names = series.names
        self.row_of = lru_cache(16)(lambda wanted: int(series.rows_of(wanted)[0]))

    def reference(self, row: int) -> int | str:
        """Its name, which outlasts a change of the file; or its row, if others share the name."""
        name = self._names[row]
        return str(name) if (self._names == name).sum() == 1 else row


class Level:
    """The whole collection, or the cluster that has been drilled into."""

    def __init__(
        self, series: Collection, rows: np.ndarray, names: Names, method: str | None = None
    ) -> None:
        self.series, self.rows = series, rows  # its rows in the whole collection
        self.progress: Progress = None
        self.memo, self._names, self._method = Memo(), names, method

    def _report(self, share: float) -> None:
        if self.progress:
            self.progress(share)

    def reference(self, place: int) -> int | str:
        return self._names.reference(int(self.rows[place]))

    def place_of(self, series: int | str | None) -> int | None:
        """Where a series that a setting names is in this level."""
        if series is None:
            return None
        place = int(np.searchsorted(self.rows, row := self._names.row_of(series)))
        return place if place < len(self.rows) and self.rows[place] == row else None

    def comparison(self, likeness: Likeness) -> Comparison:
        def make() -> Comparison:
            options = {name: o.value_in(likeness) for name, o in options_of(Likeness).items()}
            options["method"] = self._method or likeness.method
            return Comparison(self.series, progress=self._report, **options)

        return self.memo.get("comparison", likeness, make)

    def clusters(self, settings: ExplorerSettings, slot: str = "clusters") -> Clusters:
        comparison, count = self.comparison(settings.likeness), settings.explorer.clusters
        threshold = settings.merging.threshold
        linkage = comparison.linkage(threshold, settings.merging.linkage)

        def make() -> Clusters:
            labels = comparison.labels(count, threshold, linkage)
            return Clusters(labels, comparison.tree(linkage=linkage), linkage)

        return self.memo.get(slot, (comparison, count, threshold, linkage), make)

    def inner(self, text: str, settings: ExplorerSettings) -> "Level":
        label, count = map(int, text.split("/"))
        clusters = self.clusters(settings.but(clusters=count, threshold=None), "outer")

        def make() -> Level:
            if (members := clusters.labels == label).sum() < 2:
                raise SettingError(f"Cluster {label} has fewer than two series. Choose another.")
            method = self.comparison(settings.likeness).method
            return Level(self.series.take(members), self.rows[members], self._names, method)

        return self.memo.get("inner", (clusters, label), make)

    def curves(self, domain: str, settings: ExplorerSettings) -> Curves:
        names = "bins", "binning", "y_scale", "standardise", "spectrum_window"
        inputs = [settings[name] for name in names]
        return self.memo.get(domain, inputs, lambda: curves_of(self.series, domain, settings))

    def kept(self, settings: ExplorerSettings) -> np.ndarray:
        """Which series pass through every box, in both domains."""
        kept = np.ones(len(self.rows), bool)
        for domain in (domain for domain, name in BOXES.items() if settings[name]):
            curves = self.curves(domain, settings)
            for slot, box in enumerate(boxes_of(settings[BOXES[domain]], curves.dated)):
                test = partial(passing, curves.steps, curves.values, box)
                kept &= self.memo.get((domain, slot), (curves, box), test)
        return kept

    def nearest(self, place: int, settings: ExplorerSettings) -> tuple[np.ndarray, np.ndarray]:
        comparison, count = self.comparison(settings.likeness), settings.explorer.neighbours
        inputs = comparison, place, count
        return self.memo.get("nearest", inputs, lambda: comparison.nearest(place, count))

    def layout(self, settings: ExplorerSettings) -> Layout:
        comparison = self.comparison(settings.likeness)
        items, seed = Items(len(self.rows), comparison.distances), settings.likeness.seed
        return self.memo.get("layout", comparison, lambda: layout_of(items, seed, self._report))


@dataclass(frozen=True, eq=False)
class Selection:
    """Series are counted within the level."""

    level: Level
    curves: Curves
    clusters: Clusters | None
    method: str  # in words, if anything has been compared
    listed: np.ndarray  # those that pass, in the order of the panels
    focus: int | None = None  # one of them
    like: int | None = None
    distances: np.ndarray | None = None  # from `like` to each one listed

    @cached_property
    def kept(self) -> np.ndarray:
        kept = np.zeros(len(self.level.rows), bool)
        kept[self.listed] = True
        return kept

    def listed_series(self) -> Collection:
        if not len(self.listed):
            raise SettingError("No series stays inside every box. Widen one, or take it away.")
        return self.level.series.take(self.listed)


def selection_of(whole: Level, settings: ExplorerSettings, progress: Progress) -> Selection:
    own, level = settings.explorer, whole
    level.progress = progress
    for text in own.inside or ():
        level = level.inner(text, settings)
        level.progress = progress
    clustered = own.lines != "plain" or own.view == "dendrogram"
    clusters = level.clusters(settings) if clustered else None
    like, kept = level.place_of(own.like), level.kept(settings)
    compared = clustered or like is not None or own.view == "layout"
    method = level.comparison(settings.likeness).description if compared else ""
    listed, distances = np.flatnonzero(kept), None
    if like is not None:
        near, distances = level.nearest(like, settings)
        listed, distances = np.r_[like, near[kept[near]]], np.r_[0, distances[kept[near]]]
    curves = level.curves(own.domain, settings)
    selection = Selection(level, curves, clusters, method, listed, None, like, distances)
    focus = level.place_of(own.focus)
    if focus is None or not selection.kept[focus]:
        focus = int(listed[0]) if len(listed) else None
    return replace(selection, focus=focus)
