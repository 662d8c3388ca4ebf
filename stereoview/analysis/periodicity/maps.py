"""The power ratio at one period, in every cell at once."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, groupby

import numpy as np
import xarray as xr
from scipy import special

from stereoview.analysis.periodicity.folding import PHASES, adjusted
from stereoview.analysis.periodicity.grids import GridRecord
from stereoview.analysis.periodicity.samples import SampleRecord
from stereoview.analysis.periodicity.series import LEAST_CYCLES
from stereoview.data.axes import wrapped
from stereoview.data.coast import Box
from stereoview.data.field import make_field
from stereoview.data.part import check_cells
from stereoview.errors import SettingError

MOST_GRID_CELLS, MOST_SAMPLE_CELLS = 4_000_000, 250_000

_CELLS_ALONG = 25
_LEAST_VALUES = 6
# Gives, in order, each bin of time that has data, and its map of means. It is called twice.
Bins = Callable[[], Iterable[tuple[int, np.ndarray]]]


def ratio_map(
    record: SampleRecord | GridRecord, period: float, box: Box, times: slice, cell: float | None
) -> xr.DataArray:
    days = record.days[times]
    bins = np.rint((days - days[0]) / period * PHASES).astype(int)
    if isinstance(record, GridRecord):
        if cell:
            raise SettingError("cell applies to samples, and this is a grid. Leave it out.")
        rows, columns = record.within(box)
        check_cells((len(rows), len(columns)), MOST_GRID_CELLS, "Map a part of it with box.")
        x, y = record.x[columns], record.y[rows]
        x = wrapped(x, (box[0] + box[2]) / 2) if record.placed else x
        binned: Bins = partial(_frame_means, record, box, times, bins)
    else:
        x, y, binned = _sample_means(record, box, times, bins, cell)
    ratio, chance, count = _folded(binned, (len(y), len(x)), np.unique(bins))
    attrs = {"long_name": f"power ratio at {period:.5g} days", "units": "1", "period": period}
    lon, lat = (x, y) if record.placed else (None, None)
    field = make_field(ratio[None], record.times[times][:1], lon, lat, "power_ratio", attrs)
    return field.assign_coords(p_value=(field.dims[1:], chance), bins=(field.dims[1:], count))


def _frame_means(
    record: GridRecord, box: Box, times: slice, bins: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    frames = chain.from_iterable(record.read(box, times))
    for index, run in groupby(zip(bins.tolist(), frames, strict=True), lambda pair: pair[0]):
        total = count = np.zeros((), np.float32)
        for _, frame in run:
            seen = frame == frame
            total, count = total + np.where(seen, frame, 0), count + seen
        yield index, total / count


def _sample_means(
    record: SampleRecord, box: Box, times: slice, bins: np.ndarray, cell: float | None
) -> tuple[np.ndarray, np.ndarray, Bins]:
    """The cells' longitudes and latitudes, and the means of the samples that lie in each."""
    kept = record.within(box, times)
    places = np.array([record.lat[kept], wrapped(record.lon[kept], (box[0] + box[2]) / 2)])
    bulk = np.ptp(np.quantile(places, [0.002, 0.998], axis=1), axis=0).max()
    cell = cell or float(f"{max(bulk, 0.1) / _CELLS_ALONG:.1g}")
    cells = np.floor(places / cell).astype(int)
    first, shape = cells.min(axis=1), tuple((np.ptp(cells, axis=1) + 1).tolist())
    check_cells(shape, MOST_SAMPLE_CELLS, "Choose a larger cell, or a box.")
    flat = np.ravel_multi_index(tuple(cells - first[:, None]), shape)
    values, bins = record.anomalies(kept), bins[record.bins[kept] - times.start]

    def binned() -> Iterator[tuple[int, np.ndarray]]:
        for run in np.split(np.arange(len(bins)), np.flatnonzero(np.diff(bins)) + 1):
            sums = (np.bincount(flat[run], v, shape[0] * shape[1]) for v in (values[run], None))
            yield int(bins[run[0]]), np.divide(*sums).reshape(shape)

    y, x = ((first[axis] + np.arange(shape[axis]) + 0.5) * cell for axis in (0, 1))
    return x, y, binned


@np.errstate(divide="ignore", invalid="ignore")
def _folded(
    binned: Bins, shape: tuple[int, int], bins: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's adjusted power ratio, its p-value and its number of values."""
    sums, counts = np.zeros((PHASES, *shape)), np.zeros((PHASES, *shape), np.int32)
    for index, values in binned():
        seen = values == values
        sums[index % PHASES] += np.where(seen, values, 0)
        counts[index % PHASES] += seen
    count, phases, means = counts.sum(0), np.count_nonzero(counts, axis=0), sums / counts
    mean = sums.sum(0) / count
    between = np.nansum(counts * (means - mean) ** 2, axis=0)

    # What the phases' means leave, and how much of that carries over from one bin to the next.
    step = max(int(np.median(np.diff(bins))), 1)
    within, carried, pairs, before = np.zeros((4, *shape))
    last, seen_before = -PHASES, np.zeros(shape, bool)
    for index, values in binned():
        seen = values == values
        left = np.where(seen, values - means[index % PHASES], 0)
        within += left**2
        if index - last <= step + (step > 1):
            carried += left * before
            pairs += seen & seen_before
        last, before, seen_before = index, left, seen

    total, possible = between + within, len(np.unique(bins % PHASES))
    enough = (count >= np.maximum(LEAST_CYCLES * phases, _LEAST_VALUES)) & (phases > 1)
    enough &= phases >= possible / 3
    varies = total > 1e-12 * count * mean**2
    ratio = np.where(varies, adjusted(between / total, count, phases).clip(0, 1), 0)
    memory = np.nan_to_num(carried / pairs / (within / count))
    chance = _chance(between / within, count, phases, memory, pairs / count, step)
    ratio, chance = np.where(enough, [ratio, np.where(varies, chance, 1)], np.nan)
    return ratio.astype(np.float32), chance.astype(np.float32), count.astype(np.int32)


def _chance(
    odds: np.ndarray,
    count: np.ndarray,
    phases: np.ndarray,
    memory: np.ndarray,
    paired: np.ndarray,
    step: int,
) -> np.ndarray:
    """An F test of the phases' means against first-order red noise, after Satterthwaite."""
    memory = np.clip(memory + (1 + 3 * memory) / count, 0, 0.95)  # its estimate runs low
    angles = 2 * np.pi * step * np.arange(1, PHASES)[:, None, None] / PHASES
    spectrum = (1 - memory**2) / (1 - 2 * memory * np.cos(angles) + memory**2)
    spectrum = 1 + paired * (spectrum - 1)
    level = spectrum.mean(0)
    upper = np.maximum((phases - 1) * level**2 / (spectrum**2).mean(0), 1)
    lower = (count - phases) * (1 - paired * memory**2) / (1 + paired * memory**2)
    return special.fdtrc(upper, lower, odds * (count - phases) / (phases - 1) / level)
