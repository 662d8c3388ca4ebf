"""The pictures in view, which are one branch of the tree, and the groups that they fall into."""

import heapq
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stereoview.analysis.arranging import Branches
from stereoview.analysis.photos.events import Grouping
from stereoview.app.exhibits.cards import cluster_inks
from stereoview.app.exhibits.photos.shelf import Shelf

MOST_GROUPS, MOST_PICTURES = 24, 130
_PARTS = 6  # of a sub-event that has too many pictures to show


@dataclass(frozen=True, eq=False)
class Selection:
    shelf: Shelf
    grouping: Grouping
    whole: Branches
    events: np.ndarray  # of every photo in the album, as are the sub-events
    sub_events: np.ndarray
    node: int

    def _under(self, node: int) -> np.ndarray:
        return self.whole.order[slice(*self.whole.spans[node])]

    @cached_property
    def photos(self) -> np.ndarray:
        """In the tree's order."""
        return self._under(self.node)

    def count(self, labels: np.ndarray) -> int:
        return len(np.unique(labels[self.photos]))

    @cached_property
    def _parts(self) -> tuple[list[int], str]:
        """Events; or within one, its sub-events. The largest branch is always split next."""
        is_all = len(self.photos) == len(self.shelf)
        labels, noun, most = self.events, "event", MOST_GROUPS
        if self.count(labels) == 1 and (not is_all or len(self.photos) > MOST_PICTURES):
            labels, noun = self.sub_events, "sub-event"
            if self.count(labels) == 1 and len(self.photos) > MOST_PICTURES:
                labels, noun, most = np.arange(len(labels)), "group", _PARTS
        waiting, done = [(0, self.node)], list[int]()
        while waiting and len(waiting) + len(done) < most:
            node = heapq.heappop(waiting)[1]
            if labels[self._under(node)[0]] == labels[self._under(node)[-1]]:
                done.append(node)
                continue
            for child in self.whole.children[node - len(self.shelf)].tolist():
                heapq.heappush(waiting, (-len(self._under(child)), child))
        nodes = done + [node for _, node in waiting]
        nodes.sort(key=lambda node: self.shelf.turn[self._under(node)].min())
        return nodes, noun if len(nodes) == self.count(labels) else "group"

    @property
    def noun(self) -> str:
        """What a group is."""
        return self._parts[1]

    @cached_property
    def groups(self) -> list[np.ndarray]:
        """The earliest first."""
        return [*map(self._under, self._parts[0])]

    @cached_property
    def labels(self) -> np.ndarray:
        """The group of every photo in the album, or -1 for those out of view."""
        labels = np.full(len(self.shelf), -1)
        for label, photos in enumerate(self.groups):
            labels[photos] = label
        return labels

    @cached_property
    def inks(self) -> np.ndarray:
        return cluster_inks(self.labels)

    def inside(self, photo: int) -> "Selection":
        """The group that holds a photo. If the photo is out of view, nothing changes."""
        if self.labels[photo] < 0:
            return self
        node = self._parts[0][self.labels[photo]]
        return Selection(self.shelf, self.grouping, self.whole, self.events, self.sub_events, node)

    @cached_property
    def branches(self) -> Branches:
        """Its items are the photos in view, in the order of their numbers."""
        whole, (start, end) = self.whole, self.whole.spans[self.node]
        kept = (whole.spans[:, 0] >= start) & (whole.spans[:, 1] <= end)
        numbers = kept.cumsum() - 1
        return Branches(
            numbers[self.photos],
            whole.spans[kept] - start,
            whole.places[kept] - start,
            whole.heights[kept],
            numbers[whole.children[kept[len(self.shelf) :]]],
        )
