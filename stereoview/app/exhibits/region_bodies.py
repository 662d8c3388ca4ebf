"""Regions as things to draw: solids in a box, and sheets on its floor."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import ndimage

from stereoview.analysis.regions.finding import Study
from stereoview.analysis.regions.result import Regions
from stereoview.app.ground import Ground
from stereoview.data.field import cell_degrees, is_placed
from stereoview.data.quantity import Quantity
from stereoview.scene.drawables import Colour, Face, Paint, Sheet, Solid
from stereoview.scene.mesh import SHARED
from stereoview.scene.mesher import Surface, Volume, closed
from stereoview.scene.painting import NOTHING, cells_of, margins_of
from stereoview.scene.region import Region
from stereoview.scene.scale import Scale
from stereoview.scene.sections import axis_section
from stereoview.scene.shading import colour_table
from stereoview.scene.space import Space

# From barely significant to most: where the first group is higher, and where the second is.
RAMPS: dict[int, tuple[Colour, Colour]] = {
    1: ((222, 84, 12, 255), (255, 246, 150, 255)),
    -1: ((36, 104, 236, 255), (190, 250, 255, 255)),
}
_GHOST: Colour = (150, 160, 180, 40)
_BACKDROP = np.linspace((22, 30, 48, 255), (84, 94, 112, 255), 64).astype(np.uint8)
_BACKDROPS = np.stack([_BACKDROP] * 4)
_MOST_SIDE = {2: 1024, 3: 128}  # samples along an axis of an image and of a volume
_RELIEF, _RELIEF_LAYERS = 0.13, 12


@cache
def ramp(sign: int) -> np.ndarray:
    """The colours that a solid takes, before it is lit."""
    return colour_table(*RAMPS[sign], False)[:, 0].astype(np.uint8)


@cache
def _palette() -> np.ndarray:
    clear = np.zeros_like(ramp(1))
    return np.stack([clear, ramp(1), clear, ramp(-1)])


@dataclass(frozen=True, eq=False)
class Box(Space):
    """Its third axis is a volume's z. An image has room above it for its relief."""

    is_volume: bool = False

    @cached_property
    def extent(self) -> np.ndarray:
        sides = np.r_[self.floor_shape, np.ptp(self.times) * self.is_volume]
        sides *= 1.6 / np.linalg.norm(sides)
        return sides if self.is_volume else np.r_[sides[:2], _RELIEF]

    def ticks(
        self, axis: int, most: int, span: tuple[float, float] | None = None
    ) -> list[tuple[float, str]]:
        return super().ticks(axis, most, span) if axis < 2 or self.is_volume else []


def crop_of(found: list[Regions]) -> tuple[slice, ...]:
    """A volume is cropped to its regions, and to all but a few stray cells of those that vary."""
    cells = found[0].study.cells
    if len(cells.shape) < 3 or not len(cells.varying):
        return (slice(None),) * len(cells.shape)
    places = np.unravel_index(cells.varying, cells.shape)
    ends = [np.quantile(places, (0.0005, 0.9995), axis=1).astype(int)]
    for one in found:
        for box in ndimage.find_objects(one.mask.view(np.int8)):
            ends.append(np.array([(along.start, along.stop - 1) for along in box]).T)
    lows, highs = np.vstack(ends).min(axis=0), np.vstack(ends).max(axis=0)
    return tuple(slice(max(low - 3, 0), high + 4) for low, high in zip(lows, highs, strict=True))


