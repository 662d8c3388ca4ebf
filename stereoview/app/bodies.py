"""The cube's solids: each side's iso-surface, and the faces that close it at the cuts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from stereoview.app.memo import Memo
from stereoview.app.sides import Side
from stereoview.scene import colours
from stereoview.scene.drawables import Colour, Face, Paint, Sheet, Solid
from stereoview.scene.mesh import MISSING, SHARED, Mesh
from stereoview.scene.mesher import Volume, closed
from stereoview.scene.painting import NOTHING, cells_of, margins_of, share_nearby
from stereoview.scene.region import region_of
from stereoview.scene.sections import Section, axis_section, tilted_section
from stereoview.workers import Progress

if TYPE_CHECKING:
    from stereoview.app.content import Content, Role

_OTHER: dict[Side, Side] = {"truth": "sim", "sim": "truth"}


@dataclass(frozen=True, eq=False)
class _Body:
    values: np.ndarray  # as observed or simulated
    volume: Volume  # what is meshed
    level: float  # in the volume's terms


class Bodies:
    def __init__(self, content: "Content", memo: Memo, progress: Progress) -> None:
        comparison, subject = content.comparison, content.settings.subject
        self._space, self._sources, self._plan = (
            comparison.cube_space,
            content.sources,
            content.plan,
        )
        self._overlay, self._memo, self._progress = subject.overlay, memo, progress
        self._region, self._palette = region_of(comparison.space, subject), content.value_palette
        self._filled = (
            None if comparison.coarsening else comparison.truth.field.coords.get("filled")
        )
        self._inputs = (
            subject.overlay,
            *((s.values.identity, s.threshold, s.scale) for s in self._sources.values()),
        )

    def values(self, side: Side) -> np.ndarray:
        """With two missing frames in each break in the record."""
        source = self._sources[side].values
        return self._memo.get(
            ("values", side), source.identity, lambda: self._whole(source.frames(self._progress))
        )

    def solids(self, role: "Role") -> dict[Side, Solid | None]:
        """The solids of one picture, the opaque one first; None where nothing is left to draw."""
        if role == "both":
            return {side: self._solid(side, paired=True) for side in ("truth", "sim")}
        return {role: self._solid(role, paired=False)}

    def _body(self, side: Side) -> _Body:
        source, as_event = self._sources[side], self._plan.as_events
        values = self.values(side)

        def volume() -> Volume:
            meshed = (
                margins_of(values >= source.threshold)
                if as_event
                else source.scale.stretched(values)
            )
            return Volume(meshed, self._space.axes_with_gaps)

        inputs = source.values.identity, source.threshold if as_event else source.scale
        level = 0.0 if as_event else float(source.scale.stretched([source.threshold])[0])
        return _Body(values, self._memo.get(("volume", side, as_event), inputs, volume), level)

    def _whole(self, values: np.ndarray) -> np.ndarray:
        if 1 in values.shape:
            values = np.broadcast_to(values, np.maximum(values.shape, 2)).copy()
        # Nothing is known in a break in the record, so no surface may bridge it.
        gaps = self._space.gaps
        return np.insert(values, gaps.repeat(2), np.nan, axis=0) if gaps.size else values

    def _solid(self, side: Side, paired: bool) -> Solid | None:
        body = self._body(side)
        slot = side, paired, self._plan.as_events
        inputs = self._inputs[: 2 if side == "truth" and not paired else None]
        mesh, marks = self._memo.get(
            ("mesh", *slot), inputs, lambda: self._mesh(body, side, paired)
        )
        region, box = self._region, self._region.box
        if (box[0] > box[1]).any():
            return None

        def faces() -> tuple[Face, ...]:
            sections = [axis_section(body.volume, body.level, region, plane) for plane in range(6)]
            if region.tilted is not None:
                whole = self._memo.get(("closed", *slot), inputs, lambda: _closed_mesh(body))
                sections.append(tilted_section(body.volume, whole, region))
            return tuple(self._face(section, side, paired) for section in sections if section)

        cuts = inputs, self._plan.glasses, region.planes.tolist()
        closing = self._memo.get(("faces", *slot), cuts, faces)
        if not (closing or mesh.any_vertex(box, region.holds)):
            return None
        return Solid(mesh, region, closing, *_colours(side, paired), marks)

    def _mesh(self, body: _Body, side: Side, paired: bool) -> tuple[Mesh, bool]:
        tags = None
        # The mesher itself marks the gaps in a volume of measured values.
        marked = side == "sim" or self._plan.as_events or self._filled is not None
        if paired or (self._overlay and marked):
            tags = np.isnan(body.values)
            if self._filled is not None:
                beyond = (0, len(self._space.times) - len(self._filled)), (0, 0), (0, 0)
                tags |= self._whole(np.pad(self._filled.values, beyond).astype(np.float16)) != 0
            if paired or side == "sim":
                other = self._body(_OTHER[side]).values
                tags |= np.isnan(other)
            tags = tags.view(np.uint8) * np.uint8(MISSING)
            if paired:
                theirs = other >= self._sources[_OTHER[side]].threshold
                own = body.values >= self._sources[side].threshold
                tags |= share_nearby(theirs, own, SHARED) & np.uint8(SHARED)
        mesh = body.volume.mesh(body.level, tags)
        return mesh, self._overlay and bool((mesh.traits[:, 3] & MISSING).any())

    def _face(self, section: Section, side: Side, paired: bool) -> Face:
        def cells(of: Side) -> np.ndarray:
            own, scale = self._body(of), self._sources[of].scale
            margin = section.sample(own.volume.values) - np.float32(own.level)
            return cells_of(scale.position(section.sample(own.values)), margin)

        first = cells(side)
        in_event = (first[..., 1] >= 0) & (first[..., 2] > 0)
        first[..., 1:] = 1  # the outline alone decides the face's shape
        second = cells(_OTHER[side]) if paired or (side == "sim" and self._overlay) else NOTHING
        if second is not NOTHING:
            # Only the face's own cells are marked, or a gap beside it would bleed in.
            second[..., 2] = margins_of(~(self._overlay & in_event & (second[..., 2] < 0)))
        own, shared = _colours(side, paired)
        palette = colours.flat_palette(own, own, shared, shared)
        if not paired and not self._plan.as_events:
            palette = self._palette
        sheet = Sheet(Paint(first, second, palette), section.cells, section.box, section.frame)
        return Face(sheet, section.side, section.outline)


def _closed_mesh(body: _Body) -> Mesh:
    return closed(body.volume.values, body.volume.axes).mesh(body.level)


def _colours(side: Side, paired: bool) -> tuple[Colour, Colour]:
    """A solid's colour where the event is its own, and where the other side has it too."""
    if not paired:
        return colours.EVENT, colours.EVENT
    return (colours.MISS, colours.HIT) if side == "truth" else (colours.GHOST, colours.CLEAR)
