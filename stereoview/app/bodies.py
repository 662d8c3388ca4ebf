"""The cube's solids: each side's iso-surface, and the faces that close it at the kept box."""

from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from stereoview.app.comparison import Progress, Side, Source
from stereoview.app.memo import Memo
from stereoview.scene import colours
from stereoview.scene.drawables import Colour, Face, Paint, Sheet, Solid
from stereoview.scene.mesh import MISSING, SHARED, Mesh
from stereoview.scene.mesher import Volume, layer_of
from stereoview.scene.painting import NOTHING, cells_of, margins_of, share_nearby
from stereoview.scene.settings import Subject
from stereoview.scene.space import Space

if TYPE_CHECKING:
    from stereoview.app.content import Plan, Role

_OTHER: dict[Side, Side] = {"truth": "sim", "sim": "truth"}
# A face lies this share of a cell inside its layer, so that it never lies in the layer's lid.
_INSET = 1e-3


@dataclass(frozen=True, eq=False)
class _Body:
    values: np.ndarray  # as observed or simulated
    volume: Volume  # what is meshed
    level: float  # in the volume's terms


class Bodies:
    def __init__(
        self,
        space: Space,
        sources: dict[Side, Source],
        plan: "Plan",
        subject: Subject,
        memo: Memo,
        progress: Progress,
    ) -> None:
        self._space, self._sources, self._plan = space, sources, plan
        self._overlay, self._memo, self._progress = subject.overlay, memo, progress
        self._box = space.kept(subject.cut)
        self._inputs = (
            subject.overlay,
            *((s.identity, s.threshold, s.scale) for s in sources.values()),
        )

    def solids(self, role: "Role") -> dict[Side, Solid | None]:
        """The solids of one picture, the opaque one first; None where nothing is left to draw."""
        if role == "both":
            return {side: self._solid(side, paired=True) for side in ("truth", "sim")}
        return {role: self._solid(role, paired=False)}

    def _body(self, side: Side) -> _Body:
        source, as_event = self._sources[side], self._plan.as_events
        values = self._memo.get(("values", side), source.identity, lambda: self._values(source))

        def volume() -> Volume:
            meshed = (
                margins_of(values >= source.threshold)
                if as_event
                else source.scale.stretched(values)
            )
            return Volume(meshed, self._space.axes)

        inputs = source.identity, source.threshold if as_event else source.scale
        level = 0.0 if as_event else float(source.scale.stretched([source.threshold])[0])
        return _Body(values, self._memo.get(("volume", side, as_event), inputs, volume), level)

    def _values(self, source: Source) -> np.ndarray:
        values = source.frames(self._progress)
        return (
            np.broadcast_to(values, np.maximum(values.shape, 2)).copy()
            if 1 in values.shape
            else values
        )

    def _solid(self, side: Side, paired: bool) -> Solid | None:
        body = self._body(side)
        slot = side, paired, self._plan.as_events
        inputs = self._inputs[: 2 if side == "truth" and not paired else None]
        mesh, marks = self._memo.get(
            ("mesh", *slot), inputs, lambda: self._mesh(body, side, paired)
        )
        faces = [
            self._memo.get(
                ("face", axis, end, *slot),
                (inputs, self._plan.glasses, self._box.tolist()),
                lambda axis=axis, end=end: self._face(body, side, paired, axis, end),  # type: ignore[misc]
            )
            for axis, end in product(range(3), range(2))
        ]
        if (self._box[0] > self._box[1]).any() or not (any(faces) or mesh.reaches_into(self._box)):
            return None
        return Solid(mesh, self._box, tuple(filter(None, faces)), *_colours(side, paired), marks)

    def _mesh(self, body: _Body, side: Side, paired: bool) -> tuple[Mesh, bool]:
        tags = None
        # The mesher itself marks the gaps in a volume of measured values.
        if paired or (self._overlay and (side == "sim" or self._plan.as_events)):
            tags = np.isnan(body.values)
            if paired or side == "sim":
                other = self._body(_OTHER[side]).values
                tags |= np.isnan(other)
            tags = tags.view(np.uint8) * np.uint8(MISSING)
            if paired:
                theirs = other >= self._sources[_OTHER[side]].threshold
                own = body.values >= self._sources[side].threshold
                tags |= share_nearby(theirs, own, SHARED) & np.uint8(SHARED)
        self._progress(1)
        mesh = body.volume.mesh(body.level, tags)
        return mesh, self._overlay and bool((mesh.traits[:, 3] & MISSING).any())

    def _face(self, body: _Body, side: Side, paired: bool, axis: int, end: int) -> Face | None:
        layer, share = body.volume.layer_at(axis, self._box[end, axis])
        slices = np.moveaxis(layer_of(body.volume.values, axis, layer), 2 - axis, 0)
        across = [other for other in range(3) if other != axis]
        columns, rows = (
            slice(*(body.volume.layer_at(a, self._box[e, a])[0] + 2 * e for e in (0, 1)))
            for a in across
        )
        touched = slices[int(share > 1 - _INSET) : 1 + int(share > _INSET), rows, columns]
        if not (touched >= np.float32(body.level)).any():
            return None
        outline = body.volume.closed_layer(axis, layer, body.level)
        share = min(max(share, _INSET), 1 - _INSET)

        def cells(of: Side) -> np.ndarray:
            own, scale = self._body(of), self._sources[of].scale
            shade = scale.position(self._section(own.values, axis, layer, share))
            return cells_of(
                shade, self._section(own.volume.values, axis, layer, share) - np.float32(own.level)
            )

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
            palette = colours.value_palette(self._plan.glasses)

        extent = self._space.extent[across]
        half_cell = extent / (np.array(first.shape[1::-1]) - 1) / 2
        position = float(np.interp(share, (0, 1), self._space.axes[axis][layer : layer + 2]))
        cell_box = np.array([-half_cell, extent + half_cell])
        sheet = Sheet(Paint(first, second, palette), cell_box, self._box[:, across], axis, position)
        return Face(sheet, end, outline)

    def _section(self, values: np.ndarray, axis: int, layer: int, share: float) -> np.ndarray:
        """A slice between two of the volume's, with its rows spaced evenly even if time is not."""
        near, far = np.moveaxis(layer_of(values, axis, layer), 2 - axis, 0)
        blended = near + np.float32(share) * (far - near)
        section = np.where(np.isnan(blended), far if share > 0.5 else near, blended)
        heights = self._space.axes[2]
        even = np.linspace(0, heights[-1], len(heights))
        if axis == 2 or np.abs(heights - even).max() < even[1] / 4:
            return section
        even = np.linspace(0, heights[-1], min(4 * len(heights), 4096))
        return section[np.searchsorted((heights[1:] + heights[:-1]) / 2, even)]


def _colours(side: Side, paired: bool) -> tuple[Colour, Colour]:
    """A solid's colour where the event is its own, and where the other side has it too."""
    if not paired:
        return colours.EVENT, colours.EVENT
    return (colours.MISS, colours.HIT) if side == "truth" else (colours.GHOST, colours.CLEAR)
