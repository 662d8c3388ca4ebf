"""How far apart photos are by time, place, colour, faces and tags.

Each of those is scaled so that 1 is about where one event ends and another begins.
"""

from collections.abc import Hashable, Iterable
from dataclasses import astuple, dataclass, replace

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from stereoview.albums import Weights

_EARTH_KM = 6371.0088
# Times and places go by the logarithm: where it sets in, and where it reaches 1.
_SECONDS = 20 * 60, 8 * 3600
_KM = 1, 25
_COLOURS = 0.45  # Hellinger's distance
_NOTHING_SHARED = 1.3
_FAINT = 1e-3


@dataclass(frozen=True, eq=False)
class Traits:
    """A row for each photo, which is NaN where its time or place is unknown."""

    seconds: np.ndarray
    points: np.ndarray  # (photos, 3), on the unit sphere
    colours: np.ndarray  # square roots of the histograms
    people: sparse.csr_array | None  # rows of unit length; None if no photo has any
    tags: sparse.csr_array | None

    @classmethod
    def of(
        cls,
        seconds: np.ndarray,
        lat: np.ndarray,
        lon: np.ndarray,
        histograms: np.ndarray,
        people: Iterable[Iterable[Hashable]],
        tags: Iterable[Iterable[Hashable]],
    ) -> "Traits":
        lat, lon = np.radians(lat), np.radians(lon)
        points = np.column_stack(
            [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
        )
        roots = np.sqrt(histograms, dtype=np.float32)
        return cls(np.asarray(seconds, float), points, roots, _sets(people), _sets(tags))

    def __len__(self) -> int:
        return len(self.seconds)

    def take(self, rows: np.ndarray) -> "Traits":
        return Traits(*(None if part is None else part[rows] for part in vars(self).values()))  # type: ignore[arg-type]

    @property
    def known(self) -> np.ndarray:
        """(photos, 2): whether each has a time, and a place."""
        return ~np.isnan(np.column_stack([self.seconds, self.points[:, 0]]))

    @property
    def untagged(self) -> np.ndarray:
        tags = self.tags
        return np.ones(len(self), bool) if tags is None else tags.indices[tags.indptr[:-1]] == 0


def on_one_clock(seconds: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Cameras' times less their hours from UTC. One with none takes the nearest in time's."""
    zoned = np.flatnonzero(~np.isnan(seconds + offsets))
    if not len(zoned):
        return seconds
    zoned = zoned[np.argsort(seconds[zoned], kind="stable")]
    nearest = zoned[np.searchsorted((seconds[zoned[1:]] + seconds[zoned[:-1]]) / 2, seconds)]
    return seconds - 3600 * np.where(np.isnan(offsets), offsets[nearest], offsets)


def _sets(rows: Iterable[Iterable[Hashable]]) -> sparse.csr_array | None:
    """Having none is a member too, so that the photos with none are like each other."""
    numbers: dict[Hashable, int] = {None: 0}
    members = [{numbers.setdefault(each, len(numbers)) for each in row} or {0} for row in rows]
    if len(numbers) == 1:
        return None
    sizes = np.array([*map(len, members)])
    values = np.repeat(sizes**-0.5, sizes).astype(np.float32)
    columns = [column for row in members for column in row]
    return sparse.csr_array((values, columns, np.r_[0, sizes.cumsum()]))


@dataclass(frozen=True, eq=False)
class Likeness:
    """The root of the sum of the squared, weighted distances, over the heaviest weight.

    Both count only what the two photos have, so a missing time or place adds nothing.
    """

    traits: Traits
    weights: np.ndarray  # of time, place, colour, faces and tags

    @classmethod
    def of(cls, traits: Traits, weights: Weights) -> "Likeness":
        some, every = map(np.ravel, (traits.known.any(axis=0), traits.known.all(axis=0)))
        held = [*some, True, traits.people is not None, traits.tags is not None]
        given = np.array(astuple(weights), float) * held
        given /= given.max() or 1
        if not given[[*every, True, True, True]].any():
            # Some photos have nothing that is weighed. They go by whatever they have.
            given = np.where(given, given, _FAINT * np.array(astuple(Weights())) * held)
        return cls(traits, given)

    def __len__(self) -> int:
        return len(self.traits)

    def take(self, rows: np.ndarray) -> "Likeness":
        return replace(self, traits=self.traits.take(rows))

    def between(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The distances from some photos to some others, as float32."""
        a, b = self.traits.take(rows), self.traits.take(others)
        total = np.zeros((len(a), len(b)), np.float32)
        parts = _time, _place, _colour, _faces, _tags
        for part, weight in zip(parts, self.weights.tolist(), strict=True):
            if weight:
                squares = part(a, b)
                squares *= weight**2
                total += np.fmax(squares, 0, out=squares)  # which makes nothing of NaN
        np.sqrt(total, out=total)
        time, place, *rest = self.weights.tolist()
        heaviest = np.maximum([0, time, place, max(time, place)], max(rest)).astype(np.float32)
        has_a, has_b = ((each.known @ (1, 2)).astype(np.uint8) for each in (a, b))
        held_by_all = np.bitwise_and.reduce(np.concatenate([has_a, has_b]))
        if heaviest[held_by_all] != 1:
            total /= heaviest[has_a[:, None] & has_b]
        return total

    def nearest(self, photo: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The other photos that are most like one, nearest first, and their distances."""
        others = np.delete(np.arange(len(self)), photo)
        distances = self.between(np.array([photo]), others)[0]
        order = np.argsort(distances, kind="stable")[:count]
        return others[order], distances[order]


def _logged_squares(apart: np.ndarray, start: float, unit: float) -> np.ndarray:
    apart *= 1 / start
    apart += 1
    np.log(apart, out=apart)
    apart *= 1 / float(np.log1p(unit / start))
    return np.square(apart, out=apart)


def _time(a: Traits, b: Traits) -> np.ndarray:
    apart = np.subtract.outer(a.seconds, b.seconds).astype(np.float32)
    return _logged_squares(np.abs(apart, out=apart), *_SECONDS)


def _place(a: Traits, b: Traits) -> np.ndarray:
    half_chords = np.minimum(cdist(a.points / 2, b.points / 2).astype(np.float32), 1)
    return _logged_squares(2 * _EARTH_KM * np.arcsin(half_chords), *_KM)


def _unshared(cosines: np.ndarray, scale: float) -> np.ndarray:
    # Rounding must not part equal photos.
    return (np.float32(1 - 1e-6) - cosines) * scale**2


def _colour(a: Traits, b: Traits) -> np.ndarray:
    return _unshared(a.colours @ b.colours.T, 1 / _COLOURS)


def _faces(a: Traits, b: Traits) -> np.ndarray:
    return _unshared((a.people @ b.people.T).toarray(), _NOTHING_SHARED)  # type: ignore[union-attr]


def _tags(a: Traits, b: Traits) -> np.ndarray:
    return _unshared((a.tags @ b.tags.T).toarray(), _NOTHING_SHARED)  # type: ignore[union-attr]
