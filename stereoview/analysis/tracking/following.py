"""Carry bodies from one frame to the next: find each, then settle splits, merges and losses."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from stereoview.analysis.tracking.correlation import pearson
from stereoview.analysis.tracking.patches import Patch
from stereoview.analysis.tracking.sighting import Body, Frame
from stereoview.analysis.tracking.watching import (
    LEAST_CELLS,
    LEAST_SHARE,
    found,
    reach,
    sight,
    with_bystanders,
)
from stereoview.studies import Tracking

_HIDDEN_BELOW = 0.2  # share of a body that is observed
_SOUGHT_FRAMES = 3  # after a loss
_HIDDEN_FRAMES = 20
_RECOGNISED = 0.5  # the correlation at which a lost object is taken up again
_PASSING_FRAMES = 30  # two bodies that would take longer to cross have merged


@dataclass(frozen=True, eq=False)
class Outcome:
    """What became of an object in one frame."""

    body: Body
    mask: Patch | None  # None where it has ended
    correlation: float = np.nan
    visible: float = 1.0
    event: str = ""
    reason: str = ""  # why the track broke: the end of a sentence about the object
    pieces: int = 1
    parent: int | None = None
    into: int | None = None


def _seniority(body: Body) -> tuple[bool, bool, int, int]:
    """Sorts first the body whose number a merged object keeps."""
    return not body.number, body.lost > 0, -body.size, body.number


class Step:
    """One frame's work. It gives the `bodies` that go on, and each object's `outcomes`."""

    def __init__(
        self, before: list[Body], frame: Frame, frames: float, numbers: Iterator[int], how: Tracking
    ) -> None:
        self._numbers, self._jump = numbers, how.jump
        usual = _SOUGHT_FRAMES if frame.seen is None else _HIDDEN_FRAMES
        self._patience = usual if how.patience is None else how.patience
        self.bodies: list[Body] = []
        self.outcomes: list[Outcome] = []
        known = [body for body in before if body.steps and not body.lost]
        moved = [found(b, [o for o in known if o is not b], frame, frames) for b in before]
        self._sighting = sighting = sight(frame, moved)
        self._pieces = self._shared_out(moved)
        groups: dict[int | Body, list[Body]] = {}
        for body, earlier in zip(moved, before, strict=True):
            # A piece of which nothing is observed is only what was expected.
            supposed = not sighting.sizes_seen[self._pieces[body]].any()
            if supposed or (body.lost and not self._correlation(body) >= _RECOGNISED):
                self._pieces[body] = []
            if supposed and frame.is_aground(body.mask):
                self._strand(earlier)
                continue
            groups.setdefault(next(iter(self._pieces[body]), body), []).append(body)
        for group in groups.values():
            if all(map(self._is_hidden, group)):
                self._hide(group)
            elif not self._pieces[group[0]]:
                self._lose(group[0])
            elif len(group) == 1:
                self._follow(group[0])
            else:
                self._meet(group)
        self.bodies = with_bystanders(self.bodies, sighting)

    def _visible(self, mask: Patch) -> float:
        """The observed share of a mask's cells inside the frame; NaN if it lies outside."""
        inside = mask.cells[self._sighting.window.index_in(mask.window)]
        observed = self._sighting.observed.cells[mask.window.index_in(self._sighting.window)]
        return float(observed[inside].mean()) if inside.any() else np.nan

    def _is_hidden(self, body: Body) -> bool:
        in_view = self._sighting.sizes_seen[self._pieces[body]].sum() / body.size
        visible = self._visible(body.mask)
        if self._pieces[body]:
            aground = self._sighting.frame.is_aground(body.mask)
            return max(visible, in_view) < _HIDDEN_BELOW and not aground
        return visible < 0.5

    def _shared_out(self, bodies: list[Body]) -> dict[Body, list[int]]:
        """Each body's pieces, its main one first. Only a main piece can belong to several."""
        sighting = self._sighting
        overlaps = np.array([sighting.overlaps(body.mask) for body in bodies])
        rims = np.array([sighting.overlaps(body.outskirts) for body in bodies])
        pieces = {
            body: [int(row.argmax())] if row.any() else []
            for body, row in zip(bodies, overlaps, strict=True)
        }
        taken = {piece for main in pieces.values() for piece in main}
        claims = overlaps + 0.01 * rims
        for piece in np.flatnonzero(claims.any(axis=0)).tolist():
            owner = claims[:, piece].argmax()
            # A neighbour that only grazes a body is no part of it, unless it comes out of a gap.
            share = (overlaps + rims)[owner, piece] / sighting.sizes[piece]
            if piece not in taken and share >= 0.25:
                pieces[bodies[owner]].append(piece)
                taken.add(piece)
        for body in bodies:
            if body.number and self._visible(body.mask) > 0.5:
                pieces[body] += self._strays(body, pieces[body], taken)
        return pieces

    def _strays(self, body: Body, own: list[int], taken: set[int]) -> list[int]:
        """New pieces nearby that make up what a body has suddenly lost."""
        sizes = self._sighting.sizes
        lack = body.size - sizes[own].sum()
        if lack < 0.3 * body.size:
            return []
        fitting = (sizes >= max(LEAST_SHARE * body.size, LEAST_CELLS)) & (sizes <= 1.5 * lack)
        gaps = {
            piece: np.hypot(*self._sighting.mask([piece]).centre() - body.centre)
            for piece in set(np.flatnonzero(fitting).tolist()) - taken
        }
        strays = []
        for piece in sorted(gaps, key=gaps.__getitem__):
            if gaps[piece] <= 2 * body.radius + reach(body) and sizes[piece] <= 1.5 * lack:
                strays.append(piece)
                lack -= sizes[piece]
        taken.update(strays)
        return strays

    def _correlation(self, body: Body) -> float:
        return pearson(body.look.cells, self._sighting.scene.over(body.look.window, np.nan))

    def _tell(self, body: Body, mask: Patch | None, **facts: Any) -> None:
        if body.number:
            visible = self._visible(mask or body.mask)
            self.outcomes.append(Outcome(body, mask, visible=visible, **facts))

    def _hide(self, group: list[Body]) -> None:
        for body in group:
            if body.lost or self._sighting.frame.has_lost(body.mask):
                self._lose(body)
            elif body.hidden >= (self._patience if body.number else _SOUGHT_FRAMES):
                reason = f"has been hidden for more than {self._patience} frames"
                self._tell(body, None, event="lost", reason=reason, pieces=0)
            else:
                self.bodies.append(replace(body, hidden=body.hidden + 1))
                if not body.passing or body is min(group, key=_seniority):
                    self._tell(body, body.mask, event="hidden")

    def _strand(self, body: Body) -> None:
        """A body whose next move is onto land. Where cloud covers the coast, it waits there."""
        body = replace(body, velocity=np.zeros(2), doubt=body.doubt + 4)
        if body.lost:
            self._lose(body)
        elif self._visible(self._sighting.frame.afloat(body.mask)) < 0.5:
            self._hide([body])
        else:
            reason = "has reached land, or a place that is never observed"
            self._tell(body, None, event="ashore", reason=reason, pieces=0)

    def _lose(self, body: Body) -> None:
        left = self._sighting.frame.has_lost(body.mask)
        if not body.lost:
            event, reason = ("left", "has left the map") if left else ("lost", "has vanished")
            correlation = self._correlation(body)
            self._tell(body, None, correlation=correlation, event=event, reason=reason, pieces=0)
        if body.number and body.lost < _SOUGHT_FRAMES and not left:
            self.bodies.append(replace(body, lost=body.lost + 1))

    def _follow(self, body: Body) -> None:
        parts, correlation = self._parts(self._pieces[body]), self._correlation(body)
        if len(parts) > 1 and body.number:
            self._split(body, parts, correlation)
            return
        now = self._sighting.body(parts[0], body, correlation=correlation)
        self.bodies.append(now)
        # Cloud excuses a change in proportion to how much it covered.
        clear = min(now.clear, body.clear)
        ratio = (now.size + LEAST_CELLS) / (body.size + LEAST_CELLS)
        event, reason = "found" if body.lost else "", ""
        if body.passing:
            event, reason = "split", "has parted from the one that it had merged with"
        elif correlation < body.correlation / 2 and self._visible(body.mask) > 0.5:
            reason = (
                f"has changed shape: its correlation fell from {body.correlation:.2f} "
                f"to {correlation:.2f}"
            )
        elif max(ratio, 1 / ratio) * clear > self._jump:
            reason = f"has jumped to {now.size / body.size:.0%} of its area"
        self._tell(now, now.mask, correlation=correlation, event=event, reason=reason)

    def _parts(self, pieces: list[int]) -> list[list[int]]:
        """The pieces large enough to be objects, largest first, each with the crumbs nearest it."""
        sizes, seen = self._sighting.sizes, self._sighting.sizes_seen
        least = max(LEAST_SHARE * sizes[pieces].sum(), LEAST_CELLS)
        pieces = sorted(pieces, key=lambda piece: -sizes[piece])
        large = [p for p in pieces if sizes[p] >= least and seen[p] >= least / 2]
        if len(large) < 2:
            return [pieces]
        parts = [[piece] for piece in large]
        centres = np.array([self._sighting.mask(part).centre() for part in parts])
        for crumb in sorted(set(pieces) - set(large)):
            gaps = np.hypot(*(centres - self._sighting.mask([crumb]).centre()).T)
            parts[gaps.argmin()].append(crumb)
        return parts

    def _split(self, body: Body, parts: list[list[int]], correlation: float) -> None:
        for index, part in enumerate(parts):
            number = next(self._numbers) if index else body.number
            now = self._sighting.body(
                part, body, number=number, doubt=body.doubt + 4, correlation=correlation
            )
            self.bodies.append(now)
            self._tell(
                now,
                now.mask,
                correlation=correlation,
                event="split",
                reason=f"has split into {len(parts)} pieces",
                pieces=len(parts),
                parent=body.number if index else None,
            )

    def _meet(self, group: list[Body]) -> None:
        """Several bodies in one piece. They are one object now, but may yet come out apart."""
        group = sorted(group, key=_seniority)
        first, *others = group = [group[0], *(body for body in group[1:] if not body.lost)]
        pieces = sorted({piece for body in group for piece in self._pieces[body]})
        self._pieces[first] = pieces
        met = [b for b in others if not b.passing and (b.number or b.size > first.size / 4)]
        if not first.number or not (met or first.passing):
            self._follow(first)
            return
        whole = self._sighting.body(pieces, first, doubt=first.doubt + 1)
        if self._are_passing(group, whole.mask):
            self.bodies += [replace(body, passing=body.passing + 1, hidden=0) for body in group]
            # With a bystander, the object is still where its own shape lies.
            alone = not any(body.number for body in others)
            whole = replace(first, passing=1) if alone else replace(whole, passing=1)
        else:
            self.bodies.append(whole)
        correlation = self._correlation(first)
        event, reason = ("merge", "has merged with another") if met else ("", "")
        mask = self._sighting.mask(pieces)
        self._tell(whole, mask, correlation=correlation, event=event, reason=reason)
        for body in met:
            self._tell(
                replace(whole, number=body.number),
                None,
                correlation=self._correlation(body),
                event="merge",
                reason=f"has merged with object {first.number}",
                into=first.number,
            )

    @staticmethod
    def _are_passing(group: list[Body], whole: Patch) -> bool:
        """Whether the bodies keep their shapes, and move fast enough to come apart again."""
        shapes = np.any([body.mask.over(whole.window) for body in group], axis=0)
        alike = (shapes & whole.cells).sum() / (shapes | whole.cells).sum()
        crossing = all(
            np.hypot(*a.velocity - b.velocity) * _PASSING_FRAMES > 2 * (a.radius + b.radius)
            for a, b in combinations(group, 2)
        )
        settled = all(body.steps > 1 and body.passing < _PASSING_FRAMES for body in group)
        return bool(alike > 0.5 and crossing and settled)
