"""The cube's solids: each side's iso-surface, and the faces that close it at the cuts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from stereoview.app.detail import draft_stride, thinned
from stereoview.app.memo import Memo
from stereoview.app.sides import Side
from stereoview.scene import colours
from stereoview.scene.drawables import Colour, Face, Solid
from stereoview.scene.mesh import MISSING
from stereoview.scene.mesher import Surface, Volume
from stereoview.scene.painting import margins_of, without_gaps
from stereoview.scene.region import Region, region_of
from stereoview.scene.sections import Section, axis_section, tilted_section
from stereoview.workers import Progress

if TYPE_CHECKING:
    from stereoview.app.content import Content, Role

Made = TypeVar("Made")

_OTHER: dict[Side, Side] = {"truth": "sim", "sim": "truth"}


@dataclass(frozen=True, eq=False)
class _Body:
    values: np.ndarray  # as observed or simulated
    volume: Volume  # what is meshed
    level: float  # in the volume's terms


class Bodies:
    def __init__(self, content: "Content", memo: Memo, draft: bool, progress: Progress) -> None:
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
        self._on_cpu, self._axes = (
            content.settings.output.surfaces == "cpu",
            self._space.axes_with_gaps,
        )
        self._picks: list[np.ndarray] = []  # the samples that a draft keeps along x, y and z
        self._stride = stride = draft_stride(self._space) if draft else 1
        if stride > 1:
            self._picks = [np.unique(np.r_[0 : len(a) : stride, len(a) - 1]) for a in self._axes]
            self._axes = tuple(a[picks] for a, picks in zip(self._axes, self._picks, strict=True))

    def _kept(self, slot: tuple[object, ...], inputs: object, make: Callable[[], Made]) -> Made:
        return self._memo.get((*slot, bool(self._picks)), inputs, make)

    def whole(self, side: Side) -> np.ndarray:
        """A side's values, with two missing frames in each break in the record."""
        source = self._sources[side].values
        return self._memo.get(
            ("whole", side), source.identity, lambda: self._whole(source.frames(self._progress))
        )

    def values(self, side: Side) -> np.ndarray:
        identity = self._sources[side].values.identity
        return self._kept(("values", side), identity, lambda: self._thinned(self.whole(side)))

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
            return Volume(meshed, self._axes)

        inputs = source.values.identity, source.threshold if as_event else source.scale
        level = 0.0 if as_event else float(source.scale.stretched([source.threshold])[0])
        return _Body(values, self._kept(("volume", side, as_event), inputs, volume), level)

    def _whole(self, values: np.ndarray) -> np.ndarray:
        if 1 in values.shape:
            values = np.broadcast_to(values, np.maximum(values.shape, 2)).copy()
        # Nothing is known in a break in the record, so no surface may bridge it.
        gaps = self._space.gaps
        return np.insert(values, gaps.repeat(2), np.nan, axis=0) if gaps.size else values

    def _thinned(self, values: np.ndarray) -> np.ndarray:
        return thinned(values, self._picks, self._stride) if self._picks else values

    def _solid(self, side: Side, paired: bool) -> Solid | None:
        body, region = self._body(side), self._region
        slot = side, paired, self._plan.as_events
        inputs = self._inputs[: 2 if side == "truth" and not paired else None]
        surface, marks = self._kept(
            ("surface", *slot), inputs, lambda: self._surface(body, side, paired)
        )
        if (region.box[0] > region.box[1]).any():
            return None

        def face(plane: int) -> Face | None:
            if plane < 6:
                section = axis_section(body.volume, body.level, plane, region.box.flat[plane])
            else:
                section = tilted_section(body.volume, body.level, region)
            return self._face(section, side, paired) if section else None

        # The other planes only trim a side's face, so moving one cut remakes one face.
        places = [*region.box.flat, *([region.planes.tolist()] * (region.tilted is not None))]
        faces = [
            self._kept(
                ("face", plane, *slot), (inputs, self._plan.glasses, place), partial(face, plane)
            )
            for plane, place in enumerate(places)
        ]
        closing = tuple(face for face in faces if face and _reaches_into(face, region))
        if not (
            closing
            or surface.any_vertex(surface.within(region.box), lambda at, _: region.holds(at))
        ):
            return None
        if not self._on_cpu:
            surface.mesh  # noqa: B018 (made here, in the background, and not as it is drawn)
        return Solid(surface, region, closing, *_colours(side, paired), marks)

    def _gaps(self, sides: tuple[Side, ...]) -> np.ndarray | None:
        """Tags for where one of some sides is missing or was filled in; None for nowhere."""

        def tags() -> np.ndarray | None:
            gappy = [self.values(side) for side in sides if np.isnan(self.values(side).min())]
            masks = [*map(np.isnan, gappy)]
            if self._filled is not None:
                beyond = (0, len(self._space.times) - len(self._filled)), (0, 0), (0, 0)
                filled = self._whole(np.pad(self._filled.values, beyond).astype(np.float16))
                masks.append(self._thinned(filled) != 0)
            return (
                reduce(np.logical_or, masks).view(np.uint8) * np.uint8(MISSING) if masks else None
            )

        return self._kept(("gaps", sides), [self._sources[s].values.identity for s in sides], tags)

    def _surface(self, body: _Body, side: Side, paired: bool) -> tuple[Surface, bool]:
        tags = None
        # The mesher itself marks the gaps in a volume of measured values.
        marked = side == "sim" or self._plan.as_events or self._filled is not None
        if self._overlay and (paired or marked):
            tags = self._gaps(("truth", "sim") if paired or side == "sim" else (side,))
        among = np.isinf(body.volume.low) | (tags is not None)
        other = self._body(_OTHER[side]) if paired else None
        surface = Surface(
            body.volume, body.level, tags, (other.volume, other.level) if other else None
        )
        return surface, self._overlay and surface.any_vertex(
            among, lambda _, traits: traits[:, 3] & MISSING
        )

    def _face(self, section: Section, side: Side, paired: bool) -> Face:
        def margin(of: Side) -> np.ndarray:
            return section.sample(self._body(of).volume.values) - np.float32(self._body(of).level)

        shade = self._sources[side].scale.position(section.sample(self.values(side)))
        planes = without_gaps(~np.isnan(shade), shade)
        if paired or (side == "sim" and self._overlay):
            seen = ~np.isnan(section.sample(self.values(_OTHER[side])))
            # Only the face's own cells are marked, or a gap beside it would bleed in.
            marked = self._overlay & ~seen & (margin(side) >= 0) & ~np.isnan(shade)
            if paired or marked.any():
                planes += [*without_gaps(seen, margin(_OTHER[side])), margins_of(~marked)]
        own, shared = _colours(side, paired)
        palette = colours.flat_palette(own, own, shared, shared)
        if not paired and not self._plan.as_events:
            palette = self._palette
        samples = np.stack(planes, axis=-1, dtype=np.float32)
        return Face(
            section.side,
            section.frame,
            section.segments,
            section.cells,
            samples,
            palette[1::2],
        )


def _reaches_into(face: Face, region: Region) -> bool:
    """Whether some of the face is left by the region's other planes."""
    normals, offsets = region.planes[:, :3], region.planes[:, 3]
    heights = (normals @ face.frame[:2].T) @ face.segments.reshape(-1, 2).T
    is_left = heights.max(axis=1, initial=-np.inf) + normals @ face.frame[2] + offsets >= -1e-7
    is_left[face.side] = True
    return bool(is_left.all())


def _colours(side: Side, paired: bool) -> tuple[Colour, Colour]:
    """A solid's colour where the event is its own, and where the other side has it too."""
    if not paired:
        return colours.EVENT, colours.EVENT
    return (colours.MISS, colours.HIT) if side == "truth" else (colours.GHOST, colours.CLEAR)
