"""Photos under one set of weights: their tree, its events, neighbours and places in 3D."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from stereoview.albums import Cutting
from stereoview.analysis.photos.joining import USUAL_CUT, linkage_of_photos
from stereoview.analysis.photos.keeping import kept_linkage
from stereoview.analysis.photos.likeness import Likeness
from stereoview.analysis.series.trees import Tree
from stereoview.data.photos.index import Index

if TYPE_CHECKING:
    from stereoview.analysis.arranging import Items

_SUB_CUT = 0.6  # of the events' cut
_CLEAR_GAP, _LOWEST_ROOT = 0.3, 0.7
_FEWEST = 12  # photos, among fewer of which any gap may be chance


@dataclass(frozen=True, eq=False)
class Grouping:
    likeness: Likeness
    index: Index | None = None  # in which to keep the tree

    @cached_property
    def tree(self) -> Tree:
        """Every photo is a leaf. Its `distances` are empty: use `between`."""
        likeness, every = self.likeness, np.arange(len(self.likeness))
        linkage = kept_linkage(likeness, self.index) if self.index else linkage_of_photos(likeness)
        return Tree(every, every, np.empty((0, 0)), linkage)

    @cached_property
    def items(self) -> "Items":
        """For `arranging.layout_of`."""
        from stereoview.analysis.arranging import Items

        return Items(len(self.likeness), self.between)

    def between(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self.likeness.between(rows, others)

    def nearest(self, photo: int, count: int = 8) -> tuple[np.ndarray, np.ndarray]:
        """The other photos that are most like one, nearest first, and their distances."""
        return self.likeness.nearest(photo, count)

    @cached_property
    def default_cut(self) -> float:
        """1, unless that shows nothing and there is a clear gap between two merges elsewhere.

        It shows nothing when one event holds every photo, or when most photos are alone.
        """
        linkage, count = self.tree.linkage, len(self.likeness)
        heights = linkage[:, 2]
        alone = np.count_nonzero(linkage[heights >= USUAL_CUT, :2] < count)
        if count < _FEWEST or not (_LOWEST_ROOT < heights[-1] < USUAL_CUT or alone > 2 * count / 3):
            return USUAL_CUT
        upper = heights[(count - 1) // 2 :]
        gaps = np.diff(upper)
        at = int(gaps.argmax())
        return float(upper[at : at + 2].mean()) if gaps[at] >= _CLEAR_GAP else USUAL_CUT

    def cut_of(self, cutting: Cutting) -> float:
        """The height at which those options cut the tree."""
        if cutting.events is None:
            return self.default_cut if cutting.event_cut is None else cutting.event_cut
        heights = self.tree.linkage[::-1, 2]
        steps = np.r_[max(1.08 * heights.max(initial=0), USUAL_CUT), heights, 0]
        at = min(cutting.events, len(self.likeness))
        return float(steps[at - 1 : at + 1].mean())

    def events(self, cutting: Cutting | None = None) -> np.ndarray:
        """A number for each photo, from 0 for the earliest event. Those with no time come last."""
        cutting = cutting or Cutting()
        if cutting.events:
            return self._numbered(n=cutting.events)
        return self._numbered(threshold=self.cut_of(cutting))

    def sub_events(self, cutting: Cutting | None = None) -> np.ndarray:
        """Likewise for a lower cut, so that each lies within one event."""
        return self._numbered(threshold=_SUB_CUT * self.cut_of(cutting or Cutting()))

    def _numbered(self, n: int | None = None, threshold: float | None = None) -> np.ndarray:
        if len(self.likeness) == 1:
            return np.zeros(1, int)
        labels = self.tree.cut(n, threshold)
        in_time = labels[np.argsort(self.likeness.traits.seconds, kind="stable")]
        return np.argsort(np.argsort(np.unique(in_time, return_index=True)[1]))[labels]
