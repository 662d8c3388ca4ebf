"""What the tracker believes of each body, and a frame whose gaps are filled from those beliefs."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import ndimage

from stereoview.analysis.tracking.correlation import EDGE, shaded
from stereoview.analysis.tracking.patches import Patch, Window

_BLUR = 2.5  # cells over which what is seen at a gap's rim corrects the belief inside it
_MEMORY = 12  # frames for which a part may stay unseen while the rest of its body is in view


@dataclass(frozen=True, eq=False)
class Body:
    """An object as last seen. Number 0 is a bystander: watched only so as not to be mistaken."""

    look: Patch  # its shaded values and a rim of its surroundings; NaN beyond, and where unknown
    unseen: np.ndarray  # over `look`, the frames since each cell was observed
    clear: float  # the share of it and its rim that was observed
    number: int = 0
    family: int = 0  # the picked object that it descends from
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))  # cells a frame, (y, x)
    doubt: float = 64.0  # the variance of that velocity
    carry: np.ndarray = field(default_factory=lambda: np.zeros(2))  # a fraction of a cell moved
    correlation: float = 1.0
    steps: int = 0
    hidden: int = 0  # frames in a row under cloud,
    lost: int = 0  # missing in clear view,
    passing: int = 0  # or overlapping another body that it is moving through

    @cached_property
    def mask(self) -> Patch:
        return self.look.holding(self.look.cells > EDGE)

    @property
    def outskirts(self) -> Patch:
        """Its cells and its rim."""
        return self.mask.holding(ndimage.maximum_filter(self.mask.cells, 7))

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.mask.cells))

    @property
    def radius(self) -> float:
        return float(np.sqrt(self.size / np.pi))

    @cached_property
    def centre(self) -> np.ndarray:
        return self.mask.centre() + self.carry

    def moved(self, shift: np.ndarray) -> "Body":
        whole = np.rint(shift)
        return replace(self, look=self.look.moved(whole), carry=shift - whole)


@dataclass(frozen=True, eq=False)
class Frame:
    values: np.ndarray
    level: float
    floor: float
    seen: np.ndarray | None  # cells observed in some frame so far; None where gaps stay unfilled
    footprint: np.ndarray | None = None  # where a resampled grid has a source
    solid: np.ndarray | None = None  # gaps that are land, and not cloud

    @property
    def window(self) -> Window:
        return Window(0, 0, *self.values.shape)

    def has_lost(self, mask: Patch) -> bool:
        """Whether half of a mask, or more, lies off the map."""
        on_map = (
            np.broadcast_to(True, self.values.shape) if self.footprint is None else self.footprint
        )
        return bool(Patch(on_map).over(mask.window)[mask.cells].mean() <= 0.5)

    def is_aground(self, mask: Patch) -> bool:
        """Whether half of a mask, or more, lies on land."""
        if self.solid is None:
            return False
        return bool(Patch(self.solid).over(mask.window)[mask.cells].mean() >= 0.5)

    def afloat(self, mask: Patch) -> Patch:
        """A mask without what is only supposed to have drifted off the map, or onto land."""
        inside = mask.window.inside(self.window)
        index, cells = inside.index_in(self.window), mask.over(inside)
        kept = cells.copy()
        if self.solid is not None:
            kept &= ~self.solid[index]
        if self.footprint is not None:
            kept &= self.footprint[index] | ~np.isnan(self.values[index])
        return Patch(kept if kept.any() else cells, inside.top, inside.left).trimmed()

    def shaded(self, window: Window) -> Patch:
        values = Patch(self.values).over(window, np.nan)
        return Patch(shaded(values, self.level, self.floor), window.top, window.left)


class Sighting:
    """Part of a frame, completed under cloud by the bodies expected there, and cut into pieces."""

    def __init__(self, frame: Frame, window: Window, expected: list[Body]) -> None:
        self.frame, self.window = frame, window.inside(frame.window)
        self.scene = frame.shaded(self.window)
        self.observed = self.scene.holding(~np.isnan(self.scene.cells))
        self.unseen = self.scene.holding((~self.observed.cells).astype(np.int16))
        self.filled = self.scene
        if frame.seen is not None and not self.observed.cells.all():
            self.filled = self.scene.holding(self._completed(expected, frame.seen))
        labels, count = ndimage.label(self.filled.cells > EDGE, np.ones((3, 3)))
        self.labels = self.scene.holding(labels)
        self.sizes = self._counted(labels, count)
        self.sizes_seen = self._counted(labels[self.observed.cells], count)
        self._slices = ndimage.find_objects(labels)

    @staticmethod
    def _counted(labels: np.ndarray, count: int) -> np.ndarray:
        return np.bincount(labels[labels > 0], minlength=count + 1)

    def _completed(self, expected: list[Body], seen: np.ndarray) -> np.ndarray:
        """The belief, plus its error where that was observed, spread into the gaps."""
        observed, belief = self.observed.cells, np.zeros(self.window.shape, np.float32)
        for body in expected:
            here = body.look.window.index_in(self.window)
            there = self.window.index_in(body.look.window)
            fresh = body.unseen[there] < body.hidden + _MEMORY
            belief[here] = np.fmax(belief[here], body.look.cells[there] * fresh)
            older = (body.unseen[there] + 1) * (body.mask.cells[there] & ~observed[here])
            self.unseen.cells[here] = np.maximum(self.unseen.cells[here], older)
        error = np.where(observed, self.scene.cells - belief, 0)
        error, support = ndimage.gaussian_filter(
            np.array([error, observed], np.float32), _BLUR, axes=(1, 2), radius=6
        )
        error /= support + np.float32(0.03)
        # A gap that has never been observed may be land: nothing grows into it, unless it is thin.
        index = self.window.index_in(self.frame.window)
        shut = ~seen[index] & (support < 0.5)
        error[shut & (error > 0)] = 0
        if self.frame.solid is not None:
            belief[shut & self.frame.solid[index]] = 0
        return np.where(observed, self.scene.cells, np.clip(belief + error, 0, 1))

    def overlaps(self, patch: Patch) -> np.ndarray:
        """How many of a patch's true cells each piece holds."""
        return self._counted(self.labels.over(patch.window)[patch.cells], len(self.sizes) - 1)

    def window_of(self, piece: int) -> Window:
        (rows, columns), (top, left) = self._slices[piece - 1], self.window[:2]
        return Window(top + rows.start, left + columns.start, top + rows.stop, left + columns.stop)

    def is_cut_off(self, piece: int) -> bool:
        """Whether a piece may go on beyond the part of the frame that was looked at."""
        wider = self.window_of(piece).widened(1).inside(self.frame.window)
        return wider.inside(self.window) != wider

    def mask(self, pieces: list[int], rim: int = 0) -> Patch:
        sides = np.array([self.window_of(piece) for piece in pieces])
        window = Window(*sides[:, :2].min(0).tolist(), *sides[:, 2:].max(0).tolist()).widened(rim)
        chosen = np.zeros(len(self.sizes), bool)
        chosen[pieces] = True
        return Patch(chosen[self.labels.over(window)], window.top, window.left)

    def body(self, pieces: list[int], like: Body | None = None, **changes: Any) -> Body:
        """The body that these pieces make, with the history of `like`."""
        rim = int(np.clip(np.sqrt(self.sizes[pieces].sum() / np.pi) / 2, 3, 12))
        mask = self.mask(pieces, rim)
        near = ndimage.maximum_filter(mask.cells, 2 * rim + 1)
        values, observed = self.filled.over(mask.window, np.nan), self.observed.over(mask.window)
        known = mask.cells | (near & observed & (values < EDGE))
        fresh: dict[str, Any] = {
            "look": mask.holding(np.where(known, values, np.nan)),
            "unseen": self.unseen.over(mask.window),
            "clear": float(observed[near].mean()),
            "carry": np.zeros(2),
        }
        fresh |= {"hidden": 0, "lost": 0, "passing": 0} | changes
        return replace(like, **fresh) if like else Body(**fresh)