class Site:
    """Where a study's cells lie in the scene."""

    def __init__(self, study: Study, crop: tuple[slice, ...]) -> None:
        cells, cases = study.cells, study.groups.cases
        varying = np.zeros(cells.shape, np.int8)
        varying.ravel()[cells.varying] = 1
        self.is_volume = varying.ndim == 3
        self._crop = crop
        self._stride = -(-max(varying[self._crop].shape) // _MOST_SIDE[varying.ndim])

        axes = [np.arange(length) * 1.0 for length in cells.shape[::-1]]
        steps, field = np.ones(len(axes)), cases.ground
        placed = field is not None and is_placed(field)
        if field is not None and placed:
            axes, steps = [field.lon.values, field.lat.values], np.array(cell_degrees(field))
        elif cases.affine is not None:
            affine = cases.affine[:3, : len(axes)]
            steps = np.linalg.norm(affine, axis=0) * np.where(affine.diagonal() < 0, -1, 1)
            steps = np.where(steps == 0, 1, steps)
            axes = [cases.affine[a, 3] + steps[a] * along for a, along in enumerate(axes)]
        self._flip = tuple(slice(None, None, int(np.sign(step))) for step in steps[::-1])
        for a, (kept, flip) in enumerate(zip(self._crop[::-1], self._flip[::-1], strict=True)):
            axes[a] = (axes[a][kept][:: self._stride] + steps[a] * (self._stride - 1) / 2)[flip]
        heights = axes[2] if self.is_volume else np.linspace(0, 1, _RELIEF_LAYERS)
        width, depth = np.abs(steps[:2]) * self._stride
        self.space = Box(axes[0], axes[1], heights, placed, (width, depth), self.is_volume)

        usual = self.sampled(cells.mean.reshape(cells.shape))
        usual = np.fmax.reduce(usual) if self.is_volume else usual
        self.ground = None
        if placed and field is not None:
            means = field[:1].copy(deep=False, data=cells.mean.reshape(1, *cells.shape))
            self.ground = Ground(self.space, Quantity(means))
        self.backdrop = self._backdrop(usual)
        self._varying = self.sampled(varying) > 0

    def sampled(self, values: np.ndarray) -> np.ndarray:
        """On the scene's grid. A sample is the largest of its cells, so nothing small is lost."""
        values = values[self._crop]
        for axis in range(values.ndim * (self._stride > 1)):
            values = np.fmax.reduceat(values, np.arange(0, values.shape[axis], self._stride), axis)
        return values[self._flip]

    def _backdrop(self, usual: np.ndarray) -> Sheet:
        """The mean of all the cases, faintly, to show where things are."""
        known = np.sort(usual[np.isfinite(usual)])
        shade = np.searchsorted(known, usual) / max(len(known), 1)
        shade = np.where(np.isnan(usual), np.nan, shade).astype(np.float32)
        paint = Paint(cells_of(shade, np.full_like(shade, -1)), NOTHING, _BACKDROPS)
        edges = self.space.cell_edges
        return Sheet(paint, edges, edges, land=self.ground.land if self.ground else None)

    def volume(self, margins: np.ndarray) -> Volume:
        return closed(
            np.broadcast_to(margins, np.maximum(margins.shape, 2)), self.space.axes, range(3)
        )

    @cached_property
    def envelope(self) -> Surface | None:
        """Around the cells that vary, unless those fill the box."""
        if not self.is_volume or not 0 < self._varying.mean() < 0.9:
            return None
        return Surface(
            self.volume(ndimage.gaussian_filter(self._varying * np.float32(1), 1.5)), 0.5
        )


def significance_of(found: Regions) -> np.ndarray:
    """Minus the logarithm of the p-value, for each cell of the mask."""
    return -np.log10(np.maximum(found.p[found.mask], 1e-300))


class Body:
    """One method's regions. `shares` has each sample's place on the colour scale, or -1."""

    def __init__(self, found: Regions, site: Site, scale: Scale) -> None:
        self.site, self._shares = site, {}
        shares = np.full(found.mask.shape, -1, np.float32)
        shares[found.mask] = np.clip(scale.position(significance_of(found)), 0, 1)
        for sign in RAMPS:
            self._shares[sign] = site.sampled(np.where(found.signs == sign, shares, -1))
        self._latest: tuple[float, list[Solid]] = (-1, [])

    @cached_property
    def sheet(self) -> Sheet:
        """Of a volume, the most significant cell in each upright column."""
        up, down = (s.max(axis=0) if s.ndim == 3 else s for s in self._shares.values())
        share, seen = np.maximum(up, down), np.ones_like(up)
        first = np.stack([_spread(share), margins_of(share >= 0), seen], axis=-1)
        second = np.stack([seen, _spread(np.where(share < 0, -1, 2 * (down > up))) - 1, seen], -1)
        paint = Paint(first, second.astype(np.float32), _palette(), marks=False)
        return Sheet(paint, self.site.space.cell_edges, self.site.space.cell_edges)

    @cached_property
    def _surfaces(self) -> dict[int, tuple[Surface, np.ndarray]]:
        made = {}
        for sign, shares in self._shares.items():
            if shares.max() < 0:
                continue
            margins, shades = margins_of(shares >= 0), _spread(shares)
            if not self.site.is_volume:
                heights = np.linspace(0, 1, _RELIEF_LAYERS, dtype=np.float32)[:, None, None]
                tops = 0.2 + 0.75 * ndimage.gaussian_filter(shades.clip(0), 0.7)
                margins = np.minimum(margins, 4 * (tops - heights))
            volume = self.site.volume(margins)
            shades = np.broadcast_to(shades, np.subtract(volume.values.shape, 2))
            shades = np.pad(shades.clip(0), 1, "edge")
            tags = np.rint(shades * SHARED).astype(np.uint8) & np.uint8(SHARED)
            made[sign] = Surface(volume, 0, np.ascontiguousarray(tags)), shades
        return made

    def solids(self, kept: float, with_envelope: bool) -> list[Solid]:
        extent, envelope = self.site.space.extent, self.site.envelope
        is_cut = kept < 1 and self.site.is_volume
        top = np.r_[extent[:2] + 0.01, kept * extent[2] if is_cut else extent[2] + 0.01]
        region = Region(np.array([np.full(3, -0.01), top]))
        if self._latest[0] != kept:
            solids = []
            for sign, (surface, shades) in self._surfaces.items():
                cut = axis_section(surface.volume, 0, 5, top[2]) if is_cut else None
                faces = []
                if cut:
                    samples, palette = cut.sample(shades)[..., None], np.stack([ramp(sign)] * 2)
                    where = cut.side, cut.frame, cut.segments, cut.cells
                    faces.append(Face(*where, samples.astype(np.float32), palette))
                solids.append(Solid(surface, region, tuple(faces), *RAMPS[sign], False))
            self._latest = kept, solids
        ghosts = [Solid(envelope, region, (), _GHOST, _GHOST, False)] if envelope else []
        return self._latest[1] + ghosts * with_envelope


def _spread(shares: np.ndarray) -> np.ndarray:
    """Cells beside a region take its colour, so that blending towards them invents no rim."""
    return np.where(shares < 0, ndimage.maximum_filter(shares, 3), shares).astype(np.float32)
